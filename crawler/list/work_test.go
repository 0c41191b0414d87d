//go:build unix

package list_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/examples/pgtest"
	"github.com/lohisoft/lohibot/politeness"
)

func TestVisitsMovesWaitsAndRevisits(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.add("a.test", "old.test", "busy.test")
		r.web.Handle("*/*", bigSite())
		r.web.Handle("old.test/*", redirect("https://new.test/"))
		r.web.Handle("busy.test/", crawlertest.Reply(http.StatusTooManyRequests, "", "Retry-After: 864000"))
		r.workWithRival()
		r.want("results", r.delivered(4), "a.test completed pages:20 replace:true purge:[] | busy.test deferred pages:0 replace:false purge:[] | "+
			"new.test completed pages:20 replace:true purge:[] | old.test moved pages:0 replace:true purge:[]")
		for site, days := range map[string]time.Duration{"a.test": 7, "busy.test": 10} {
			r.want("next visit of "+site, time.Until(r.history(site).NextVisit).Round(time.Hour).String(), (days * 24 * time.Hour).String())
		}

		r.skip(week)
		r.delivered(7)
		visits := r.history("https://www.A.test/x").Visits
		r.want("requests", fmt.Sprint(r.asked("a.test"), r.asked("new.test"), r.asked("busy.test")), "24 24 1")
		r.want("history", fmt.Sprintf("%d %s %d %d %s", len(visits), visits[0].Worker, visits[0].Requests, visits[0].Pages, visits[0].Outcome), "2 one 4 20 completed")
	})
}

func TestP1BudgetHoldsAcrossCrashes(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test", "spent.test")
		r.web.Handle("*/*", bigSite())
		r.sql(`UPDATE lohibot.sites SET epoch = 1, lease_until = ` + r.in(time.Second/2) + `, resets_at = ` + r.in(day) + `,
		spent = CASE site WHEN 'a.test' THEN 15 ELSE 20 END`)
		r.work()
		r.want("results", r.delivered(1), "a.test completed pages:5 replace:false purge:[]")
		r.until("the spent site to be put off", func() bool { return time.Until(r.history("spent.test").NextVisit) > 23*time.Hour })
		r.want("requests", fmt.Sprint(len(r.web.Requests())), "6")
	})
}

func TestStaleWorkerSendsNothingAndItsResultIsDropped(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("*/*", bigSite())
		arrived, release := r.hold("a.test/1")
		stop := r.work()
		<-arrived
		r.sql(`UPDATE lohibot.sites SET epoch = epoch + 1, lease_until = ` + r.in(time.Hour)) // another worker has it
		release()
		stop()
		status, err := r.Status(r.Context())
		r.must(err)
		r.want("results, requests, status", fmt.Sprint(r.delivered(0), r.asked("a.test"), status.Visiting, status.Undelivered), "3 1 0")
	})
}

// A busy machine may lose the lease, and then tries again. Without renewals no try would succeed.
func TestLeaseOutlastsASlowResponse(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		const lease = 2 * time.Second
		r.add("a.test")
		r.cfg.Lease = lease
		r.web.Handle("a.test/", http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			time.Sleep(lease * 3 / 2)
			crawlertest.Page().ServeHTTP(w, req)
		}))
		r.workWithRival()
		r.until("the page", func() bool {
			return slices.ContainsFunc(r.accepted(), func(result *crawler.Result) bool { return len(result.Records) == 1 })
		})
	})
}

func TestWithoutTheDatabaseNothingIsSent(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "-c fsync=off")
	r := newRig(t, openFleet(t, server.URL))
	r.add("a.test")
	r.web.Handle("*/*", bigSite())
	arrived, release := r.hold("a.test/1")
	r.work()
	<-arrived
	server.Crash(t)
	release()
	time.Sleep(200 * delay)
	r.want("requests while it is down", fmt.Sprint(r.asked("a.test")), "3")
	server.Up(t)
	r.want("results", r.delivered(1), "a.test completed pages:20 replace:true purge:[]")
}

