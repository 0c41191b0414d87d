package revisit

import (
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/harvest"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// This file reads and changes a packed memory between two visits. No page grows older by that.

// unpackFor returns nil for anything but a whole memory of site.
func unpackFor(packed, site string) *memory {
	if m, _ := unpack(packed); m != nil && m.isOf(site) {
		return m
	}
	return nil
}

// StoredURLs returns the pages that the sink holds.
func StoredURLs(packed, site string) (urls []weburl.URL) {
	if m := unpackFor(packed, site); m != nil {
		for _, p := range m.Pages {
			if p.isStored() {
				urls = append(urls, p.URL)
			}
		}
	}
	return urls
}

// WithoutPages returns the memory less the pages that drop reports true for and
// the links from and to them, and those of the pages that the sink holds.
func WithoutPages(packed, site string, drop func(weburl.URL) bool) (_ string, gone []string) {
	m := unpackFor(packed, site)
	if m == nil {
		return "", nil
	}
	dropped := map[weburl.URL]bool{}
	m.Pages = slices.DeleteFunc(m.Pages, func(p page) bool {
		dropped[p.URL] = drop(p.URL)
		if dropped[p.URL] && p.isStored() {
			gone = append(gone, string(p.URL))
		}
		return dropped[p.URL]
	})
	m.keepLinks(func(l link) bool { return !dropped[l.To] })
	return m.pack(), gone
}

// Records returns the stored pages whose records the memory has room for. Each has
// the link texts of the memory's other pages, and the outbound links that it is first to have.
func Records(packed, site string) (pages []harvest.Page) {
	m := unpackFor(packed, site)
	if m == nil {
		return nil
	}
	anchors, isSeen := map[weburl.URL][]string{}, make([]bool, len(m.Links))
	for _, p := range m.Pages {
		var outbound []harvest.Link
		for _, number := range p.Links {
			switch l := m.Links[number]; {
			case isSeen[number]:
			case content.IsOnSite(l.To.Host(), site):
				anchors[l.To] = append(anchors[l.To], l.Text)
			default:
				outbound = append(outbound, harvest.Link{To: l.To, Text: l.Text})
			}
			isSeen[number] = true
		}
		if p.isStored() && !p.Brief {
			pages = append(pages, harvest.Page{URL: p.URL, Title: p.Title, Description: p.Description, Headings: p.Headings, Original: p.Original, Outbound: outbound})
		}
	}
	for i := range pages {
		pages[i].Anchors = anchors[pages[i].URL]
	}
	return pages
}
