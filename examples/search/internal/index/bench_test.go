package index

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/extract"
)

const pagesPerSite = 20

func siteName(n int) string { return fmt.Sprintf("site%d.test", n) }

// madeUpSite returns site n of so many, with words as unevenly common as a
// language's. It links to ten later sites, and like every other to site 0.
func madeUpSite(n, of int, edition uint64) *crawler.Result {
	random := rand.New(rand.NewPCG(uint64(n), edition))
	vocabulary := rand.NewZipf(random, 1.1, 3, 200_000)
	text := func(length int) string {
		var b strings.Builder
		for range length {
			fmt.Fprintf(&b, "slovo%d ", vocabulary.Uint64())
		}
		return b.String()
	}
	url := func(site, page int) string { return fmt.Sprintf("https://%s/%d", siteName(site), page) }
	r := whole(siteName(n))
	for page := range pagesPerSite {
		r.Records = append(r.Records, crawler.Record{
			URL: url(n, page), Title: text(6), Description: text(20), Anchors: []string{text(2), text(2)},
			Headings: []extract.Heading{{Level: 1, Text: text(4)}, {Level: 2, Text: text(4)}, {Level: 2, Text: text(4)}},
		})
	}
	targets := rand.New(rand.NewPCG(uint64(n), 0)) // the same in every edition
	r.Links = []crawler.Link{{From: url(n, 0), To: url(0, 0), Text: text(3)}}
	for page := range 10 {
		r.Links = append(r.Links, crawler.Link{From: url(n, page), To: url(n+1+targets.IntN(of-n), 0), Text: text(3)})
	}
	return r
}

// A madeUpIndex holds made-up sites.
type madeUpIndex struct {
	testIndex
	sites   int
	random  *rand.Rand
	linkers map[string][]int // by the site that they link to
}

func (x madeUpIndex) add(n int)    { x.store(madeUpSite(n, x.sites, 0)) }
func (x madeUpIndex) change(n int) { x.store(madeUpSite(n, x.sites, x.random.Uint64())) }
func (x madeUpIndex) purge(n int)  { x.store(optOut(siteName(n))) }
func (x madeUpIndex) anySite() int { return 1 + x.random.IntN(x.sites-1) }

// relink brings back the links that a purge of site n took, so that later steps do not get cheaper.
func (x madeUpIndex) relink(n int) {
	for _, from := range x.linkers[siteName(n)] {
		x.add(from)
	}
}

func untimed(b *testing.B, step func(int), n int) {
	b.StopTimer()
	step(n)
	b.StartTimer()
}

func BenchmarkIndex(b *testing.B) {
	var indexes []madeUpIndex
	for _, pages := range []int{10_000, 100_000} {
		x, start := madeUpIndex{newIndex(b), pages / pagesPerSite, rand.New(rand.NewPCG(1, 1)), map[string][]int{}}, time.Now()
		for n := range x.sites {
			site := madeUpSite(n, x.sites, 0)
			x.store(site)
			for _, link := range site.Links {
				x.linkers[host(link.To)] = append(x.linkers[host(link.To)], n)
			}
		}
		b.Logf("%d pages indexed in %v", pages, time.Since(start).Round(time.Second/10))
		indexes = append(indexes, x)
	}
	// The two sizes run back to back, so that they meet the same machine.
	measure := func(name string, once func(*testing.B, madeUpIndex)) {
		for _, x := range indexes {
			b.Run(fmt.Sprintf("%s/pages=%d", name, x.sites*pagesPerSite), func(b *testing.B) {
				for b.Loop() {
					once(b, x)
				}
			})
		}
	}

	for _, query := range []string{"slovo5000", "slovo100", "slovo0"} {
		measure("search-"+query, func(b *testing.B, x madeUpIndex) {
			found, err := x.Search(b.Context(), query, 0, 10)
			must(b, err)
			b.ReportMetric(float64(found.Total), "matches")
		})
	}
	measure("replace", func(_ *testing.B, x madeUpIndex) { x.change(x.anySite()) })
	measure("store", func(b *testing.B, x madeUpIndex) {
		n := x.anySite()
		untimed(b, x.purge, n)
		untimed(b, x.relink, n)
		x.add(n)
	})
	measure("purge", func(b *testing.B, x madeUpIndex) {
		n := x.anySite()
		x.purge(n)
		untimed(b, x.add, n)
		untimed(b, x.relink, n)
	})
	measure("scrub", func(b *testing.B, x madeUpIndex) {
		untimed(b, x.change, x.anySite())
		must(b, x.scrub(b.Context()))
	})

	var list []string
	for i := range 100_000 {
		list = append(list, fmt.Sprintf("site%d-never-crawled.test", i))
	}
	slices.Sort(list)
	for _, known := range [][]string{nil, list[1:]} {
		measure(fmt.Sprintf("list-with-%d-new", len(list)-len(known)), func(b *testing.B, x madeUpIndex) {
			untimed(b, func(int) { x.exclude(known...) }, 0)
			x.exclude(list...)
		})
	}
}
