package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"modernc.org/sqlite"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/extract"
)

// pagesRead counts the file's pages that work looks at. Unlike time, it is the same on every run.
func (x testIndex) pagesRead(work func()) int {
	x.t.Helper()
	count := func() (n int) {
		conn, err := x.writer.Conn(x.t.Context())
		must(x.t, err)
		defer conn.Close()
		must(x.t, conn.Raw(func(driver any) error {
			for _, op := range []sqlite.DBStatusOp{sqlite.DBStatusCacheHit, sqlite.DBStatusCacheMiss} {
				current, _, err := driver.(sqlite.DBStatus).Status(op, false)
				must(x.t, err)
				n += current
			}
			return nil
		}))
		return n
	}
	before := count()
	work()
	return count() - before
}

func TestNoWriteScansATable(t *testing.T) {
	x := newIndex(t)
	x.store(home("hub.test", "hub"))
	grow := func(from, to int) {
		// Wide rows make a scan of any table or index stand out.
		_, err := x.writer.Exec(fmt.Sprintf(`
			CREATE TEMP TABLE more AS
				WITH RECURSIVE n (i) AS (SELECT %d UNION ALL SELECT i + 1 FROM n WHERE i < %d)
				SELECT i, printf('z%%0900d', i) AS name FROM n;
			INSERT INTO pages SELECT i, 'https://' || name, name, name, name, '', '', '[]', '[]' FROM more;
			INSERT INTO links SELECT i, 'hub.test', 1, name, 'same' FROM more;
			INSERT INTO links SELECT i, name, 1, name, '' FROM more;
			INSERT INTO terms (rowid, title) SELECT i, printf('%%900s', '') FROM more;
			INSERT INTO results SELECT name, 0 FROM more;
			INSERT INTO purges SELECT name, 0 FROM more;
			DELETE FROM stale;
			DROP TABLE more`, from, to))
		must(t, err)
	}
	cost := func() []int {
		return []int{
			x.pagesRead(func() { x.store(home("a.test", "a", "https://hub.test/", "new")) }),
			x.pagesRead(func() { x.store(optOut("a.test")) }),
		}
	}
	grow(1000, 1200)
	small := cost()
	grow(2000, 3000)
	// The narrowest scan would read 250 more.
	for i, large := range cost() {
		if large > small[i]+150 {
			t.Errorf("step %d reads %d pages of a small index and %d of a large one", i, small[i], large)
		}
	}
}

const pagesPerSite = 20

// madeUpSite returns site number n with words as unevenly common as a
// language's. It links to ten earlier sites, and like every other to site 0.
func madeUpSite(n int, edition uint64) *crawler.Result {
	random := rand.New(rand.NewPCG(uint64(n), edition))
	vocabulary := rand.NewZipf(random, 1.1, 3, 200_000)
	text := func(length int) string {
		var b strings.Builder
		for range length {
			fmt.Fprintf(&b, "slovo%d ", vocabulary.Uint64())
		}
		return b.String()
	}
	url := func(site, page int) string { return fmt.Sprintf("https://site%d.test/%d", site, page) }
	r := whole(fmt.Sprintf("site%d.test", n))
	for page := range pagesPerSite {
		r.Records = append(r.Records, crawler.Record{
			URL: url(n, page), Title: text(6), Description: text(20), Anchors: []string{text(2), text(2)},
			Headings: []extract.Heading{{Level: 1, Text: text(4)}, {Level: 2, Text: text(4)}, {Level: 2, Text: text(4)}},
		})
	}
	r.Links = []crawler.Link{{From: url(n, 0), To: url(0, 0), Text: text(3)}}
	for page := range min(n, 10) {
		r.Links = append(r.Links, crawler.Link{From: url(n, page), To: url(random.IntN(n), 0), Text: text(3)})
	}
	return r
}

func BenchmarkIndex(b *testing.B) {
	for _, pages := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint("pages=", pages), func(b *testing.B) {
			x, sites, start := newIndex(b), pages/pagesPerSite, time.Now()
			for n := range sites {
				x.store(madeUpSite(n, 0))
			}
			b.Logf("built in %v", time.Since(start).Round(time.Second/10))

			// Each step is timed alone, with the index kept at its size.
			for _, step := range []struct {
				name          string
				before, timed func(n int)
			}{
				{"store", func(n int) { x.store(optOut(madeUpSite(n, 0).Site)) }, func(n int) { x.store(madeUpSite(n, 0)) }},
				{"revisit-same", func(n int) { x.store(madeUpSite(n, 0)) }, func(n int) { x.store(madeUpSite(n, 0)) }},
				{"revisit-changed", func(n int) { x.store(madeUpSite(n, 0)) }, func(n int) { x.store(madeUpSite(n, 1)) }},
				{"purge", func(n int) { x.store(madeUpSite(n-1, 0), madeUpSite(n, 0)) }, func(n int) { x.store(optOut(madeUpSite(n, 0).Site)) }},
			} {
				b.Run(step.name, func(b *testing.B) {
					for i := 0; b.Loop(); i++ {
						n := sites/2 + i%(sites/2)
						b.StopTimer()
						step.before(n)
						b.StartTimer()
						step.timed(n)
					}
				})
			}
			for _, query := range []string{"slovo5000", "slovo100", "slovo0", "slovo10 slovo100"} {
				b.Run("search="+query, func(b *testing.B) {
					var found Found
					for b.Loop() {
						var err error
						found, err = x.Search(b.Context(), query, 0, 10)
						must(b, err)
					}
					b.ReportMetric(float64(found.Total), "matches")
				})
			}
			benchmarkLongList(b, x)
		})
	}
}

func benchmarkLongList(b *testing.B, x testIndex) {
	var list []string
	for i := range 100_000 {
		list = append(list, fmt.Sprintf("other%d.test", i))
	}
	slices.Sort(list)
	b.Run("list-at-start", func(b *testing.B) {
		for b.Loop() {
			x.exclude()
			x.exclude(list...)
		}
	})
	b.Run("list-grows", func(b *testing.B) {
		x.exclude(list...)
		for b.Loop() {
			x.exclude(list[1:]...)
			x.exclude(list...)
		}
	})
}
