package revisit

import (
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/harvest"
	"github.com/lohisoft/lohibot/crawler/internal/seen"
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

// URLsToCheck returns the pages that the sink holds or, if there are none, the roots whose robots.txt was last read.
func URLsToCheck(packed, site string) (urls []weburl.URL) {
	m := unpackFor(packed, site)
	if m == nil {
		return nil
	}
	for _, p := range m.Pages {
		if p.isStored() {
			urls = append(urls, p.URL)
		}
	}
	if urls == nil {
		urls = slices.DeleteFunc(m.Seen.URLs(), func(u weburl.URL) bool { return !content.IsOnSite(u.Host(), site) })
	}
	return urls
}

// Forbid returns the memory without the forbidden pages and the links from and to them. Gone are
// the forbidden pages that the sink holds. Files are the robots.txt files just read, for the notes.
func Forbid(packed, site string, files []seen.RobotsFile, isForbidden func(weburl.URL) bool) (_ string, gone []string) {
	m := unpackFor(packed, site)
	if m == nil {
		return "", nil
	}
	var log seen.Log
	dropped := map[weburl.URL]bool{}
	m.Pages = slices.DeleteFunc(m.Pages, func(p page) bool {
		dropped[p.URL] = isForbidden(p.URL)
		if dropped[p.URL] && p.isStored() {
			gone = append(gone, string(p.URL))
			log.Note(p.URL, fate.Disallowed)
		}
		return dropped[p.URL]
	})
	m.keepLinks(func(l link) bool { return !dropped[l.To] })
	m.setNotes(log.AddTo(m.Seen, seen.Visit{Robots: files}))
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
