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
	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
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
	must(x.t, x.applyList(x.t.Context(), x.takeList(domains)))
}

func (x testIndex) search(query string, offset, limit int) Found {
	x.t.Helper()
	found, err := x.Find(x.t.Context(), Query{Text: query, Offset: offset, Limit: limit})
	must(x.t, err)
	return found
}

// find leaves out the next best pages, if some have every word.
func (x testIndex) find(query string, offset, limit int) (urls []string) {
	x.t.Helper()
	found := x.search(query, offset, limit)
	for _, hit := range found.Hits {
		if !hit.NextBest || found.Partial {
			urls = append(urls, hit.URL)
		}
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

func trusted(r *crawler.Result, trust float64) *crawler.Result {
	r.Trust = trust
	return r
}

// scrubNow takes the scrubbing over from the background.
func (x testIndex) scrubNow() {
	x.t.Helper()
	x.stop()
	x.chores.Wait()
	must(x.t, x.write(x.t.Context(), (*txn).askForScrub))
	_, err := x.scrub(x.t.Context())
	must(x.t, err)
}

func slow(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it takes seconds")
	}
}

// begin starts another program's transaction on the file, and returns the function that ends it.
func (x testIndex) begin(statements string) (end func()) {
	x.t.Helper()
	db, err := sqlite.Connect(x.path, "")
	must(x.t, err)
	_, err = db.Exec(statements)
	must(x.t, err)
	return func() { must(x.t, db.Close()) }
}

// eventually is for tests that cannot use a fake clock, because SQLite waits for a lock in real time.
func eventually(t *testing.T, what string, isTrue func() bool) {
	t.Helper()
	for start := time.Now(); !isTrue(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 20*time.Second {
			t.Fatal("never true:", what)
		}
	}
}
