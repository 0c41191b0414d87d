package main

import (
	"context"
	"database/sql"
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
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/solo"
	"github.com/lohisoft/lohibot/examples/internal/monitor"
	"github.com/lohisoft/lohibot/politeness"
)

// revisit is short, because the list looks for due sites four times a simulated second.
const revisit = 3 * time.Minute

// A world is a web and an index file in simulated time.
type world struct {
	*crawlertest.Web
	t        *testing.T
	db       string
	began    time.Time
	optOut   *politeness.OptOut
	discover []string
	log      output
}

func inWorld(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		test(t, &world{Web: emptyWeb(t), t: t, db: filepath.Join(t.TempDir(), "db"), began: time.Now()})
	})
}

func (w *world) open() *engine {
	e := &engine{monitor: monitor.New(), log: slog.New(slog.NewTextHandler(&w.log, nil)), cfg: solo.Config{
		Interval: revisit, Grace: time.Millisecond, Discover: w.discover,
		Crawler: crawler.Config{UserAgent: "TestBot/1.0 (+https://bot.test/)", Network: w.Network(), OptOut: w.optOut, Limits: politeness.Limits{Delay: time.Second}},
	}}
	var err error
	e.file, err = index.Open(w.t.Context(), w.db, e.log)
	must(w.t, err)
	e.index = e.file
	e.list, err = solo.Open(w.t.Context(), w.db)
	must(w.t, err)
	w.t.Cleanup(func() { must(w.t, errors.Join(e.list.Close(), e.file.Close())) })
	return e
}

// runFor is one life of the program.
func (w *world) runFor(d time.Duration, sites ...string) *engine {
	w.t.Helper()
	e := w.open()
	ctx, cancel := context.WithTimeout(w.t.Context(), d)
	defer cancel()
	if err := e.keepFresh(ctx, crawler.Seeds(sites...)); !errors.Is(err, context.DeadlineExceeded) {
		w.t.Fatal(err)
	}
	return e
}

// expectVisits checks in which minutes a site's robots.txt was asked for.
func (w *world) expectVisits(site string, want ...int) {
	w.t.Helper()
	var got []int
	for _, r := range w.Requests() {
		if r.Host == site && r.Path == "/robots.txt" {
			got = append(got, int(r.Start.Sub(w.began)/time.Minute))
		}
	}
	if !slices.Equal(got, want) {
		w.t.Errorf("%s was visited in the minutes %v, want %v", site, got, want)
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
		links = append(links, fmt.Sprint("/about", i))
	}
	w.Handle(host+"/*", crawlertest.Page(links...))
}

func movedTo(url string) http.Handler { return http.RedirectHandler(url, http.StatusMovedPermanently) }

func TestOnlyTheSitesOfThisStartAreVisited(t *testing.T) {
	skipIfShort(t)
	inWorld(t, func(_ *testing.T, w *world) {
		w.Handle("*/", crawlertest.Page())
		w.Handle("old.test/", movedTo("https://new.test/"))
		w.runFor(time.Minute, "a.test", "b.test", "old.test")
		w.runFor(3*time.Minute, "www.a.test", "a.test")
		w.runFor(time.Minute, "b.test", "old.test")
		w.expectVisits("a.test", 0, 3)
		w.expectVisits("b.test", 0, 4)
		w.expectVisits("new.test", 0, 4)
	})
}

func TestASiteAddedBesideTheCrawlIsVisitedAndOneThatIsNotIsExplained(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Handle("*/", crawlertest.Page())
		other := w.open().list
		add := func(site string) {
			if _, err := other.Add(t.Context(), crawler.Seeds(site)); err != nil {
				t.Error(err)
			}
		}
		add("before.test")
		time.AfterFunc(time.Minute, func() { add("beside.test") })
		w.runFor(90*time.Second, "a.test")
		w.expectVisits("beside.test", 1)
		w.expectVisits("before.test")
		if said := w.log.String(); !strings.Contains(said, "before.test was listed before this start") {
			t.Errorf("it logged\n%s", said)
		}
	})
}

func TestTheTargetOfASeedThatIsBackLeavesTheResults(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Handle("new.test/", crawlertest.Page())
		w.Handle("old.test/", movedTo("https://new.test/"))
		for _, want := range []int{1, 0} {
			pages, err := w.runFor(2*time.Minute, "old.test").index.Pages(t.Context(), "new.test")
			if len(pages) != want || err != nil {
				t.Errorf("new.test has %d pages, want %d: %v", len(pages), want, err)
			}
			w.Handle("old.test/", crawlertest.Page())
		}
	})
}

func TestAMoveBringsNoSecondBudget(t *testing.T) {
	inWorld(t, func(_ *testing.T, w *world) {
		w.serveLarge("a.test")
		w.Handle("*/", movedTo("https://a.test/"))
		w.runFor(7500*time.Millisecond, "a.test") // stopped in the middle
		w.expectSpent("a.test", 7)
		w.runFor(time.Minute, "old.test")
		w.expectSpent("a.test", 20)
		w.runFor(time.Minute, "older.test")
		w.expectVisits("a.test", 0, 0)
	})
}

func TestSeedsAreCrawledAsTheyCome(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Handle("*/", crawlertest.Page())
		ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
		defer cancel()
		err := w.open().keepFresh(ctx, func(yield func(crawler.Seed, error) bool) {
			yield(crawler.Seed{URL: "a.test"}, nil)
			time.Sleep(time.Minute)
			yield(crawler.Seed{URL: "b.test"}, nil)
			<-ctx.Done()
		})
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
		w.expectVisits("a.test", 0)
		w.expectVisits("b.test", 1)
	})
}

