package crawler

import "github.com/lohisoft/lohibot/internal/weburl"

// A Candidate is a URL that a visit may ask for, as [Config.Rank] sees it.
type Candidate struct {
	Site string // the site being visited
	URL  string
	Text string // of the link to it; empty for a sitemap's entry, a frame or a bare image

	// Rank is the visit's own. The highest is asked for first. A section of the
	// menu has about 100, other content about 50, and what comes last 0 or less.
	// Pages in the folder of a seed with a path have 200 more, so none has over 350.
	Rank int
}

// rankHook returns Config.Rank in the frontier's terms, or nil.
func (c *Crawler) rankHook(site string) func(weburl.URL, string, int) (int, bool) {
	if c.cfg.Rank == nil {
		return nil
	}
	return func(u weburl.URL, text string, rank int) (int, bool) {
		return c.cfg.Rank(Candidate{Site: site, URL: string(u), Text: text, Rank: rank})
	}
}
