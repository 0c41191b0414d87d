package harvest

import (
	"maps"
	"slices"

	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Page is what is kept of one page at the visit's end.
type Page struct {
	URL      weburl.URL
	Indexed  bool // if not, it has no record and only gives link texts
	Expected bool // it has not been read, and only receives link texts: see [Harvest.Expect]

	Title, Description string
	Headings           []extract.Heading
	Anchors            []string // the texts of the links to it

	Original weburl.URL // the page of another site that it names as canonical, if any
	Digest   uint64
	Aliases  []weburl.URL // other URLs whose links count for it, sorted
	Internal []Link       // its links that gave another page one of its Anchors
	Outbound []Link       // its links to other sites that are among those kept
}

// A Link is a target and a text.
type Link struct {
	To       weburl.URL
	Text     string
	IsRepeat bool // an earlier page has this outbound link too
}

// Collect returns the pages in the order in which they were added, with nothing
// from or to a host that has opted out.
func (h *Harvest) Collect(optedOut func(host string) bool) []Page {
	kept := slices.DeleteFunc(slices.Clone(h.pages), func(p *page) bool { return optedOut(p.url.Host()) })
	pages := make([]Page, len(kept))
	for i, p := range kept {
		pages[i] = Page{URL: p.url, Indexed: p.indexed, Expected: p.expected, Title: p.title, Description: p.description, Headings: p.headings, Digest: p.digest}
		if p.original != "" && !optedOut(p.original.Host()) {
			pages[i].Original = p.original
		}
	}
	maps.DeleteFunc(h.aliases, func(_ urlKey, a alias) bool { return optedOut(a.from.Host()) })
	h.joinAnchors(kept, pages)
	h.outbound.share(kept, pages, optedOut)
	return pages
}

// targets returns the pages that the links with each key count for, and fills
// in the pages' Aliases.
func (h *Harvest) targets(pages []Page) map[urlKey][]int {
	own := map[urlKey][]int{}
	for i, p := range pages {
		if p.Indexed || p.Expected {
			own[keyOf(p.URL)] = append(own[keyOf(p.URL)], i)
		}
	}
	targets := maps.Clone(own)
	for key, a := range h.aliases {
		to := a.to
		for hops := 0; own[to] == nil && hops < len(h.aliases); hops++ { // redirects may loop
			to = h.aliases[to].to
		}
		if own[key] == nil && own[to] != nil {
			targets[key] = own[to]
			p := &pages[own[to][0]]
			p.Aliases = append(p.Aliases, a.from)
			slices.Sort(p.Aliases)
		}
	}
	return targets
}
