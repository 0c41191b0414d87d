package crawler_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/verify"
)

var (
	page  = crawlertest.Page
	reply = crawlertest.Reply
	once  = crawlertest.Once

	hangUp = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	stall  = http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
)

func html(markup string, headers ...string) http.Handler { return reply(200, markup, headers...) }
func moved(to string) http.Handler                       { return reply(301, "", "Location: "+to) }
func found(to string) http.Handler                       { return reply(302, "", "Location: "+to) }
func rules(lines string) http.Handler {
	return reply(200, "User-agent: *\n"+lines, "Content-Type: text/plain")
}

func slow(d time.Duration, h http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(d)
		h.ServeHTTP(w, r)
	})
}

func numbered(format string, n int) (list []string) {
	for i := range n {
		list = append(list, fmt.Sprintf(format, i))
	}
	return list
}

func zipped(s string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	fmt.Fprint(z, s)
	z.Close()
	return b.String()
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("takes seconds")
	}
}

// routes are patterns of the fake web. One that starts with a slash is on a.test.
type routes map[string]http.Handler

// A world is a fake web on a fake clock, and a crawler's Config for it.
type world struct {
	*testing.T
	*crawlertest.Web
	cfg   crawler.Config
	start time.Time
}

// inWorld also checks the promises that hold whatever the test is about.
func inWorld(t *testing.T, r routes, test func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{T: t, Web: crawlertest.NewMemoryWeb(), start: time.Now()}
		defer w.Close()
		w.cfg = crawler.Config{Bot: verify.LohiSoftBot(), Network: w.Network()}
		for pattern, h := range r {
			if pattern[0] == '/' {
				pattern = "a.test" + pattern
			}
			w.Handle(pattern, h)
		}
		test(w)
		synctest.Wait()
		w.checkPace()
	})
}

func (w *world) checkPace() {
	last := map[string]crawlertest.Request{}
	for _, r := range w.Requests() {
		site := weburl.Site(r.Host)
		if before, ok := last[site]; ok && (before.End.IsZero() || r.Start.Sub(before.End) < time.Second) {
			w.Errorf("P3: %s came %v after the end of %s", r.URL, r.Start.Sub(before.End), before.URL)
		}
		if !slices.Contains(w.cfg.Bot.UserAgents, r.Header.Get("User-Agent")) || r.Header.Get("Cookie")+r.Header.Get("Authorization") != "" {
			w.Errorf("P5, P8: %s had the headers %v", r.URL, r.Header)
		}
		last[site] = r
	}
}

func (w *world) run(seeds ...string) (results []*crawler.Result) {
	w.Helper()
	err := crawler.Run(w.Context(), w.cfg, crawler.Seeds(seeds...), crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
		results = append(results, r)
		return nil
	}))
	if err != nil {
		w.Fatal(err)
	}
	return results
}

func short(url string) string {
	return strings.TrimPrefix(strings.TrimPrefix(url, "https://a.test"), "https://")
}

// asked lists the requests. A pause other than the plain second stands before
// the request that followed it. Nearly every small site ends with a try of
// /sitemap.xml, so that is left out; choice_test.go tests it.
func (w *world) asked() string {
	synctest.Wait() // for a handler whose request has just been given up
	var list []string
	requests := w.Requests()
	for i, r := range requests {
		if r.Path == "/sitemap.xml" {
			continue
		}
		if gap := r.Start.Sub(requests[max(i-1, 0)].End).Round(time.Second); i > 0 && gap > time.Second {
			list = append(list, gap.String())
		}
		list = append(list, strings.Replace(short(r.URL), "/robots.txt", "/R", 1))
	}
	return strings.Join(list, " ")
}

// summary gives what a sink would act on.
func summary(results ...*crawler.Result) string {
	var all []string
	for _, r := range results {
		s := string(r.Outcome)
		if r.Replace {
			s += " replace"
		}
		for _, record := range r.Records {
			s += " " + short(record.URL)
		}
		for _, u := range r.Gone {
			s += " gone:" + short(u)
		}
		for _, domain := range r.Purge {
			s += " purge:" + domain
		}
		if r.MovedTo != "" {
			s += " to:" + short(r.MovedTo)
		}
		if !r.NotBefore.IsZero() {
			s += " until:" + r.NotBefore.Sub(r.Started).Round(time.Second).String()
		}
		all = append(all, s)
	}
	return strings.Join(all, " | ")
}

func (w *world) want(what, got, want string) {
	w.Helper()
	if got != want {
		w.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

// A story is one crawl: what the web does, and what must come of it.
type story struct {
	name          string
	routes        routes
	seed          string // by default https://a.test/
	setUp         func(*world)
	asked, result string
}

func tell(t *testing.T, stories []story) {
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			inWorld(t, s.routes, func(w *world) {
				if s.setUp != nil {
					s.setUp(w)
				}
				results := w.run(cmp.Or(s.seed, "https://a.test/"))
				w.want("asked", w.asked(), s.asked)
				w.want("result", summary(results...), s.result)
			})
		})
	}
}
