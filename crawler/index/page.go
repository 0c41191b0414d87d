package index

import (
	"encoding/json"
	"slices"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/internal/rank"
)

// A page is a stored record.
type page struct {
	crawler.Record
	id        int64
	site      string
	original  int64    // the addressHash of the page that it names as canonical
	linkTexts []string // from other sites
}

func (p page) own() crawler.Record { return p.Record }

func (p page) read() rank.Page { return rank.Read(p.site, p.Record, p.linkTexts) }

// pages returns the pages that meet an SQL condition, in the order in which they were first stored.
func (t *txn) pages(condition string, args ...any) (pages []page) {
	for row := range t.rows(`SELECT id, site, original, url, title, description, headings, anchors FROM pages WHERE `+condition+` ORDER BY id`, args...) {
		var p page
		var headings, anchors []byte
		if t.check(row.Scan(&p.id, &p.site, &p.original, &p.URL, &p.Title, &p.Description, &headings, &anchors)) {
			t.check(json.Unmarshal(headings, &p.Headings))
			t.check(json.Unmarshal(anchors, &p.Anchors))
			pages = append(pages, p)
		}
	}
	t.addLinkTexts(pages)
	return pages
}

// record returns the page's five fields, with the texts of other sites' links among its anchors.
func (p page) record() crawler.Record {
	for _, text := range p.linkTexts {
		if text != "" && !slices.Contains(p.Anchors, text) {
			p.Anchors = append(p.Anchors, text)
		}
	}
	return p.Record
}
