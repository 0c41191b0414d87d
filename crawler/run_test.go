package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/verify"
)

// These tests run in bubbles, which fail if a goroutine outlives the test.

// endlessSeeds counts in pulled how many were taken.
func endlessSeeds(pulled *int) iter.Seq2[crawler.Seed, error] {
	return func(yield func(crawler.Seed, error) bool) {
		for *pulled++; yield(crawler.Seed{URL: fmt.Sprintf("s%d.test", *pulled)}, nil); {
			*pulled++
		}
	}
}

func TestSlowSinkSlowsTheCrawlAndItsErrorStopsIt(t *testing.T) {
	inWorld(t, routes{"*/*": page()}, func(w *world) {
		w.cfg.Concurrency = 3
		full := errors.New("disk full")
		var pulled, puts int
		err := crawler.Run(w.Context(), w.cfg, endlessSeeds(&pulled), crawler.SinkFunc(func(context.Context, *crawler.Result) error {
			time.Sleep(time.Hour)
			if puts++; puts == 2 {
				return full
			}
			return nil
		}))
		if !errors.Is(err, full) || pulled != 4 || puts != 2 || time.Since(w.start) < 2*time.Hour {
			w.Errorf("Run returned %v after %d seeds, %d puts and %v", err, pulled, puts, time.Since(w.start))
		}
	})
}

func TestCancelStopsRequestsAndDeliversWhatWasGathered(t *testing.T) {
	inWorld(t, routes{"*/*": page("/a", "/b"), "s1.test/a": stall}, func(w *world) {
		w.cfg.Concurrency = 2
		ctx, cancel := context.WithTimeout(w.Context(), 2500*time.Millisecond)
		defer cancel()
		var got []string
		err := crawler.Run(ctx, w.cfg, endlessSeeds(new(int)), crawler.SinkFunc(func(ctx context.Context, r *crawler.Result) error {
			deadline, _ := ctx.Deadline()
			got = append(got, fmt.Sprint(r.Site, " ", r.Outcome, " ", len(r.Records), r.Replace, ctx.Err(), time.Until(deadline)))
			return nil
		}))
		slices.Sort(got)
		w.want("results", strings.Join(got, ", "), "s1.test canceled 1 false <nil> 10s, s2.test canceled 2 false <nil> 10s")
		w.want("error, time, requests", fmt.Sprint(err, time.Since(w.start), len(w.Requests())), "context deadline exceeded 2.5s 6")
	})
}

func TestPutUnderWayGetsItsGraceAfterACancel(t *testing.T) {
	inWorld(t, routes{"/": page()}, func(w *world) {
		ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
		defer cancel()
		err := crawler.Run(ctx, w.cfg, crawler.Seeds("a.test"), crawler.SinkFunc(func(ctx context.Context, _ *crawler.Result) error {
			<-ctx.Done()
			return ctx.Err()
		}))
		w.want("error and time", fmt.Sprint(err, time.Since(w.start)), "crawler: storing a.test: context canceled 1m10s")
	})
}

func TestPanicCostsOneSite(t *testing.T) {
	inWorld(t, routes{"*/*": page("/a")}, func(w *world) {
		w.cfg.Concurrency, w.cfg.Limits.AddressConcurrency = 1, 1
		w.SetHost("*", at("127.0.0.9")) // the second site hangs if the first keeps its turn
		w.cfg.Guard = func(_ context.Context, r crawler.Request) error {
			if r.URL == "https://a.test/a" {
				panic("oops")
			}
			return nil
		}
		results := w.run("a.test", "b.test")
		w.want("results", summary(results...), "panicked / | completed replace b.test/ b.test/a")
		if !strings.Contains(results[0].Err.Error(), "oops") {
			w.Error(results[0].Err)
		}
	})
}

