package crawler

import "strings"

// SiteOf returns the site that a URL or a domain belongs to: its registrable
// domain, in lower-case ASCII. It returns "" if the text names no site.
func SiteOf(url string) string {
	site, _ := Seed{URL: url}.Site()
	return site
}

// PageKey returns the key for matching links to pages: a [Link] leads to a [Record]
// if its To and the record's URL have the same key.
//
// The key is the URL without its scheme, a leading "www." and a final slash,
// because sites redirect between those forms and links use any of them. No
// release changes it, so a sink may store it.
func PageKey(url string) string {
	_, rest, _ := strings.Cut(url, "://")
	return strings.TrimSuffix(strings.TrimPrefix(rest, "www."), "/")
}