func TestP7OptOutStopsTheNextRequestAndPurges(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test", "b.test")
		r.web.Handle("*/*", bigSite())
		r.web.Handle("b.test/", crawlertest.Page("/hold", "//shop.b.test/x/y", "//a.test/", "//c.test/"))
		inA, releaseA := r.hold("a.test/1")
		inB, releaseB := r.hold("b.test/hold")
		r.work()
		<-inA
		<-inB
		r.must(errors.Join(r.OptOut(r.Context(), "https://WWW.A.test/contact"), r.OptOut(r.Context(), "shop.b.test")))
		releaseA()
		releaseB()
		const purgeA = "a.test opted-out pages:0 replace:false purge:[a.test] | "
		r.want("results", r.delivered(4), purgeA+purgeA+"b.test completed pages:2 replace:true purge:[shop.b.test] | b.test opted-out pages:0 replace:false purge:[shop.b.test]")
		r.want("requests", fmt.Sprint(r.asked("a.test"), r.asked("shop.b.test")), "3 0")
		for _, result := range r.accepted() {
			if len(result.Records) > 0 {
				r.want("links", fmt.Sprint(result.Links), "[{https://b.test/ https://c.test/ to //c.test/}]")
			}
		}

		r.want("opt-in of a part", fmt.Sprint(r.OptIn(r.Context(), "shop.a.test")), r.name+": shop.a.test is covered by the opt-out of a.test")
		r.want("opt-in of another", fmt.Sprint(r.OptIn(r.Context(), "b.test")), r.name+": b.test has not opted out")
		r.must(r.OptIn(r.Context(), "a.test"))
		r.skip(week)
		r.until("a new visit", func() bool { return r.asked("a.test") == 23 })
	})
}

func TestRobotsRedirectTakesTheOtherSitesLeaseOrPutsTheVisitOff(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("*/*", crawlertest.Page())
		r.web.Handle("a.test/robots.txt", redirect("https://b.test/rules"))
		r.sql(`INSERT INTO lohibot.sites (site, epoch, not_before) VALUES ('b.test', 1, ` + r.in(time.Hour) + `)`)
		r.work()
		r.want("while b.test must be left alone", fmt.Sprint(r.delivered(1), r.asked("b.test")), "a.test vetoed pages:0 replace:false purge:[]0")
		r.skip(2 * time.Hour)
		r.delivered(2)
		h := r.history("b.test")
		r.want("afterwards", fmt.Sprintf("%d %d %d %s", r.asked("a.test"), r.asked("b.test"), h.Spent, h.Visits[0].Via), "2 1 1 a.test")

		r.add("b.test") // its lease is back, but not that request
		r.want("its own visit", r.delivered(3), "a.test completed pages:1 replace:true purge:[] | a.test vetoed pages:0 replace:false purge:[] | b.test completed pages:1 replace:false purge:[]")
	})
}

func TestP4WaitIsStoredForTheSiteThatAskedForIt(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("a.test/robots.txt", redirect("https://b.test/robots.txt"))
		r.web.Handle("b.test/robots.txt", crawlertest.Reply(http.StatusServiceUnavailable, "", "Retry-After: 7200"))
		r.work()
		r.delivered(1)
		r.add("b.test")
		r.want("wait", time.Until(r.history("b.test").NextVisit).Round(time.Hour).String(), "2h0m0s")
	})
}

func TestRefusedResultIsDeliveredAgain(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("*/*", crawlertest.Page())
		tries := r.refuseTwice()
		stop := r.work()
		r.want("results", r.hurried(1), "a.test completed pages:1 replace:true purge:[]")
		stop()
		r.want("tries and requests", fmt.Sprint(tries.Load(), r.asked("a.test")), "3 2")
	})
}

func TestStopLetsAVisitFinishWithinTheGrace(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("*/*", crawlertest.Page("/hold", "/last"))
		arrived, release := r.hold("a.test/hold")
		stop := r.work()
		<-arrived
		time.AfterFunc(100*time.Millisecond, release)
		stop()
		r.want("results", r.delivered(0), "a.test completed pages:3 replace:true purge:[]")
	})
}