func TestSeedsThatAreDropped(t *testing.T) {
	inWorld(t, routes{"*/*": page(), "b.test/": moved("//c.test/")}, func(w *world) {
		var dropped []string
		w.cfg.Concurrency = 1
		w.cfg.Admit = func(_ context.Context, site string) bool { return site != "c.test" }
		w.cfg.Observe = func(_ context.Context, e crawler.Event) {
			if e.Kind == crawler.SeedDropped {
				dropped = append(dropped, fmt.Sprint(e.URL, " ", e.Reason, " ", e.Err))
			}
		}
		list := io.MultiReader(strings.NewReader("a.test\nWWW.A.TEST.\nftp://x.test\nb.test\n"), iotest.ErrReader(io.ErrClosedPipe))
		var results []*crawler.Result
		err := crawler.Run(w.Context(), w.cfg, crawler.ReadSeeds(list), crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
			results = append(results, r)
			return nil
		}))
		if !errors.Is(err, io.ErrClosedPipe) {
			w.Errorf("Run returned %v", err)
		}
		w.want("results", summary(results...), "completed replace / | moved replace gone:b.test/ to:c.test/")
		w.want("dropped", strings.Join(dropped, "\n"), `WWW.A.TEST. duplicate <nil>
ftp://x.test bad-seed line 3: bad seed "ftp://x.test": the scheme "ftp" is not http or https
https://c.test/ not-admitted <nil>`)
	})
}

func FuzzReadSeeds(f *testing.F) {
	f.Add("\ufeffrank;domain\r\n1;\"Müller.de\"\n# x\nhttp://u@[::1]:8/a,b\n*.a.test")
	f.Fuzz(func(t *testing.T, list string) {
		for seed, err := range crawler.ReadSeeds(strings.NewReader(list)) {
			if bad, ok := errors.AsType[*crawler.SeedError](err); ok {
				if bad.Line < 1 || strings.ContainsAny(bad.Error(), "\x1b\r\n") {
					t.Errorf("%q has no line, or is unfit for a terminal", bad)
				}
				continue
			}
			site, err := seed.Site()
			if again, _ := (crawler.Seed{URL: "http://" + site}).Site(); err != nil || again != site {
				t.Errorf("%q is on the site %q, and that on %q (%v)", seed.URL, site, again, err)
			}
		}
	})
}

func TestP4RunsOfOneCrawlerShareTheirWaits(t *testing.T) {
	inWorld(t, routes{"/": once(reply(429, "", "Retry-After: 3600"), page())}, func(w *world) {
		c := w.newCrawler()
		var outcomes []crawler.Outcome
		run := func() {
			err := c.Run(w.Context(), crawler.Seeds("a.test"), crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
				outcomes = append(outcomes, r.Outcome)
				return nil
			}))
			if err != nil {
				w.Fatal(err)
			}
		}
		run()
		run()
		w.want("asked", w.asked(), "/R /")
		c.ClearWait("a.test")
		run()
		w.want("outcomes", fmt.Sprint(outcomes), "[deferred deferred completed]")
	})
}

func TestPanicInAHookOfRunIsContained(t *testing.T) {
	inWorld(t, routes{"*/": page(), "/": moved("//b.test/"), "c.test/": moved("//a.test/")}, func(w *world) {
		w.cfg.Concurrency = 1
		w.cfg.Admit = func(_ context.Context, site string) bool {
			if site == "b.test" || site == "d.test" {
				panic("oops")
			}
			return true
		}
		w.cfg.Observe = func(_ context.Context, e crawler.Event) {
			if e.Kind == crawler.SeedDropped {
				panic("oops")
			}
		}
		w.want("results", summary(w.run("a.test", "c.test", "d.test", "e.test")...),
			"moved replace gone:/ to:b.test/ | panicked | moved replace gone:c.test/ to:/ | panicked | completed replace e.test/")
	})
}

func TestBudgetWithoutEnd(t *testing.T) {
	inWorld(t, routes{"/*": page("/a")}, func(w *world) {
		w.cfg.Bot, w.cfg.Budget = verify.Bot{Token: "MyBot", UserAgents: []string{"MyBot"}}, math.MaxInt
		w.want("result", summary(w.run("a.test")...), "completed replace / /a")
	})
}

func TestSlowObserverOfLargePagesHoldsUpNoOtherSite(t *testing.T) {
	skipIfShort(t)
	inWorld(t, routes{"*/": page(numbered("/photos/%d.jpg", 2000)...), "/*": page("/a", "/b"), "/": page("/a", "/b")}, func(w *world) {
		w.cfg.Observe = func(_ context.Context, e crawler.Event) {
			if e.Site != "a.test" {
				time.Sleep(20 * time.Millisecond)
			}
		}
		if first := w.run(append(numbered("s%d.test", 20), "a.test")...)[0]; first.Site != "a.test" || first.Elapsed > 5*time.Second {
			w.Errorf("the first to end was %s, after %v", first.Site, first.Elapsed)
		}
	})
}
