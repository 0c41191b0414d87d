//go:build unix

package list_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/politeness"
)

func TestRemoveEndsTheVisitDropsThePagesAndKeepsTheBudget(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("*/*", bigSite())
		r.web.Handle("old.test/*", redirect("https://a.test/"))
		arrived, release := r.hold("a.test/1")
		r.work()
		<-arrived
		r.must(r.Remove(r.Context(), "https://WWW.A.test/"))
		release()
		r.add("old.test") // a move does not bring it back
		r.want("results", r.delivered(2), "a.test removed pages:0 replace:true purge:[] | old.test moved pages:0 replace:true purge:[]")
		r.want("sites, seed, requests", fmt.Sprint(r.status().Sites, r.history("a.test").Seed, r.asked("a.test")), "13")
		r.want("again", fmt.Sprint(r.Remove(r.Context(), "a.test")), r.name+": a.test is not on the list")
		r.want("a part", fmt.Sprint(r.Remove(r.Context(), "shop.old.test")), r.name+": shop.old.test is only a part of the site old.test: name the site")

		r.skip(time.Hour) // past the lease of the visit that was ended
		r.add("a.test")
		r.delivered(3)
		r.want("requests once it is back", fmt.Sprint(r.asked("a.test")), "20")
	})
}

func TestMakeDueKeepsToTheBudgetAndTheWait(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("small.test", "big.test", "busy.test")
		r.web.Handle("*/*", bigSite())
		r.web.Handle("small.test/*", crawlertest.Page())
		r.web.Handle("busy.test/", crawlertest.Reply(http.StatusTooManyRequests, "", "Retry-After: 86400"))
		r.work()
		r.delivered(3)
		for _, site := range []string{"small.test", "big.test", "busy.test"} {
			r.must(r.MakeDue(r.Context(), site))
		}
		r.delivered(4)
		r.settle()
		for site, want := range map[string]string{"small.test": "2 168h0m0s", "big.test": "1 168h0m0s", "busy.test": "1 24h0m0s"} {
			h := r.history(site)
			r.want("visits and next visit of "+site, fmt.Sprint(len(h.Visits), time.Until(h.NextVisit).Round(time.Hour)), want)
		}
	})
}

func TestClearWaitReachesARunningWorker(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("a.test/", crawlertest.Once(crawlertest.Reply(http.StatusServiceUnavailable, "", "Retry-After: 99999999"), crawlertest.Page()))
		r.work()
		r.delivered(1)
		r.must(r.ClearWait(r.Context(), "a.test"))
		r.delivered(2)
		r.want("second visit", fmt.Sprint(r.last("a.test").Outcome, len(r.last("a.test").Records)), "completed1")

		r.must(r.ClearWait(r.Context(), "a.test"))
		r.want("next visit when there was no wait", time.Until(r.history("a.test").NextVisit).Round(time.Hour).String(), week.String())
	})
}

func TestSiteThatAdmitRefusedIsDueWhenAddedAgain(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test", "panic.test")
		r.web.Handle("*/*", crawlertest.Page())
		var isWanted atomic.Bool
		r.cfg.Crawler.Admit = func(_ context.Context, site string) bool {
			if site == "panic.test" {
				panic("oops")
			}
			return isWanted.Load()
		}
		r.work()
		r.until("the refusal", func() bool { return time.Until(r.history("a.test").NextVisit) > day })
		isWanted.Store(true)
		r.add("a.test")
		r.want("results", r.delivered(1), "a.test completed pages:1 replace:true purge:[]")
	})
}

func TestPublicSuffixCannotOptOut(t *testing.T) {
	onBothLists(t, func(r *rig) {
		for _, suffix := range []string{"co.uk", "*.co.uk", "sk"} {
			if r.OptOut(r.Context(), suffix) == nil {
				r.Errorf("%s was accepted", suffix)
			}
		}
		r.must(errors.Join(r.OptOut(r.Context(), "shop.a.co.uk"), r.OptOut(r.Context(), "a.co.uk")))
		all, err := r.Exclusions(r.Context())
		r.must(err)
		r.want("exclusions", fmt.Sprint(len(all), all[0].Domain), "2a.co.uk")
	})
}

func TestP7PurgeOfAGuardsOptOutSurvivesRedelivery(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("*/*", crawlertest.Page())
		r.cfg.Crawler.Guard = func(context.Context, crawler.Request) error { return &crawler.OptOutError{Domain: "a.test"} }
		r.refuseTwice()
		r.work()
		r.want("results", r.hurried(1), "a.test opted-out pages:0 replace:false purge:[a.test]")
	})
}

func TestLongOptOutListIsPurgedOnceAndInBatches(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.cfg.Crawler.OptOut = new(politeness.OptOut)
		for _, domain := range numbered("out%d.test", 2500) {
			r.must(r.cfg.Crawler.OptOut.Add(domain))
		}
		stop := r.work()
		r.delivered(3)
		r.settle()
		stop()
		r.must(r.cfg.Crawler.OptOut.Add("z.test"))
		r.work()
		r.delivered(4)
		var sizes []int
		for _, result := range r.accepted() {
			sizes = append(sizes, len(result.Purge))
		}
		r.want("domains in each purge, and in all", fmt.Sprint(sizes, r.status().OptedOut), "[1000 1000 500 1] 2501")
	})
}

func TestSitesYieldsEachListedSiteOnce(t *testing.T) {
	onBothLists(t, func(r *rig) {
		var seeds []string
		for i := range 2001 {
			seeds = append(seeds, fmt.Sprintf("s%04d.test", i))
		}
		r.add(seeds...)
		r.must(r.Remove(r.Context(), seeds[0]))
		var names []string
		for site, err := range r.Sites(r.Context()) {
			r.must(err)
			names = append(names, site.Name)
			if site.Seed != site.Name+"/" || site.Trust != 1 || site.NextVisit.IsZero() {
				r.Fatalf("got %+v", site)
			}
		}
		r.want("the sites", fmt.Sprint(names), fmt.Sprint(seeds[1:]))
	})
}
