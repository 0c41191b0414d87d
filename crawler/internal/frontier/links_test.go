package frontier

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/quota"
	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const home = weburl.URL(origin + "/")

func newFrontier(memory int) *Frontier {
	f := New(Options{Site: "a.test", Memory: quota.NewPool(memory).Open(memory), Skip: func(weburl.URL, fate.Fate) {}})
	f.Start(home)
	return f
}

func pageWith(u weburl.URL, links []extract.Link) *content.Page {
	return &content.Page{URL: u, Page: &extract.Page{Links: links}}
}

var pieces = strings.Fields("/ /a /B /de /en /it /tag /2024 /05 /page /2 /index.html /print .html ?lang=fr ?sort=1 ?id=3 &page=2 %C4%8D")

// randomVisit visits a made-up site that has every kind of link and of answer.
func randomVisit(seed uint64) (asked []weburl.URL) {
	rnd, f := rand.New(rand.NewPCG(seed, 0)), newFrontier(1<<20)
	pick := func(from ...string) string { return from[rnd.IntN(len(from))] }
	randomURL := func() weburl.URL {
		u, _ := home.Follow(pick("https://a.test/x", "https://a.test/en", "http://www.a.test/", "https://de.a.test/") + pick(pieces...) + pick(pieces...))
		return u
	}
	for left := 40; left > 0; left-- {
		c, ok := f.Next(left)
		if !ok {
			break
		}
		asked = append(asked, c.URL)
		at, what := c.URL, []fate.Fate{fate.Stored, fate.Stored, fate.Duplicate, fate.Missing}[rnd.IntN(4)]
		if to := weburl.URL(pick(string(randomURL()), string(at)+"/")); rnd.IntN(5) == 0 {
			f.NoteRedirect(at, to, true)
			if f.Take(to) {
				at, asked = to, append(asked, to)
			}
		}
		p := pageWith(at, make([]extract.Link, rnd.IntN(12)))
		p.Lang, p.NearEmpty = pick("", "en", "de"), rnd.IntN(2) == 0
		for i := range p.Links {
			p.Links[i] = extract.Link{
				URL: string(randomURL()), Text: pick("", "Deutsch", "2"), Lang: pick("", "", "", "de", "x-default"),
				Place: extract.Place(rnd.IntN(5)), Level: uint8(rnd.IntN(6)),
			}
		}
		if !c.Sitemap && what != fate.Missing {
			f.AddPage(p, left == 40)
		}
		f.NoteFate(c, at, what)
	}
	return asked
}

func TestTheSameSiteGivesTheSameOrderWithoutRepeats(t *testing.T) {
	for seed := range uint64(100) {
		asked := randomVisit(seed)
		if again := randomVisit(seed); !slices.Equal(asked, again) {
			t.Fatalf("seed %d gives\n%s\nand then\n%s", seed, asked, again)
		}
		if distinct := slices.Compact(slices.Sorted(slices.Values(asked))); len(distinct) != len(asked) {
			t.Fatalf("seed %d repeats a URL: %s", seed, asked)
		}
	}
}

func manyLinks(n int, format string) (links []extract.Link) {
	for i := range n {
		links = append(links, extract.Link{URL: origin + fmt.Sprintf(format, i), Text: "A story"})
	}
	return links
}

func TestAMenuAfterThousandsOfLinksIsKept(t *testing.T) {
	f := newFrontier(quota.Allowance)
	f.Take(home)
	f.AddPage(pageWith(home, append(manyLinks(4000, "/p/%d"), extract.Link{URL: origin + "/menu", Place: extract.InMenu})), true)
	if c, _ := f.Next(20); c.URL != origin+"/menu" {
		t.Errorf("the first choice is %s", c.URL)
	}
}

func TestMemoryStaysWithinTheAccount(t *testing.T) {
	const limit = 1 << 20
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	long := strings.Repeat("x", 1900)
	for _, format := range []string{"/%d", "/A%d" + long, "/index.php?lang=de&%d" + long, "/%d.jpg", "/de/%q/1.0/"} {
		before, f := heap(), newFrontier(limit)
		f.AddPage(pageWith(home, manyLinks(8000, format)), true)
		if held := heap() - before; held > limit {
			t.Errorf("%.30s: %d bytes are held, and %d allowed", format, held, limit)
		}
		runtime.KeepAlive(f)
	}
}

// BenchmarkVisit is 20 pages, half of whose links are new. The time for a link must not grow with their number.
func BenchmarkVisit(b *testing.B) {
	for _, n := range []int{50, 500, 5000} {
		var pages [20][]extract.Link
		for i := range pages {
			pages[i] = append(manyLinks(n/2, "/section/a-story-%d"), manyLinks(n/2, fmt.Sprintf("/part%d/item-%%d.html", i))...)
		}
		b.Run(fmt.Sprint(n, "links"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				f := newFrontier(1 << 30)
				for i, links := range pages {
					c, _ := f.Next(1)
					f.AddPage(pageWith(c.URL, links), i == 0)
					f.NoteFate(c, c.URL, fate.Stored)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n*len(pages)), "ns/link")
		})
	}
}
