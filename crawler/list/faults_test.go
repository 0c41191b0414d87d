//go:build unix

package list_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

// failWrites makes the commit of each script fail while isFaulty says so, and counts those.
func (r *rig) failWrites(isFaulty func(script string) bool) (failed *atomic.Int64) {
	failed = new(atomic.Int64)
	r.Tamper(func(script string) (string, error) {
		if !isFaulty(script) {
			return script, nil
		}
		failed.Add(1)
		return script, errors.New("disk full")
	})
	return failed
}

func isCommit(script string) bool { return strings.Contains(script, "INSERT INTO lohibot.memories") }

func TestCommitThatKeepsFailingIsLoggedAndGivenUp(t *testing.T) {
	skipIfShort(t)
	for _, slots := range []int{1, 4} {
		t.Run(fmt.Sprint(slots, " slots"), func(t *testing.T) {
			onBothLists(t, func(r *rig) {
				r.add("a.test")
				r.web.Handle("*/*", crawlertest.Page())
				r.cfg.Lease, r.cfg.Crawler.Concurrency = 3*time.Second, slots
				var isMended atomic.Bool
				r.failWrites(func(script string) bool { return isCommit(script) && !isMended.Load() })
				r.work()
				r.until("the site to be put off", func() bool { return r.logged("the result is lost") > 0 })
				h := r.history("a.test")
				r.want("visits, next visit, the cause in the history and in the log",
					fmt.Sprint(len(h.Visits), time.Until(h.NextVisit).Round(time.Hour), strings.Contains(h.Visits[0].Detail, "disk full"), r.logged(`site=a.test err="disk full"`) > 0),
					"1 168h0m0s true true")
				isMended.Store(true)
				r.add("b.test")
				r.want("results", r.delivered(1), "b.test completed pages:1 replace:true purge:[]")
			})
		})
	}
}

func TestCommitThatFailsForAWhileLosesNothing(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("*/*", crawlertest.Page())
		var commits atomic.Int64
		r.failWrites(func(script string) bool { return isCommit(script) && commits.Add(1) <= 2 })
		r.work()
		r.want("results, visits", fmt.Sprint(r.delivered(1), len(r.history("a.test").Visits)), "a.test completed pages:1 replace:true purge:[]1")
	})
}

func TestFullDiskMakesTheWorkerNeitherSpinNorFloodTheLog(t *testing.T) {
	skipIfShort(t)
	for name, failing := range map[string]string{"every write": "", "all but the claims": "epoch"} {
		t.Run(name, func(t *testing.T) {
			onBothLists(t, func(r *rig) {
				r.add(numbered("s%d.test", 200)...)
				r.web.Handle("*/*", crawlertest.Page())
				r.cfg.Crawler.Concurrency = 4
				var isMended atomic.Bool
				failed := r.failWrites(func(script string) bool { return strings.Contains(script, failing) && !isMended.Load() })
				start := time.Now()
				r.work()
				r.until("a warning", func() bool { return r.logged("disk full") > 0 })
				time.Sleep(2 * time.Second)
				tries, warnings := failed.Load(), r.logged("disk full")
				if seconds := time.Since(start).Seconds(); float64(tries) > 20*seconds || float64(warnings) > 10+seconds || len(r.web.Requests()) > 0 {
					r.Errorf("%d tries, %d warnings and %d requests in %.1f s", tries, warnings, len(r.web.Requests()), seconds)
				}
				isMended.Store(true)
				r.delivered(1)
			})
		})
	}
}

func TestWithTheSinkDownVisitsWait(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.add(numbered("s%d.test", 10)...)
		r.web.Handle("*/*", crawlertest.Page())
		r.cfg.Interval = 10 * time.Millisecond
		var refusals atomic.Int64
		var isBack atomic.Bool
		r.refuse = func(context.Context, *crawler.Result) error {
			if isBack.Load() {
				return nil
			}
			refusals.Add(1)
			return errors.New("down")
		}
		r.work()
		refusedOften := func() {
			target := refusals.Load() + 60
			r.until("many refusals", func() bool {
				r.sql(r.retryNow)
				return refusals.Load() >= target
			})
		}
		refusedOften()
		r.add(numbered("new%d.test", 10)...)
		refusedOften()
		r.want("undelivered results: one for each old site, and one to try the sink", fmt.Sprint(r.status().Undelivered), "11")
		isBack.Store(true)
		r.hurried(40)
	})
}

func TestResultThatOnlyItselfIsRefusedDoesNotHoldItsSiteUpForEver(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.add("a.test", "b.test")
		r.web.Handle("a.test/", crawlertest.Once(titled("poison", ""), titled("fine", "")))
		r.web.Handle("b.test/", crawlertest.Page())
		r.cfg.Interval = 10 * time.Millisecond
		r.refuse = func(_ context.Context, result *crawler.Result) error {
			if len(result.Records) > 0 && result.Records[0].Title == "poison" {
				return errors.New("not that")
			}
			return nil
		}
		r.work()
		r.until("a result of a.test", func() bool {
			r.sql(r.retryNow)
			return r.last("a.test").Site != ""
		})
	})
}

