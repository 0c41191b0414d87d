package index

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

func (x testIndex) records() (records []crawler.Record, err error) {
	err = x.read(x.t.Context(), func(t *txn) { records = each(t.pages(`true`), page.record) })
	return records, err
}

// derived returns all that the index has made of its pages and links.
func (x testIndex) derived() (dump string) {
	must(x.t, x.write(x.t.Context(), func(t *txn) {
		t.exec(`INSERT INTO terms (terms) VALUES ('integrity-check')`)
		t.exec(`CREATE VIRTUAL TABLE IF NOT EXISTS temp.tokens USING fts5vocab (main, terms, instance)`)
		dump = strings.Join(column[string](t, `
			SELECT json_array(term, doc, col, offset) FROM tokens
			UNION ALL SELECT json_array(page, place, site, prior, is_contact, identity, copy_of, names, weights) FROM entries
			UNION ALL SELECT json_array(site, weights, profile, hex(repeated)) FROM sites
			UNION ALL SELECT json_array(word, pages) FROM vocabulary
			UNION ALL SELECT json_array(stem, word) FROM stems
			UNION ALL SELECT json_array(host, key, source) FROM backlinks
			ORDER BY 1`), "\n")
	}))
	return dump
}

// expectInStep checks that what is searched is what is stored: building it anew changes nothing.
func (x testIndex) expectInStep() {
	x.t.Helper()
	kept := x.derived()
	must(x.t, x.write(x.t.Context(), func(t *txn) {
		pages := column[int64](t, `SELECT id FROM pages`)
		links := t.linksOf(pages)
		t.exec(`
			INSERT INTO terms (terms) VALUES ('delete-all');
			DELETE FROM entries; DELETE FROM vocabulary; DELETE FROM stems; DELETE FROM outlinks; DELETE FROM backlinks;
			INSERT INTO stale_sites SELECT site FROM pages UNION SELECT site FROM sites`)
		t.changeLinks(pages, func(page int64, _ linkList) linkList { return links[page] })
		t.reindex()
		t.applyCounts()
	}))
	if built := x.derived(); kept != built || kept == "" {
		x.t.Errorf("the index has\n%.3000s\nbut its pages give\n%.3000s", kept, built)
	}
}

func TestConformance(t *testing.T) {
	x := newIndex(t)
	must(t, crawlertest.TestSink(t.Context(), x, x.records))
	x.expectInStep()
}

func TestEntriesFollowAnyRunOfResults(t *testing.T) {
	slow(t)
	const sites = 4
	x, random := newIndex(t), rand.New(rand.NewPCG(1, 2))
	for range 30 {
		n := random.IntN(sites)
		r := madeUpSite(n, sites, random.Uint64N(2))
		r.Records = r.Records[random.IntN(2) : random.IntN(5)+1]
		r.Replace = random.IntN(2) == 0
		if random.IntN(6) == 0 {
			r = optOut(siteName(n))
		}
		x.store(trusted(r, random.Float64()))
	}
	x.expectInStep()
}

// changes returns how many rows have been written.
func (x testIndex) changes() (n int64) {
	must(x.t, x.write(x.t.Context(), func(t *txn) { n = t.changes() }))
	return n
}

func TestAnUnchangedSiteWritesOnlyItsTime(t *testing.T) {
	x := newIndex(t)
	x.store(madeUpSite(0, 2, 0), madeUpSite(1, 2, 0))
	before := x.changes()
	x.store(madeUpSite(1, 2, 0))
	if n := x.changes() - before; n != 1 {
		t.Errorf("%d rows were written, want 1", n)
	}
}

func TestASiteIsStoredWholeOrNotAtAll(t *testing.T) {
	x := newIndex(t)
	x.store(home("a.test", "old"))
	err := x.Put(t.Context(), whole("a.test", crawler.Record{URL: "https://a.test/2", Title: "new"}, crawler.Record{URL: "javascript:alert(1)", Title: "new"}))
	if err == nil || !strings.Contains(err.Error(), "https://") {
		t.Errorf("storing a script as a URL gave %v", err)
	}
	x.expect("old", "https://a.test/")
	x.expect("new")
}
