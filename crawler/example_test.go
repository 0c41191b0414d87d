package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/politeness"
)

// demoConfig leads to a fake web with one small site. For the real web, leave
// out Network and Limits.
func demoConfig() (cfg crawler.Config, stop func()) {
	web := crawlertest.NewWeb()
	web.Handle("cafe.test/robots.txt", crawlertest.Reply(http.StatusOK, "User-agent: *\nDisallow: /staff"))
	web.Handle("cafe.test/", crawlertest.Reply(http.StatusOK, `<title>Café</title><a href="/menu">What we serve</a><a href="/staff">Rota</a>`))
	web.Handle("cafe.test/menu", crawlertest.Reply(http.StatusOK, `<title>Menu</title><h1>Coffee</h1><p>Never stored.</p>`))
	return crawler.Config{
		UserAgent: "MyBot/1.0 (+https://example.com/bot)",
		Network:   web.Network(),
		Limits:    politeness.Limits{Delay: time.Millisecond},
	}, web.Close
}

func Example() {
	cfg, stop := demoConfig()
	defer stop()

	err := crawler.Run(context.Background(), cfg, crawler.Seeds("cafe.test"), crawler.JSONLines(os.Stdout))
	if err != nil {
		log.Print(err)
	}
	// Output:
	// {"url":"https://cafe.test/","title":"Café","description":"","headings":[],"anchors":[]}
	// {"url":"https://cafe.test/menu","title":"Menu","description":"","headings":[{"level":1,"text":"Coffee"}],"anchors":["What we serve"]}
}

func ExampleEachRecord() {
	cfg, stop := demoConfig()
	defer stop()

	titles := crawler.EachRecord(func(_ context.Context, r crawler.Record) error {
		fmt.Println(r.Title)
		return nil
	})
	if err := crawler.Run(context.Background(), cfg, crawler.Seeds("cafe.test"), titles); err != nil {
		log.Print(err)
	}
	// Output:
	// Café
	// Menu
}

func ExampleCrawler_Visit() {
	cfg, stop := demoConfig()
	defer stop()

	c, err := crawler.New(cfg)
	if err != nil {
		log.Print(err)
		return
	}
	result, err := c.Visit(context.Background(), crawler.Seed{URL: "cafe.test"})
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(result.Outcome, len(result.Records), "replace:", result.Replace)
	fmt.Println(result.Skips)
	// Output:
	// completed 2 replace: true
	// [{https://cafe.test/staff robots}]
}

func ExampleReadSeeds() {
	list := strings.NewReader("rank,domain\n1,Example.com\n2,not a site\n3,https://www.example.org/news\n")
	for seed, err := range crawler.ReadSeeds(list) {
		if bad, ok := errors.AsType[*crawler.SeedError](err); ok {
			fmt.Println("bad line", bad.Line)
			continue
		}
		site, _ := seed.Site()
		fmt.Println(site)
	}
	// Output:
	// example.com
	// bad line 3
	// example.org
}
