// Package placeholder knows the pages that stand in for a site: a parked domain,
// a server's default page, and a maintenance notice.
//
// A phrase alone proves nothing, since articles quote them all and firms sell
// maintenance. So a phrase must be a whole sentence or clause, and the page must be short.
package placeholder

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strings"
)

// A Kind is a kind of placeholder.
type Kind int

// The kinds.
const (
	None Kind = iota
	Parked
	DefaultPage
	Maintenance
)

const (
	// MaxText is the most text, in bytes, that any placeholder has.
	MaxText = 6000

	shortText   = 700  // a page with no more is judged by one sentence
	mediumText  = 2500 // a page with no more is judged by two
	fewOwnLinks = 3    // a page with more is part of a site
)

// A Page is what a page shows.
type Page struct {
	Host           string // without www.
	Title, Heading string // the first heading
	Text           []byte // without menus and footers, a block to a line, entities not decoded
	Markup         []byte
	OwnLinks       int // links to other pages of its site
}

// KindOf returns the kind of placeholder that p is, or None.
func KindOf(p Page) Kind {
	isAlone, isShort := p.OwnLinks <= fewOwnLinks, len(p.Text) <= shortText
	switch {
	case isServerDefault(p, isAlone && isShort):
		return DefaultPage
	case len(p.Text) > mediumText, !isAlone && !isShort:
		return None
	case isAlone && len(p.Text) == 0 && slices.ContainsFunc(parkingMarkup, func(s string) bool { return bytes.Contains(p.Markup, []byte(s)) }):
		return Parked
	}
	lead, text := sentences(p.Title+"\n"+p.Heading, p.Host), sentences(html.UnescapeString(string(p.Text)), p.Host)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(lead, text))))
	for _, n := range notices {
		strong, weak := count(all, n.strong), count(all, n.weak)
		leadStrong, leadWeak := count(lead, n.strong) > 0, count(lead, n.weak) > 0
		isSubject, isAllItSays := leadStrong || leadWeak && strong > 0, strong > 0 && len(p.Text) < shortText/2
		switch {
		case isAlone && isShort && (isSubject || isAllItSays || leadWeak && weak > 1),
			isAlone && leadStrong && strong+weak > 1,      // a longer page must say it twice
			n.kind == Maintenance && isShort && isSubject: // even inside the site's own menus
			return n.kind
		}
	}
	if isAlone && isShort && count(lead, closedSign) > 0 {
		return Maintenance
	}
	return None
}

func isServerDefault(p Page, isBare bool) bool {
	title := strings.ToLower(p.Title)
	if title == "" {
		title = strings.ToLower(p.Heading)
	}
	if title == "index of /" { // a listing with anything in it is a site
		return isBare && p.OwnLinks <= bytes.Count(p.Markup, []byte(`href="?`))+bytes.Count(p.Markup, []byte(`href="cgi-bin/"`))
	}
	return defaultTitle.matches(title) && (isBare || defaultText.matches(string(p.Text)) && (p.OwnLinks <= fewOwnLinks || strings.Contains(title, "tomcat")))
}

var sentenceEnd = regexp.MustCompile(`[.!?:,]+(?:\s|$)|[\n|…]| [-–—·] `)

// sentences returns the sentences and clauses of s that might be a notice, in
// lower case, and with @ for the name of the host.
func sentences(s, host string) (found []string) {
	s = strings.ReplaceAll(strings.ToLower(s), "’", "'")
	if !hasKeyword(s) {
		return nil
	}
	if host != "" {
		s = strings.ReplaceAll(strings.ReplaceAll(s, "www."+host, host), host, "@")
	}
	for _, sentence := range sentenceEnd.Split(s, -1) {
		if hasKeyword(sentence) {
			found = append(found, strings.Join(strings.Fields(sentence), " "))
		}
	}
	return found
}

func hasKeyword(s string) bool {
	return slices.ContainsFunc(keywords, func(word string) bool { return strings.Contains(s, word) })
}

func count(sentences []string, p pattern) (n int) {
	for _, s := range sentences {
		if p.matches(s) {
			n++
		}
	}
	return n
}
