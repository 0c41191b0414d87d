package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/examples/search/internal/index"
	"github.com/lohisoft/lohibot/politeness"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

// A world is a web and an index file in simulated time.
type world struct {
	*crawlertest.Web
	t      *testing.T
	db     string
	began  time.Time
	optOut *politeness.OptOut
}

func inWorld(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		test(t, &world{Web: emptyWeb(t), t: t, db: filepath.Join(t.TempDir(), "db"), began: time.Now()})
	})
}

func (w *world) open() *crawl {
	x, err := index.Open(w.t.Context(), w.db, slog.New(slog.DiscardHandler))
	must(w.t, err)
	return &crawl{index: x, log: slog.New(slog.DiscardHandler), cfg: crawler.Config{
		UserAgent: "TestBot/1.0 (+https://bot.test/)", Network: w.Network(), OptOut: w.optOut, Limits: politeness.Limits{Delay: time.Second},
	}}
}

// runFor is one life of the program.
func (w *world) runFor(d time.Duration, sites ...string) {
	w.t.Helper()
	c := w.open()
	defer c.index.Close()
	ctx, cancel := context.WithTimeout(w.t.Context(), d)
	defer cancel()
	if err := c.keepFresh(ctx, sites, "", week); !errors.Is(err, context.DeadlineExceeded) {
		w.t.Fatal(err)
	}
}

// expectAsked checks when a URL was asked for, to the hour.
func (w *world) expectAsked(url string, want ...time.Duration) {
	w.t.Helper()
	var got []time.Duration
	for _, r := range w.Requests() {
		if r.URL == url {
			got = append(got, r.Start.Sub(w.began).Truncate(time.Hour))
		}
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("%s was asked for at %v, want %v", url, got, want)
	}
}

func (w *world) expectSpent(host string, want int) {
	w.t.Helper()
	spent := slices.DeleteFunc(w.Requests(), func(r crawlertest.Request) bool { return r.Host != host || r.Path == "/robots.txt" })
	if len(spent) != want {
		w.t.Errorf("%s got %d requests, want %d", host, len(spent), want)
	}
}

// serveLarge makes a site with more pages than the budget.
func (w *world) serveLarge(host string) {
	var links []string
	for i := range 30 {
		links = append(links, fmt.Sprint("/", i))
	}
	w.Handle(host+"/*", crawlertest.Page(links...))
}

func comeBackIn(d time.Duration) http.Handler {
	return crawlertest.Reply(http.StatusTooManyRequests, "", fmt.Sprint("Retry-After: ", int(d.Seconds())))
}

func TestRevisitsWaitForTheInterval(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		w.Handle("a.test/", crawlertest.Page())
		w.runFor(day, "a.test")
		w.runFor(day, "www.a.test", "a.test")
		w.runFor(2*week, "a.test")
		w.expectAsked("https://a.test/robots.txt", 0, week, 2*week)
		w.expectSpent("www.a.test", 0)
	})
}

func TestNotBeforeOutlastsRestartsAndTheInterval(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		w.Handle("a.test/", crawlertest.Once(comeBackIn(10*day), crawlertest.Page()))
		w.Handle("b.test/robots.txt", http.RedirectHandler("https://a.test/robots.txt", http.StatusFound))
		w.runFor(8*day, "a.test")
		w.runFor(time.Hour, "b.test")
		w.runFor(3*day, "a.test")
		w.expectAsked("https://a.test/robots.txt", 0, 10*day)
	})
}

func TestASitePutOffKeepsOneBudget(t *testing.T) {
	for _, seed := range []string{"a.test", "old.test"} {
		inWorld(t, func(_ *testing.T, w *world) {
			w.Handle("old.test/", http.RedirectHandler("https://a.test/", http.StatusMovedPermanently))
			w.serveLarge("a.test")
			w.Handle("a.test/5", crawlertest.Once(comeBackIn(2*time.Hour), crawlertest.Page()))
			w.runFor(time.Hour, seed)
			w.runFor(week, seed)
			w.expectAsked("https://a.test/", 0, 2*time.Hour)
			w.expectSpent("a.test", 20)
			w.runFor(day, seed)
			w.expectAsked("https://a.test/", 0, 2*time.Hour, week+2*time.Hour)
			w.expectSpent("a.test", 40)
		})
	}
}

func TestAMoveBringsNoSecondBudget(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		w.serveLarge("a.test")
		w.Handle("*/", http.RedirectHandler("https://a.test/", http.StatusMovedPermanently))
		w.runFor(7500*time.Millisecond, "a.test") // stopped in the middle
		w.expectSpent("a.test", 7)
		w.runFor(day, "old.test")
		w.expectSpent("a.test", 20)
		w.runFor(day, "older.test")
		w.expectAsked("https://a.test/robots.txt", 0, 0)
	})
}

func TestASiteThatStaysDownIsLeftAlone(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Handle("a.test/robots.txt", crawlertest.Reply(http.StatusServiceUnavailable, ""))
		for _, want := range []int{10, 20} {
			if w.runFor(week, "a.test"); len(w.Requests()) != want {
				t.Errorf("%d requests, want %d", len(w.Requests()), want)
			}
		}
	})
}

func TestTheCrawlWaitsForAnUnreadableList(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Handle("*/", crawlertest.Page())
		list := filepath.Join(t.TempDir(), "list")
		writeFile(t, list, "")
		var err error
		w.optOut, err = politeness.OpenOptOut(list)
		must(t, err)
		must(t, os.Remove(list))
		time.Sleep(time.Second)

		time.AfterFunc(10*time.Second, func() {
			w.expectAsked("https://a.test/robots.txt")
			writeFile(t, list+".new", "b.test") // so that the list is never seen empty
			must(t, os.Rename(list+".new", list))
		})
		w.runFor(20*time.Second, "b.test", "a.test")
		w.expectSpent("a.test", 1)
		w.expectAsked("https://b.test/robots.txt")
	})
}

func TestAFailingIndexEndsTheCrawl(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		c := w.open()
		w.Handle("a.test/*", http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			c.index.Close()
			crawlertest.Page("/more").ServeHTTP(rw, r)
		}))
		if err := c.keepFresh(t.Context(), []string{"a.test"}, "", week); err == nil || !strings.Contains(err.Error(), "closed") {
			t.Errorf("got %v", err)
		}
		w.expectSpent("a.test", 1)
	})
}
