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

// leadsToPage is true of the links to a page. Comparing the address would do, but the SQL index of
// links begins with the host, so that is compared too, with and without "www.".
const leadsToPage = `host IN (pages.host, pages.host || 'www.', substr(pages.host, 1, length(pages.host) - 4)) AND address = pages.address`

// linkTexts is a subquery for 50 of the distinct texts that other sites link to
// a page with. It hops from hash to hash, so a million links cost no more than
// fifty, and the choice favours neither the alphabet nor the order of the crawl.
const linkTexts = `
	WITH RECURSIVE sample (hash) AS (
		SELECT min(hash) FROM links WHERE ` + leadsToPage + `
		UNION ALL
		SELECT (SELECT min(hash) FROM links WHERE ` + leadsToPage + ` AND hash > sample.hash)
		FROM sample WHERE hash NOT NULL
		LIMIT 50
	)
	SELECT (SELECT text FROM links WHERE ` + leadsToPage + ` AND hash = sample.hash) AS text
	FROM sample WHERE hash NOT NULL`

// pages returns the pages that meet an SQL condition, in the order in which they were first stored.
func (t *txn) pages(condition string, args ...any) (pages []page) {
	for row := range t.rows(`
		SELECT id, site, original, url, title, description, headings, anchors, (SELECT json_group_array(text) FROM (`+linkTexts+`))
		FROM pages WHERE `+condition+` ORDER BY id`, args...) {
		var p page
		var headings, anchors, texts []byte
		if t.check(row.Scan(&p.id, &p.site, &p.original, &p.URL, &p.Title, &p.Description, &headings, &anchors, &texts)) {
			t.check(json.Unmarshal(headings, &p.Headings))
			t.check(json.Unmarshal(anchors, &p.Anchors))
			t.check(json.Unmarshal(texts, &p.linkTexts))
			pages = append(pages, p)
		}
	}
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
