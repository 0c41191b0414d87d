package crawler_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/politeness"
)

// A crawler for job offers wants the careers page, wherever a site puts it, and
// has no use for the blog.
func ExampleCandidate() {
	web := crawlertest.NewWeb()
	defer web.Close()
	web.Handle("firm.test/*", crawlertest.Page())
	web.Handle("firm.test/", crawlertest.Reply(http.StatusOK, `
		<nav><a href="/blog/">Blog</a> <a href="/pumps">Pumps</a> <a href="/valves">Valves</a></nav>
		<footer><a href="/join">Careers</a></footer>`))

	cfg := crawler.Config{
		UserAgent: "JobBot/1.0 (+https://jobs.example/bot)",
		Budget:    3,
		Rank: func(c crawler.Candidate) (rank int, keep bool) {
			if strings.EqualFold(c.Text, "careers") {
				return c.Rank + 1000, true
			}
			return c.Rank, !strings.Contains(c.URL, "/blog/")
		},
		Network: web.Network(),
		Limits:  politeness.Limits{Delay: time.Millisecond},
	}
	sink := crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
		for _, record := range r.Records {
			fmt.Println(record.URL)
		}
		return nil
	})
	if err := crawler.Run(context.Background(), cfg, crawler.Seeds("firm.test"), sink); err != nil {
		log.Print(err)
	}
	// Output:
	// https://firm.test/
	// https://firm.test/join
	// https://firm.test/pumps
}
