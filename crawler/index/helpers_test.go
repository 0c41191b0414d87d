package index

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

var silent = slog.New(slog.DiscardHandler)

// A testIndex ends the test when a call fails.
type testIndex struct {
	*Index
	t    testing.TB
	path string
}

func newIndex(t testing.TB) testIndex {
	t.Helper()
	return openAt(t, filepath.Join(t.TempDir(), "index.db"))
}

func openAt(t testing.TB, path string) testIndex {
	t.Helper()
	x, err := Open(t.Context(), path, silent)
	must(t, err)
	t.Cleanup(func() { must(t, x.Close()) })
	return testIndex{x, t, path}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// whole returns a whole visit of a site.
func whole(site string, records ...crawler.Record) *crawler.Result {
	return &crawler.Result{Site: site, Started: time.Now(), Outcome: crawler.Completed, Replace: true, Records: records}
}

// home returns a site of one page, which links to others by pairs of URL and text.
func home(site, title string, links ...string) *crawler.Result {
	r := whole(site, crawler.Record{URL: "https://" + site + "/", Title: title})
	for pair := range slices.Chunk(links, 2) {
		r.Links = append(r.Links, crawler.Link{From: r.Records[0].URL, To: pair[0], Text: pair[1]})
	}
	return r
}

// titled returns a site of pages by pairs of path and title.
func titled(site string, pages ...string) *crawler.Result {
	r := whole(site)
	for pair := range slices.Chunk(pages, 2) {
		r.Records = append(r.Records, crawler.Record{URL: "https://" + site + pair[0], Title: pair[1]})
	}
	return r
}

func optOut(site string) *crawler.Result {
	return &crawler.Result{Site: site, Started: time.Now(), Outcome: crawler.OptedOut, Purge: []string{site}}
}

func (x testIndex) store(results ...*crawler.Result) {
	x.t.Helper()
	for _, r := range results {
		must(x.t, x.Put(x.t.Context(), r))
	}
}

func (x testIndex) exclude(domains ...string) {
	x.t.Helper()
	must(x.t, x.Exclude(x.t.Context(), domains))
}

func (x testIndex) search(query string, offset, limit int) Found {
	x.t.Helper()
	found, err := x.Search(x.t.Context(), query, offset, limit)
	must(x.t, err)
	return found
}

func (x testIndex) find(query string, offset, limit int) (urls []string) {
	x.t.Helper()
	for _, hit := range x.search(query, offset, limit).Hits {
		urls = append(urls, hit.URL)
	}
	return urls
}

// expectFirst checks the first results only.
func (x testIndex) expectFirst(query string, want ...string) {
	x.t.Helper()
	if got := x.find(query, 0, len(want)); !slices.Equal(got, want) {
		x.t.Errorf("%.60q finds %q first, want %q", query, got, want)
	}
}

func (x testIndex) expect(query string, want ...string) {
	x.t.Helper()
	if got := x.find(query, 0, 100); !slices.Equal(got, want) {
		x.t.Errorf("%.60q finds %q, want %q", query, got, want)
	}
}

// filesHold looks for text in the bytes of the database and of its log.
func (x testIndex) filesHold(text string) bool {
	x.t.Helper()
	return slices.ContainsFunc([]string{x.path, x.path + "-wal"}, func(path string) bool {
		content, err := os.ReadFile(path)
		must(x.t, err)
		return bytes.Contains(content, []byte(text))
	})
}