func TestTheCrawlIsNotCalledFinishedWhileSeedsAreToCome(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Handle("*/", crawlertest.Page())
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		err := w.open().keepFresh(ctx, func(yield func(crawler.Seed, error) bool) {
			for _, site := range []string{"a.test", "b.test"} {
				time.Sleep(10 * time.Second) // as a slow pipe or a busy machine may
				yield(crawler.Seed{URL: site}, nil)
			}
		})
		if said := w.log.String(); !errors.Is(err, context.DeadlineExceeded) || strings.Count(said, crawled) != 1 || !strings.Contains(said, "sites=2") {
			t.Errorf("got %v after\n%s", err, said)
		}
	})
}

func TestDiscoveredSitesRankBelowTrustedOnes(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		page := func(links string) http.Handler {
			return crawlertest.Reply(http.StatusOK, "<title>Green tea</title>"+links)
		}
		w.Handle("*/", page(""))
		w.Handle("a.test/", crawlertest.Reply(http.StatusOK, `<title>Links</title><a href="https://found.test/">a shop</a><a href="https://found.example/">one more</a>`))
		w.discover = []string{"test"}
		w.runFor(time.Minute, "a.test")
		w.discover = nil
		e := w.runFor(3*time.Minute, "a.test", "seed.test")
		w.expectVisits("found.test", 0)
		w.expectVisits("found.example")
		found, err := e.index.Find(t.Context(), index.Query{Text: "tea", Limit: 10})
		if err != nil || len(found.Hits) != 2 || found.Hits[0].URL != "https://seed.test/" {
			t.Errorf("got %+v, %v", found, err)
		}
	})
}

// releasedIndex makes the file at path an index of version 1, and runs more in it.
func releasedIndex(t *testing.T, path, more string) {
	t.Helper()
	script, err := os.ReadFile("../../crawler/index/testdata/version1.sql")
	must(t, err)
	db, err := sql.Open("sqlite", path+"?_synchronous=off")
	must(t, err)
	_, err = db.Exec(string(script) + more)
	must(t, errors.Join(err, db.Close()))
}

func TestAReleasedIndexKeepsItsBudgetsAndWaits(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		releasedIndex(t, w.db, fmt.Sprintf(`INSERT INTO visits VALUES
			('done.test', %[1]d, 5, 1, 1, 0, 0, ''), ('half.test', %[1]d, 12, 1, 0, 0, 0, ''),
			('waiting.test', %[1]d, 1, 1, 0, %[2]d, 0, ''), ('tried.test', %[1]d, 0, 10, 0, 0, 0, '')`,
			w.began.Add(-time.Minute).UnixMicro(), w.began.Add(time.Minute).UnixMicro()))
		w.serveLarge("half.test")
		w.Handle("*/", crawlertest.Page())
		w.open() // a start that only serves
		w.runFor(150*time.Second, "done.test", "half.test", "waiting.test", "tried.test")
		w.expectVisits("done.test", 2)
		w.expectVisits("tried.test", 2)
		w.expectVisits("waiting.test", 1)
		w.expectSpent("half.test", 8)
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
			w.expectVisits("a.test")
			writeFile(t, list+".new", "b.test") // so that the list is never seen empty
			must(t, os.Rename(list+".new", list))
		})
		w.runFor(20*time.Second, "b.test", "a.test")
		w.expectSpent("a.test", 2)
		w.expectVisits("b.test")
	})
}

func TestAFailingIndexEndsTheCrawlAndLosesNothing(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		w.Handle("a.test/", crawlertest.Page())
		e := w.open()
		must(t, e.file.Close())
		if err := e.keepFresh(t.Context(), crawler.Seeds("a.test")); err == nil || !strings.Contains(err.Error(), "closed") {
			t.Errorf("got %v", err)
		}
		if pages, err := w.runFor(5*time.Second, "a.test").index.Pages(t.Context(), "a.test"); len(pages) != 1 {
			t.Errorf("the next start has %v, %v", pages, err)
		}
		w.expectSpent("a.test", 2)
	})
}

func TestAStartWithoutTheFileAndAnEditOfItEndNoOptOut(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	web, dir := emptyWeb(t), t.TempDir()
	web.Handle("*/", crawlertest.Reply(http.StatusOK, "<title>page</title>"))
	first := start(t, web.Network(), "-db", dir+"/db", "a.test", "b.test", "c.test")
	first.await(t, crawled)
	first.stop()

	writeFile(t, dir+"/list", "b.test\n")
	serving := start(t, web.Network(), "-db", dir+"/db", "-exclude", dir+"/list")
	list, err := solo.Open(t.Context(), dir+"/db")
	must(t, err)
	defer list.Close()
	must(t, list.OptOut(t.Context(), "a.test"))
	eventually(t, "both to leave the results and the list", func() bool {
		return len(serving.find("page")) == 1 && remembered(t, dir+"/db") == "c.test"
	})
	serving.stop()

	without := start(t, web.Network(), "-db", dir+"/db", "a.test", "b.test", "c.test")
	without.await(t, crawled)
	without.stop()
	writeFile(t, dir+"/list", "")
	start(t, web.Network(), "-db", dir+"/db", "-exclude", dir+"/list").await(t, `"opted in" domain=b.test`)
	if out, err := list.Exclusions(t.Context()); err != nil || len(out) != 1 || out[0].Domain != "a.test" {
		t.Errorf("the opt-outs are %v, %v", out, err)
	}
}
