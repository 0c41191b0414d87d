// Package show chooses what a result says of its page, and finds the words to
// show in bold. It knows no database and no markup.
package show

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/find"
)

// Repeated is the set of the texts that stand in the same place on several pages
// of a site, and so tell none of them apart. It holds their hashes, four bytes each.
type Repeated []byte

// A place is where a text stands.
type place byte

const (
	title place = iota
	description
	link
	heading // plus its level
)

func (p place) hash(text string) uint32 {
	return crc32.Update(uint32(p), crc32.IEEETable, []byte(text))
}

// Repeats reads all the pages of a site.
func Repeats(pages []crawler.Record) (repeated Repeated) {
	var all []uint32
	for _, page := range pages {
		own := []uint32{title.hash(page.Title), description.hash(page.Description)}
		for _, text := range page.Anchors {
			own = append(own, link.hash(text))
		}
		for _, h := range page.Headings {
			own = append(own, (heading + place(h.Level)).hash(h.Text))
		}
		slices.Sort(own)
		all = append(all, slices.Compact(own)...)
	}
	slices.Sort(all)
	for i := 1; i < len(all); i++ {
		if all[i] == all[i-1] && (i == 1 || all[i] != all[i-2]) {
			repeated = binary.BigEndian.AppendUint32(repeated, all[i])
		}
	}
	return repeated
}

// isOwn reports whether text is not empty, and no other page of the site has it in that place.
func (r Repeated) isOwn(p place, text string) bool {
	hash := p.hash(text)
	for stored := range slices.Chunk(r, 4) {
		if binary.BigEndian.Uint32(stored) == hash {
			return false
		}
	}
	return text != ""
}

// A Page is a record among the others of its site.
type Page struct {
	crawler.Record
	IsHome   bool // a home page may show a title or description that the whole site repeats
	Repeated Repeated
}

// Hit returns the page as a result, with the wanted words marked.
func (p Page) Hit(wanted Wanted) find.Hit {
	return find.Hit{
		URL: p.URL, Title: p.Title, Description: p.Description,
		Headline: wanted.mark(p.headline()), Excerpt: wanted.mark(p.excerpt(wanted.isIn)),
	}
}

// headline returns the title, led by a text that tells the page apart if the title does not.
func (p Page) headline() string {
	if p.Title != "" && (p.IsHome || p.Repeated.isOwn(title, p.Title)) {
		return p.Title
	}
	name := p.name()
	switch {
	case name == "" && p.Title == "" && len(p.Headings) > 0:
		return p.Headings[0].Text
	case name == "" || name == p.Title:
		return p.Title
	case strings.Contains(name, p.Title):
		return name
	}
	return name + " – " + p.Title
}

// name returns the best text that only this page has: a main heading, a heading
// that a link repeats, the first link's text, or the first heading.
func (p Page) name() string {
	var main, linked, links, others []string
	for _, h := range p.Headings {
		isLinked := slices.ContainsFunc(p.Anchors, func(text string) bool {
			return strings.Contains(strings.ToLower(h.Text), strings.ToLower(text)) && p.Repeated.isOwn(link, text)
		})
		switch isOwn := p.Repeated.isOwn(heading+place(h.Level), h.Text); {
		case h.Text == p.Title:
		case isOwn && h.Level == 1:
			main = append(main, h.Text)
		case isLinked && (isOwn || slices.Contains(p.Anchors, h.Text)):
			linked = append(linked, h.Text)
		case isOwn:
			others = append(others, h.Text)
		}
	}
	for _, text := range p.Anchors {
		if p.Repeated.isOwn(link, text) && !p.IsHome && !strings.Contains(text, "://") { // a home page is linked as "Home" or "Logo"
			links = append(links, text)
		}
	}
	return append(slices.Concat(main, linked, links, others), "")[0]
}

const mostHeadings = 3

// excerpt returns the page's own description. If it has none, it returns the
// headings that match, or else its first own ones, or else the site's description.
func (p Page) excerpt(matches func(text string) bool) string {
	isOwn := p.Description != "" && (p.IsHome || p.Repeated.isOwn(description, p.Description))
	if isOwn && p.Description != p.Title {
		return p.Description
	}
	headline := p.headline()
	var matching, shared, own []string
	for _, h := range p.Headings {
		isOwn := p.Repeated.isOwn(heading+place(h.Level), h.Text)
		switch {
		case len(matching) == mostHeadings, strings.Contains(headline, h.Text), slices.Contains(slices.Concat(matching, shared), h.Text):
		case !matches(h.Text):
			if isOwn && len(own) < mostHeadings && !slices.Contains(own, h.Text) {
				own = append(own, h.Text)
			}
		case isOwn:
			matching = append(matching, h.Text)
		case len(shared) < mostHeadings:
			shared = append(shared, h.Text)
		}
	}
	for _, headings := range [][]string{append(matching, shared...), own} {
		if len(headings) > 0 {
			return strings.Join(headings[:min(len(headings), mostHeadings)], " · ")
		}
	}
	return p.Description
}
