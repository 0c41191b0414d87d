package main

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// BenchmarkCrawlBesideSearches times a first crawl while clients search without a pause.
func BenchmarkCrawlBesideSearches(b *testing.B) {
	const sites = 200
	var common []string
	for i := range 32 {
		common = append(common, fmt.Sprint("word", i))
	}
	web := emptyWeb(b)
	var seeds []string
	for i := range sites {
		seeds = append(seeds, fmt.Sprintf("site%d.test", i))
		web.Handle(seeds[i]+"/", pagesWith(common))
	}
	ordinary, costly := strings.Repeat("the ", 32), strings.Join(common, " ")
	for _, c := range []struct {
		name    string
		queries []string // one for each client
	}{
		{"alone", nil},
		{"two-clients", []string{ordinary, ordinary}},
		{"two-more-with-32-words", []string{ordinary, ordinary, costly, costly}},
	} {
		b.Run(c.name, func(b *testing.B) {
			var answers atomic.Int64
			for b.Loop() {
				p := start(b, web.Network(), append([]string{"-db", filepath.Join(b.TempDir(), "db")}, seeds...)...)
				ctx, stop := context.WithCancel(b.Context())
				var clients sync.WaitGroup
				for _, query := range c.queries {
					clients.Go(func() { answers.Add(keepAsking(ctx, p.url+"/api/search?q="+url.QueryEscape(query))) })
				}
				p.await(b, crawled)
				stop()
				clients.Wait()
				p.stop()
			}
			b.ReportMetric(float64(sites*b.N)/b.Elapsed().Seconds(), "sites/s")
			b.ReportMetric(float64(answers.Load())/b.Elapsed().Seconds(), "searches/s")
		})
	}
}

// pagesWith serves a site of 20 pages, each with the common words and a rare one.
func pagesWith(common []string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, ".") { // robots.txt or a sitemap
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, "<!doctype html><title>The rare%d</title><h1>%s</h1>", rand.Int(), strings.Join(common, " "))
		for i := range 19 {
			fmt.Fprintf(w, `<a href="/topic%d">Topic %[1]d</a>`, i)
		}
	})
}

// keepAsking returns how many answers it got before ctx ended.
func keepAsking(ctx context.Context, address string) (answers int64) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	for err == nil {
		var response *http.Response
		if response, err = http.DefaultClient.Do(request); err == nil {
			_, err = io.Copy(io.Discard, response.Body)
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				answers++
			}
		}
	}
	return answers
}