func TestP7PurgeGoesFirstAtASlowSink(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add(numbered("s%d.test", 12)...)
		r.web.Handle("*/*", crawlertest.Page())
		inPut, released := make(chan struct{}, 100), make(chan struct{})
		r.refuse = func(context.Context, *crawler.Result) error {
			inPut <- struct{}{}
			<-released
			return nil
		}
		r.work()
		<-inPut
		r.until("all results to wait", func() bool { return r.status().Undelivered == 12 })
		r.must(r.OptOut(r.Context(), "out.test"))
		close(released)
		r.delivered(13)
		r.want("the purge's place", fmt.Sprint(slices.IndexFunc(r.accepted(), func(x *crawler.Result) bool { return len(x.Purge) > 0 })), "1")
	})
}

func TestStaleWorkerChangesNoVotesAndListsNoTarget(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test", "b.test")
		r.cfg.Discover, r.cfg.MaxSites = []string{"all"}, 2
		r.web.Handle("*/", linksTo("liked.test"))
		stop := r.work()
		r.delivered(2)
		var overtaken atomic.Int64
		overtake := func(site string, h http.Handler) {
			r.web.Handle(site+"/", http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
				r.sql(`UPDATE lohibot.sites SET epoch = epoch + 1, lease_until = ` + r.in(time.Hour) + ` WHERE site = '` + site + `'`)
				h.ServeHTTP(w, req)
				overtaken.Add(1)
			}))
		}
		overtake("a.test", crawlertest.Page())
		overtake("b.test", redirect("https://new.test/"))
		r.skip(week)
		r.until("both visits", func() bool { return overtaken.Load() == 2 })
		stop()
		r.want("sites, dropped results", fmt.Sprint(r.status().Sites, r.logged("the result is dropped")), "2 2")
		r.add("liked.test")
		r.want("trust of the site that both had voted for", fmt.Sprintf("%.2f", r.history("liked.test").Trust), "2.70")
	})
}

func TestTargetOfAMoveLeavesOnceNoSiteLeadsThere(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.add("a.test", "b.test", "c.test", "d.test", "seed.test")
		r.web.Handle("*/*", crawlertest.Page())
		for from, to := range map[string]string{"a": "via", "via": "far", "b": "shared", "c": "seed", "d": "kept"} {
			r.web.Handle(from+".test/", redirect("https://"+to+".test/"))
		}
		r.work()
		r.delivered(9)
		r.web.Handle("e.test/", redirect("https://shared.test/"))
		r.add("e.test")
		r.delivered(10)

		for _, back := range []string{"a", "b", "c"} {
			r.web.Handle(back+".test/", crawlertest.Page())
		}
		r.web.Handle("d.test/", crawlertest.Reply(http.StatusBadGateway, "")) // which says nothing of its move
		r.passWeeks(1)
		listed := func() (names []string) {
			for site, err := range r.Sites(r.Context()) {
				r.must(err)
				names = append(names, strings.TrimSuffix(site.Name, ".test"))
			}
			return names
		}
		r.want("sites", fmt.Sprint(listed()), "[a b c d e kept seed shared]")
		r.want("last results, and who leads to the shared one",
			fmt.Sprintln(r.last("via.test").Outcome, r.last("far.test").Outcome, r.last("far.test").Replace, r.history("shared.test").LedBy), "removed removed true e.test\n")

		r.web.Handle("a.test/", redirect("https://far.test/"))
		r.passWeeks(1)
		r.want("after another move there", string(r.last("far.test").Outcome), "completed")
	})
}

func TestStoppedVisitLeavesItsMemoryToTheNext(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("*/*", bigSite())
		arrived, _ := r.hold("a.test/7")
		r.cfg.Grace = time.Millisecond
		stop := r.work()
		<-arrived
		stop()
		first := r.last("a.test")
		r.want("outcome, memories", fmt.Sprint(first.Outcome, " ", r.remembered()), "canceled a.test")
		r.work()
		r.delivered(2)
		pages := map[string]bool{}
		for _, record := range slices.Concat(first.Records, r.last("a.test").Records) {
			pages[record.URL] = true
		}
		if len(pages) < 18 || r.asked("a.test") > 20 {
			r.Errorf("%d pages for %d requests", len(pages), r.asked("a.test"))
		}
	})
}

func TestSiteThatNeedsNoVisitDoesNotUseUpTheTryOfARefusingSink(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("x.test", "y.test", "z.test")
		r.web.Handle("*/*", crawlertest.Page())
		r.cfg.Crawler.Admit = func(_ context.Context, site string) bool { return site != "unwanted.test" }
		r.refuse = func(_ context.Context, result *crawler.Result) error {
			if result.Site == "a.test" {
				return nil
			}
			return errors.New("not that")
		}
		r.work()
		r.until("three refusals", func() bool { return r.logged("not that") == 3 })
		r.add("unwanted.test")
		r.until("it to be passed over", func() bool { return time.Until(r.history("unwanted.test").NextVisit) > day })
		r.add("a.test")
		r.want("results", r.delivered(1), "a.test completed pages:1 replace:true purge:[]")
	})
}
