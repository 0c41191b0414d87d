package index

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	benchPages = flag.Int("pages", 100_000, "size of the benchmark's index")
	benchDir   = flag.String("keep", "", "`folder` that keeps the benchmark's index for the next run")
)

// A madeUpIndex holds made-up sites.
type madeUpIndex struct {
	testIndex
	sites  int
	random *rand.Rand
}

// openMadeUp fills the index as an upgrade does: all the pages first, and then their entries.
func openMadeUp(b *testing.B) madeUpIndex {
	path := filepath.Join(cmp.Or(*benchDir, b.TempDir()), fmt.Sprint(*benchPages, ".db"))
	x := madeUpIndex{openAt(b, path), *benchPages / pagesPerSite, rand.New(rand.NewPCG(uint64(time.Now().Unix()), 1))}
	if len(x.find(siteName(0), 0, 1)) > 0 {
		return x
	}
	must(b, x.write(b.Context(), func(t *txn) {
		for n := range x.sites {
			t.store(madeUpSite(n, x.sites, 0), nil)
		}
		t.exec(`DELETE FROM stale`)
	}))
	start := time.Now()
	must(b, x.rebuild(b.Context()))
	file, err := os.Stat(path)
	must(b, err)
	b.Logf("%d pages upgraded in %v, to a file of %d MB", *benchPages, time.Since(start).Round(time.Second), file.Size()/1e6)
	return x
}

func (x madeUpIndex) add(n int)    { x.store(madeUpSite(n, x.sites, 0)) }
func (x madeUpIndex) change(n int) { x.store(madeUpSite(n, x.sites, x.random.Uint64())) }
func (x madeUpIndex) purge(n int)  { x.store(optOut(siteName(n))) }
func (x madeUpIndex) anySite() int { return 1 + x.random.IntN(x.sites-1) }

// relink brings back the links that a purge of site n took, so that later steps do not get cheaper.
func (x madeUpIndex) relink(n int) {
	for from := range n {
		if slices.Contains(linkedSites(from, x.sites), n) {
			x.add(from)
		}
	}
}

func untimed(b *testing.B, step func(int), n int) {
	b.StopTimer()
	step(n)
	b.StartTimer()
}

func BenchmarkSearch(b *testing.B) {
	x := openMadeUp(b)
	some := func(ranks ...int) string { return strings.Join(each(ranks, madeUpWord), " ") }
	slip := func(word string) string { return word[:2] + "x" + word[2:] }
	var many []int
	for n := range 32 {
		many = append(many, n)
	}
	for _, c := range []struct{ name, query string }{
		{"rare", some(5000)},
		{"middling", some(100)},
		{"common", some(0)},
		{"common-32-times", strings.Repeat(some(0)+" ", 32)},
		{"three-common", some(0, 1, 2)},
		{"name", "site123"},
		{"name-and-common", "site123 " + some(0)},
		{"name-and-middling", "site123 " + some(100)}, // the next best follow
		{"name-and-rare", "site123 " + some(5000)},
		{"unfinished", some(0)[:3]},
		{"phrase", `"` + some(0, 1) + `"`},
		{"most-words", some(0, 100, 5000, 9000)},
		{"32-common", some(many...)},
		{"mistyped-rare", slip(some(5000))},
		{"mistyped-common", slip(some(0))},
		{"mistyped-name", "stie123"},
		{"mistyped-domain", "stie123.test"},
		{"mistyped-one-of-two", some(100) + " " + slip(some(0))},
		{"mistyped-two-of-three", slip(some(0)) + " " + some(1) + " " + slip(some(2))},
		{"mistyped-beyond-help", "qqqqwwwweeee"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				found, err := x.Find(b.Context(), Query{Text: c.query})
				must(b, err)
				b.ReportMetric(float64(found.Total), "results")
			}
		})
	}
}

func BenchmarkWrite(b *testing.B) {
	x := openMadeUp(b)
	measure := func(name string, once func(*testing.B)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				once(b)
			}
		})
	}
	measure("unchanged", func(b *testing.B) {
		untimed(b, x.add, 1)
		x.add(1)
	})
	measure("replace", func(*testing.B) { x.change(x.anySite()) })
	measure("store", func(b *testing.B) {
		n := x.anySite()
		untimed(b, x.purge, n)
		untimed(b, x.relink, n)
		x.add(n)
	})
	measure("purge", func(b *testing.B) {
		n := x.anySite()
		x.purge(n)
		untimed(b, x.add, n)
		untimed(b, x.relink, n)
	})
	measure("scrub", func(b *testing.B) {
		untimed(b, x.change, x.anySite())
		x.scrubNow()
	})

	var list []string
	for i := range 100_000 {
		list = append(list, fmt.Sprintf("site%d-never-crawled.test", i))
	}
	slices.Sort(list)
	for _, known := range [][]string{nil, list[1:]} {
		measure(fmt.Sprintf("list-with-%d-new", len(list)-len(known)), func(b *testing.B) {
			untimed(b, func(int) { x.excluded.Store(&known) }, 0)
			x.exclude(list...)
		})
	}
}
