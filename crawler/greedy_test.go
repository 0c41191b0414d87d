//go:build unix

package crawler_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/politeness"
)

// greedyPage fills every limit of a page with the widest characters.
func greedyPage(w http.ResponseWriter, r *http.Request) {
	wide, padding := strings.Repeat("𝄞", 300), strings.Repeat("x", 1900)
	fmt.Fprint(w, "<html><title>", wide, "</title>", r.Host)
	for i := range 200 {
		fmt.Fprintf(w, "<h2>%s</h2><a href=//h%d.a.test/>%d%.200[1]s</a><a href=//b.test/%[4]s>%[3]d%[5]s%.200[1]s</a>", wide, i%5, i, padding, r.URL.Path)
	}
	for i := range 4500 {
		fmt.Fprintf(w, "<a href=%.20s%d#%.200s>%d</a>", r.URL.Path, i, padding, i)
	}
}

func greedySite(robots string, pages http.Handler) (crawler.Config, func()) {
	web := crawlertest.NewWeb()
	web.Handle("*/robots.txt", rules(robots))
	web.Handle("*/*", pages)
	return crawler.Config{UserAgent: "MyBot", Network: web.Network(), Limits: politeness.Limits{Delay: time.Millisecond}}, web.Close
}

func liveHeap() float64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc) / (1 << 20)
}

// TestGreedySiteStaysWithinItsMemory holds docs/limits.md to its word.
func TestGreedySiteStaysWithinItsMemory(t *testing.T) {
	skipIfShort(t)
	cfg, stop := greedySite(strings.Repeat("allow:\xff\n", 64_000), http.HandlerFunc(greedyPage))
	defer stop()
	before, most := liveHeap(), 0.0
	cfg.Observe = func(_ context.Context, e crawler.Event) {
		if e.Kind == crawler.Requested {
			most = max(most, liveHeap()-before)
		}
	}
	pages := 0
	err := crawler.Run(t.Context(), cfg, crawler.Seeds("h0.a.test"), crawler.EachRecord(func(context.Context, crawler.Record) error {
		pages++
		return nil
	}))
	t.Logf("%.1f MiB", most)
	if err != nil || pages != 20 || most > 64 {
		t.Errorf("%d pages in %.1f MiB, %v", pages, most, err)
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for this process
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkCostlySite has 500 KiB of rules that nearly match each of a thousand
// long links, all of which the last rule forbids.
func BenchmarkCostlySite(b *testing.B) {
	links := numbered("/"+strings.Repeat("a", 1900)+"%d", 1000)
	cfg, stop := greedySite(strings.Repeat("Allow: /*aaaaaaaaaaaaaaab\n", 19_000)+"Disallow: /a", page(links...))
	defer stop()
	cfg.SiteTimeout = 10 * time.Second
	start, cpu := time.Now(), cpuTime()
	for b.Loop() {
		if err := crawler.Run(b.Context(), cfg, crawler.Seeds("a.test"), crawler.JSONLines(io.Discard)); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(cpuTime()-cpu)/float64(time.Since(start)), "cores")
}
