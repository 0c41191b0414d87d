package crawler

import "github.com/lohisoft/lohibot/internal/weburl"

// A Candidate is a URL that a visit may ask for, as [Config.Rank] sees it.
type Candidate struct {
	Site string // the site being visited
	URL  string
	Text string // of the link to it; empty for a sitemap's entry, a frame or a bare image

	// Rank is the score that the crawler has given the URL; the highest is asked for
	// first. A section of the menu has about 100, other content about 50, and a page of
	// little use, such as a tag list or a print view, 0 or less. If the seed has a path,
	// pages in its folder get 200 more. No rank is over 350.
	Rank int
}

// rankHook adapts Config.Rank for package frontier. It returns nil if Rank is not set.
func (c *Crawler) rankHook(site string) func(weburl.URL, string, int) (int, bool) {
	if c.cfg.Rank == nil {
		return nil
	}
	return func(u weburl.URL, text string, rank int) (int, bool) {
		return c.cfg.Rank(Candidate{Site: site, URL: string(u), Text: text, Rank: rank})
	}
}
