package solo_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/solo"
)

// A lasting crawl. Started again on the same file, it visits only what is due.
func Example() {
	network, file, cleanUp := fakeWeb() // in real use, leave Network out and name a file
	defer cleanUp()
	ctx, stop := context.WithCancel(context.Background()) // or signal.NotifyContext
	defer stop()

	list, err := solo.Open(ctx, file)
	if err != nil {
		panic(err)
	}
	defer list.Close()
	if _, err := list.Add(ctx, crawler.Seeds("bakery.test")); err != nil {
		panic(err)
	}
	err = list.Work(ctx, solo.Config{
		Crawler:  crawler.Config{UserAgent: "MyBot/1.0 (+https://example.com/bot)", Network: network},
		Discover: []string{"test"},
	}, crawler.EachRecord(func(_ context.Context, page crawler.Record) error {
		fmt.Println(page.URL)
		if page.URL == "https://mill.test/" {
			stop()
		}
		return nil
	}))
	fmt.Println(err)
	// Output:
	// https://bakery.test/
	// https://mill.test/
	// <nil>
}

func fakeWeb() (_ crawler.Network, file string, cleanUp func()) {
	web := crawlertest.NewWeb()
	web.Handle("bakery.test/", crawlertest.Page("https://mill.test/"))
	web.Handle("mill.test/", crawlertest.Page())
	dir, err := os.MkdirTemp("", "solo")
	if err != nil {
		log.Fatal(err)
	}
	return web.Network(), filepath.Join(dir, "list.db"), func() {
		web.Close()
		os.RemoveAll(dir)
	}
}
