package harvest

import (
	"slices"

	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Page is what is kept of one page at the visit's end.
type Page struct {
	URL     weburl.URL
	Indexed bool // if not, it has no record and only gives link texts

	Title, Description string
	Headings           []extract.Heading
	Anchors            []string // the texts of the links to it

	Digest   uint64
	Internal []Link // its links that gave another page one of its Anchors
	Outbound []Link // its links to other sites that are among those kept
}

// A Link is a target and a text.
type Link struct {
	To   weburl.URL
	Text string
}

// Collect returns the pages in the order in which they were added, with nothing
// from or to a host that has opted out.
func (h *Harvest) Collect(optedOut func(host string) bool) []Page {
	kept := slices.DeleteFunc(slices.Clone(h.pages), func(p *page) bool { return optedOut(p.url.Host()) })
	pages := make([]Page, len(kept))
	for i, p := range kept {
		pages[i] = Page{URL: p.url, Indexed: p.indexed, Title: p.title, Description: p.description, Headings: p.headings, Digest: p.digest}
	}
	h.joinAnchors(kept, pages)
	h.shareOutbound(kept, pages, optedOut)
	return pages
}

// targets returns the pages that the links with each key count for.
func (h *Harvest) targets(pages []Page) map[urlKey][]int {
	targets := map[urlKey][]int{}
	for i, p := range pages {
		if p.Indexed {
			targets[keyOf(p.URL)] = append(targets[keyOf(p.URL)], i)
		}
	}
	for from, to := range h.aliases {
		for hops := 0; targets[to] == nil && hops < len(h.aliases); hops++ { // redirects may loop
			to = h.aliases[to]
		}
		if targets[from] == nil {
			targets[from] = targets[to]
		}
	}
	return targets
}
