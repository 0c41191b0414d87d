package web_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/index/web"
	"github.com/lohisoft/lohibot/crawler/list"
	"github.com/lohisoft/lohibot/crawler/solo"
)

// A search engine in one file: a crawl that comes back every week, the index
// that it fills, and the pages under /find/ of your own server.
func Example() {
	const userAgent = "MyBot/1.0 (+https://example.com/bot)"
	mux := http.NewServeMux()
	ctx, file, network, cleanUp := demo(mux) // in real use, serve mux, name a file and leave Network out
	defer cleanUp()

	x, err := index.Open(ctx, file, nil)
	check(err)
	defer x.Close()
	sites, err := solo.Open(ctx, file)
	check(err)
	defer sites.Close()
	_, err = sites.Add(ctx, crawler.Seeds("bakery.test"))
	check(err)

	pages, err := web.New(web.Config{Index: x, List: sites.List, Name: "Our town", UserAgent: userAgent})
	check(err)
	mux.Handle("/find/", http.StripPrefix("/find", pages))

	// This crawls until ctx ends. Meanwhile, the demo's visitor asks for /find/api/search?q=bread.
	check(sites.Work(ctx, list.Config{Crawler: crawler.Config{UserAgent: userAgent, Network: network}}, x))
	// Output:
	// {"results":[{"url":"https://bakery.test/","title":"Fresh bread","description":"Baked daily."}]}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// demo makes up a web of one site, and a visitor who searches until it is found. Then ctx ends.
func demo(mux *http.ServeMux) (ctx context.Context, file string, _ crawler.Network, cleanUp func()) {
	fake := crawlertest.NewWeb()
	fake.Handle("bakery.test/", crawlertest.Reply(http.StatusOK, `<title>Fresh bread</title><meta name="description" content="Baked daily.">`))
	dir, err := os.MkdirTemp("", "search")
	check(err)
	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	go func() {
		defer stop()
		for ; ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
			answer := httptest.NewRecorder()
			mux.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/find/api/search?q=bread", nil))
			if strings.Contains(answer.Body.String(), "bakery.test") {
				fmt.Print(answer.Body)
				return
			}
		}
	}()
	return ctx, filepath.Join(dir, "search.db"), fake.Network(), func() {
		fake.Close()
		os.RemoveAll(dir)
	}
}
