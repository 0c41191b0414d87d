package crawlertest_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/politeness"
	"github.com/lohisoft/lohibot/verify"
)

func ExampleWeb() {
	web := crawlertest.NewWeb()
	defer web.Close()
	web.Handle("shop.test/*", crawlertest.Page("/busy", "/about"))
	web.Handle("shop.test/busy", crawlertest.Once(crawlertest.Reply(http.StatusServiceUnavailable, ""), crawlertest.Page()))

	cfg := crawler.Config{Bot: verify.LohiSoftBot(), Network: web.Network(), Limits: politeness.Limits{Delay: time.Millisecond}}
	if err := crawler.Run(context.Background(), cfg, crawler.Seeds("shop.test"), crawler.JSONLines(io.Discard)); err != nil {
		log.Print(err)
	}
	for _, r := range web.Requests() {
		fmt.Println(r.URL)
	}
	// Output:
	// https://shop.test/robots.txt
	// https://shop.test/
	// https://shop.test/about
	// https://shop.test/busy
	// https://shop.test/busy
	// https://shop.test/sitemap.xml
}