func TestStopStoresWhatAVisitHasAfterTheGrace(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("*/*", crawlertest.Page("/hold"))
		arrived, _ := r.hold("a.test/hold")
		r.cfg.Grace = time.Millisecond
		stop := r.work()
		<-arrived
		stop()
		r.want("results", r.delivered(0), "a.test canceled pages:1 replace:false purge:[]")
		if next := time.Until(r.history("a.test").NextVisit); next > time.Minute {
			r.Errorf("the cancelled site is due in %v", next)
		}
	})
}

func TestHungSinkDoesNotBlockAPurgeFromTheWorkersOwnList(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.add("a.test")
		r.web.Handle("*/*", crawlertest.Page())
		r.cfg.Lease, r.cfg.Crawler.OptOut = 2*time.Second, new(politeness.OptOut)
		hung := make(chan struct{}, 100)
		r.refuse = func(ctx context.Context, result *crawler.Result) error {
			if result.Site != "a.test" {
				return nil
			}
			hung <- struct{}{}
			<-ctx.Done()
			return ctx.Err()
		}
		r.work()
		<-hung
		r.must(r.cfg.Crawler.OptOut.Add("b.test"))
		r.want("results", r.delivered(1), "b.test opted-out pages:0 replace:false purge:[b.test]")
	})
}

func TestLongRefusedResultsAndUndonePurgesStopNothing(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.add("a.test", "out.test")
		r.web.Handle("*/*", crawlertest.Page())
		r.must(errors.Join(r.OptOut(r.Context(), "a.test"), r.OptIn(r.Context(), "a.test")))
		r.sql(`UPDATE lohibot.outbox SET attempts = 1;
		INSERT INTO lohibot.opt_outs (domain, site, since) VALUES ('out.test', 'out.test', ` + r.in(0) + `);
		WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < 500)
		INSERT INTO lohibot.outbox (result, started, attempts) SELECT CAST('{"Site":"refused.test"}' AS ` + r.bytesType + `), ` + r.in(0) + `, 9 FROM counted`)
		r.refuse = func(_ context.Context, result *crawler.Result) error {
			return map[string]error{"refused.test": errors.New("too long")}[result.Site]
		}
		r.work()
		r.want("results", r.delivered(2), "a.test completed pages:1 replace:true purge:[] | a.test opted-out pages:0 replace:false purge:[]")
		r.until("the opted-out site to be passed over", func() bool { return time.Until(r.history("out.test").NextVisit) > time.Hour })
		r.want("its visits", fmt.Sprint(r.history("out.test").Visits), "[]")
	})
}

func TestFleetWorksInEachOfPgxsModes(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"cache_describe", "describe_exec", "exec", "simple_protocol"} {
		t.Run(mode, func(t *testing.T) {
			r := newRig(t, openFleet(t, pgtest.WithSetting(pgtest.Database(t), "default_query_exec_mode="+mode)))
			r.add("a.test", "old.test")
			r.web.Handle("*/*", linksTo("b.test"))
			r.web.Handle("old.test/*", redirect("https://new.test/"))
			r.cfg.Discover = []string{"all"}
			r.work()
			r.delivered(4)
			ctx := r.Context()
			r.must(errors.Join(r.OptOut(ctx, "b.test"), r.Remove(ctx, "new.test"), r.ClearWait(ctx, "a.test"), r.MakeDue(ctx, "a.test")))
			r.delivered(7)
			r.must(r.OptIn(ctx, "b.test"))
			r.want("results, warnings", fmt.Sprint(r.last("b.test").Purge, r.last("new.test").Outcome, r.history("a.test").Visits[0].Pages, r.logged("level=WARN")), "[b.test]removed1 0")
		})
	}
}

func TestStopByADeadlineIsNoFailure(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		for wait := time.Duration(0); wait < time.Second; wait = wait*3/2 + time.Millisecond {
			working, cancel := context.WithTimeout(r.Context(), wait)
			r.must(r.Work(working, r.cfg, r))
			cancel()
			following, cancel := context.WithTimeout(r.Context(), wait)
			r.must(r.FollowOptOuts(following, nil, "", r, r.cfg.Crawler.Logger))
			cancel()
		}
		r.want("the log", r.log.String(), "")
	})
}
