package revisit

import (
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/seen"
	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A memory is what one visit leaves for the next. It has an entry for each page
// that the sink holds.
type memory struct {
	Settings uint64 `json:"settings"` // a digest of all that decides which pages are chosen

	// Visits is the clock by which pages age. It counts those that the site answered.
	Visits      int       `json:"visits"`
	LastCounted time.Time `json:"last_counted,omitzero"`
	Unaccounted int       `json:"unaccounted,omitzero"` // the next visit's coverage.Past.Unaccounted

	LastWhole   time.Time `json:"last_whole,omitzero"`
	SamplesLeft int       `json:"samples_left,omitzero"` // before the next whole visit
	Small       bool      `json:"small,omitzero"`        // the last whole visit had budget to spare
	Flawed      bool      `json:"had_gaps,omitzero"`     // the last choice of pages did not see all
	Doubted     bool      `json:"collapsed,omitzero"`    // the last visit found far fewer pages
	HomeLinks   uint64    `json:"home_links,omitzero"`   // a digest

	Unfinished    *unfinished `json:"unfinished,omitzero"`
	Troubles      []uint64    `json:"troubles,omitzero"`        // digests of URLs that have cut a visit short, in the order to try them
	MetNewTrouble bool        `json:"met_new_trouble,omitzero"` // the last visit was ended by a URL that had not done so before

	Pages []page `json:"pages"`
	Links []link `json:"links,omitzero"`

	Seen seen.Notes `json:"-"` // for the site's owner. They are packed in the head.
}

// setNotes makes the next visit a whole one if robots.txt allows more now, as no sample would find those pages.
func (m *memory) setNotes(notes seen.Notes) {
	if notes.AllowsMore(m.Seen) && notes.Since.Equal(m.Seen.Since) { // a later Since is of a whole visit that had the new rules
		m.SamplesLeft = 0
	}
	m.Seen = notes
}

// unfinished is how far the work of a visit got before it was cut short.
type unfinished struct {
	Scope   Scope    `json:"scope"`
	Settled []uint64 `json:"settled,omitzero"` // a digest of each request's URL
}

type page struct {
	URL         weburl.URL        `json:"url"`
	Title       string            `json:"title,omitzero"`
	Description string            `json:"description,omitzero"`
	Headings    []extract.Heading `json:"headings,omitzero"`
	Original    weburl.URL        `json:"original,omitzero"`
	Aliases     []weburl.URL      `json:"aliases,omitzero"` // URLs that redirect to it or repeat it, whose link texts are its own
	Links       []int             `json:"links,omitzero"`   // in the memory's Links

	// TextsOnly marks the link texts that a host's noindex pages gave to other
	// pages. Nothing else of those is kept, so URL is just the host's root.
	TextsOnly bool `json:"texts_only,omitzero"`

	// Brief marks a page of which only the URL and the dates are kept, for lack of room.
	Brief bool `json:"brief,omitzero"`

	// Wanted marks a URL that a visit chose, but did not get to or could not read. The sink does not have it.
	Wanted bool `json:"wanted,omitzero"`

	Digest uint64 `json:"digest,omitzero"`
	check
}

// A check is what was learned when a page was last asked for.
type check struct {
	Visit      int       `json:"visit,omitzero"` // the number of that visit
	ReadIn     int       `json:"read,omitzero"`  // the number of the visit that last read it in full
	LinkDigest uint64    `json:"link_digest,omitzero"`
	Expires    time.Time `json:"expires,omitzero"` // its unavailable_after
	validators
}

type link struct {
	To   weburl.URL `json:"to"`
	Text string     `json:"text,omitzero"`
}

func (m *memory) isOf(site string) bool {
	return !slices.ContainsFunc(m.Pages, func(p page) bool { return !content.IsOnSite(p.URL.Host(), site) })
}

// isHub reports whether hub links to a later page that no earlier page links to.
func (m *memory) isHub(hub *page) bool {
	reached := map[weburl.URL]bool{}
	for i := range m.Pages {
		p := &m.Pages[i]
		reached[p.URL] = true
		for _, number := range p.Links {
			to := m.Links[number].To
			if p == hub && !reached[to] && slices.ContainsFunc(m.Pages, func(p page) bool { return p.URL == to }) {
				return true
			}
			reached[to] = true
		}
		if p == hub {
			break
		}
	}
	return false
}

// A linkNumbers lists each distinct link of a memory once.
type linkNumbers map[link]int

func (n linkNumbers) add(m *memory, p *page, l link) {
	if _, known := n[l]; !known {
		n[l], m.Links = len(m.Links), append(m.Links, l)
	}
	p.Links = append(p.Links, n[l])
}

// keepLinks drops the links that keep reports false for, and those that no page has.
func (m *memory) keepLinks(keep func(link) bool) {
	links, numbers := m.Links, linkNumbers{}
	m.Links = nil
	for i := range m.Pages {
		p := &m.Pages[i]
		old := p.Links
		p.Links = nil
		for _, number := range old {
			if keep(links[number]) {
				numbers.add(m, p, links[number])
			}
		}
	}
}

// shorten leaves the first n pages whole, and makes the others brief.
func (m *memory) shorten(n int) {
	for i := n; i < len(m.Pages); i++ {
		m.Pages[i] = m.Pages[i].brief()
	}
	m.keepLinks(func(link) bool { return true })
}

func (p *page) brief() page {
	return page{URL: p.URL, Brief: p.isStored(), TextsOnly: p.TextsOnly, Wanted: p.Wanted, check: check{Visit: p.Visit, ReadIn: p.ReadIn, Expires: p.Expires}}
}

func (p *page) isStored() bool { return !p.TextsOnly && !p.Wanted }
