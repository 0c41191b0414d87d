package index

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

// records returns the stored pages, with the texts of other sites' links among their anchors.
func (x testIndex) records() (records []crawler.Record, err error) {
	err = x.write(x.t.Context(), func(t *txn) {
		for _, text := range column[[]byte](t, `
			SELECT json_object('url', url, 'title', title, 'description', description, 'headings', json(headings), 'anchors',
				json((SELECT json_group_array(value) FROM (SELECT value FROM json_each(anchors) UNION SELECT text FROM (`+linkTexts+`)))))
			FROM pages`) {
			var r crawler.Record
			t.check(json.Unmarshal(text, &r))
			records = append(records, r)
		}
	})
	return records, err
}

func TestConformance(t *testing.T) {
	x := newIndex(t)
	must(t, crawlertest.TestSink(t.Context(), x, x.records))

	// What is searched must be what is stored: building it anew changes nothing.
	must(t, x.write(t.Context(), func(tx *txn) {
		const dump = `SELECT json_array(rowid, title, links, headings, description) FROM terms ORDER BY rowid`
		kept := strings.Join(column[string](tx, dump), "\n")
		tx.exec(`INSERT INTO terms (terms) VALUES ('integrity-check'); DELETE FROM terms; INSERT INTO stale SELECT id FROM pages`)
		tx.reindex()
		if built := strings.Join(column[string](tx, dump), "\n"); kept != built || kept == "" {
			t.Errorf("the terms are\n%s\nbut the pages give\n%s", kept, built)
		}
	}))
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

func TestLinkTextFindsItsTargetInEitherOrder(t *testing.T) {
	for _, to := range []string{"https://www.b.test/", "http://b.test/"} {
		for first := range 2 {
			x := newIndex(t)
			sites := []*crawler.Result{home("a.test", "a", to, "zrnková"), whole("b.test", crawler.Record{URL: "https://www.b.test/"})}
			x.store(sites[first], sites[1-first])
			x.expect("zrnkova", "https://www.b.test/")
			x.store(home("a.test", "a"))
			x.expect("zrnkova")
		}
	}
}

func TestLinkTextOfOnePageIsBounded(t *testing.T) {
	x := newIndex(t)
	x.store(home("hub.test", "hub"))
	crowd := whole("crowd.test")
	for i := range 60 {
		url := fmt.Sprintf("https://crowd.test/%d", i)
		crowd.Records = append(crowd.Records, crawler.Record{URL: url})
		crowd.Links = append(crowd.Links, crawler.Link{From: url, To: "https://hub.test/", Text: "here"})
	}
	x.store(crowd, home("late.test", "late", "https://hub.test/", "rare"))
	x.expect("here rare", "https://hub.test/") // one text takes one place, however often it is used

	for i := range crowd.Links {
		crowd.Links[i].Text = fmt.Sprint("text", i)
	}
	x.store(crowd)
	var indexed string
	must(t, x.readers.QueryRow(`SELECT links FROM terms('hub')`).Scan(&indexed))
	if n := len(strings.Fields(indexed)); n != 50 {
		t.Errorf("%d link texts are indexed, want 50", n)
	}
}
