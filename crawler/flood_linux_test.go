package crawler_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

const floodSites, ordinarySites = 1000, 20

// BenchmarkFlood crawls a thousand greedy sites at once, and twenty ordinary
// ones beside them, in a process of its own with the default settings.
func BenchmarkFlood(b *testing.B) {
	if locator := os.Getenv("FLOOD_WEB"); locator != "" {
		crawlFlood(b, locator)
		return
	}
	large := []byte(strings.Repeat("<p>Tea</p>", 190_000))
	for name, greedy := range map[string]http.HandlerFunc{
		"links": func(w http.ResponseWriter, r *http.Request) { // 5,000 links of 2 KB
			id := strings.Trim(r.URL.Path[max(len(r.URL.Path)-12, 0):], "/x")
			fmt.Fprintf(w, "<html><title>%s</title><base href=/%s/>", id, strings.Repeat("x", 1900))
			for i := range 5000 {
				fmt.Fprintf(w, "<a href=%s-%d>%[2]d</a>", id, i)
			}
		},
		"drip": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			_, _ = w.Write(large) // it fails when the crawler hangs up
			<-r.Context().Done()
		},
	} {
		b.Run(name, func(b *testing.B) {
			web := crawlertest.NewWeb()
			defer web.Close()
			web.Handle("*/*", greedy)
			for _, host := range numbered("ordinary%d.test", ordinarySites) {
				web.Handle(host+"/*", page(numbered("/%d", 100)...))
				web.Handle(host+"/0", html(string(large[:500_000])))
			}
			for b.Loop() {
				child := exec.Command(os.Args[0], "-test.run=^$", "-test.bench=Flood", "-test.benchtime=1x")
				child.Env = append(os.Environ(), "FLOOD_WEB="+web.Locator())
				if out, err := child.CombinedOutput(); err != nil {
					b.Fatalf("%v\n%s", err, out)
				}
				b.ReportMetric(float64(child.ProcessState.SysUsage().(*syscall.Rusage).Maxrss>>10), "peak-MiB")
			}
		})
	}
}

func crawlFlood(b *testing.B, locator string) {
	network, err := crawlertest.Attach(locator)
	if err != nil {
		b.Fatal(err)
	}
	seeds := slices.Concat(numbered("s%d.test", floodSites), numbered("ordinary%d.test", ordinarySites))
	cfg := crawler.Config{UserAgent: "MyBot", Network: network, Concurrency: len(seeds)}
	err = crawler.Run(b.Context(), cfg, crawler.Seeds(seeds...), crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
		if strings.HasPrefix(r.Site, "ordinary") && (len(r.Records) < 19 || !r.Replace) {
			b.Errorf("%s: %s, %d records: %v", r.Site, r.Outcome, len(r.Records), r.Err)
		}
		return nil
	}))
	if err != nil {
		b.Fatal(err)
	}
}
