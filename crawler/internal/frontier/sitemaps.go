package frontier

import (
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/sitemap"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	maxSitemaps = 5               // that a visit asks for
	maxNamed    = 4 * maxSitemaps // that it keeps; some will be repeats
	fewRecords  = 3
)

// sitemaps are the lists of a site's pages, which fill in where links give little.
type sitemaps struct {
	named    []weburl.URL // by robots.txt or an index, the best first
	anyNamed bool
	home     weburl.URL // the home page, from when it is read until /sitemap.xml is tried
	feed     weburl.URL // the first that the home page announces

	offered int
	asked   int
	records int // of the visit so far
}

// next returns the next sitemap or feed to read, or "".
func (s *sitemaps) next() (u weburl.URL, isGuess bool) {
	switch {
	case s.asked == maxSitemaps:
	case len(s.named) > 0:
		u, s.named = s.named[0], s.named[1:]
	case !s.anyNamed && s.home != "":
		u, s.home, isGuess = s.home.Root()+"sitemap.xml", "", true
	case s.records <= fewRecords: // a feed seldom knows a page that neither links nor sitemaps do
		u, s.feed = s.feed, ""
	}
	return u, isGuess
}

func (s *sitemaps) add(u weburl.URL) {
	s.anyNamed = true
	at := slices.IndexFunc(s.named, func(other weburl.URL) bool { return promise(other) < promise(u) })
	if at < 0 {
		at = len(s.named)
	}
	s.named = slices.Insert(s.named, at, u)
	s.named = s.named[:min(len(s.named), maxNamed)]
}

// promise guesses from its name how useful a sitemap is: page-sitemap.xml comes
// before post-sitemap.xml, and tag-sitemap.xml last.
func promise(u weburl.URL) int {
	name := string(u[strings.LastIndexByte(string(u), '/'):])
	has := func(word string) bool { return strings.Contains(name, word) }
	switch {
	case has("tag"), has("author"), has("user"), has("attachment"), has("image"), has("video"), has("archive"):
		return -1
	case has("page") && !has("page="):
		return 1
	}
	return 0
}

// AddSitemap takes in a sitemap that robots.txt or an index names.
func (f *Frontier) AddSitemap(base weburl.URL, ref string) {
	const mostWeighed = 200 // an index may name 50,000 sitemaps
	if f.sitemaps.offered == mostWeighed {
		return
	}
	f.sitemaps.offered++
	if u, err := base.Follow(ref); err == nil && content.IsOnSite(u.Host(), f.opts.Site) {
		f.sitemaps.add(u)
	} else if err == nil {
		f.opts.Skip(u, fate.OffSite)
	}
}

// AddEntries takes in what the sitemap at base lists.
func (f *Frontier) AddEntries(base weburl.URL, entries []sitemap.Entry) {
	host, resolver := base.Host(), weburl.NewBase(string(base))
	for _, e := range entries {
		if e.IsSitemap {
			f.AddSitemap(base, e.URL)
			continue
		}
		href, ok := resolver.Resolve(e.URL)
		if !ok {
			continue
		}
		if u, err := weburl.Clean(href); err == nil && (u.Host() == host || content.IsOnSite(u.Host(), f.opts.Site)) {
			f.pages.AddListed(u)
		}
	}
}
