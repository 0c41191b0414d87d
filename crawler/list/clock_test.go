//go:build unix

package list_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

const year = 365 * day

// ownClock gives the list a clock that set puts ahead of the real one, or behind it.
func (r *rig) ownClock() (set func(time.Duration)) {
	r.sql(`CREATE TABLE lohibot.skew AS SELECT ` + r.span(0) + ` AS skew`)
	r.Tamper(func(script string) (string, error) {
		return strings.ReplaceAll(script, "now()", "(now() + (SELECT skew FROM lohibot.skew))"), nil
	})
	return func(d time.Duration) { r.sql(`UPDATE lohibot.skew SET skew = ` + r.span(d)) }
}

func (r *rig) wantResultsInOrder(site string) {
	r.Helper()
	var last time.Time
	for _, result := range r.accepted() {
		if result.Site != site {
			continue
		}
		if !result.Started.After(last) {
			r.Errorf("the %s result started at %v, and the one before it at %v", result.Outcome, result.Started, last)
		}
		last = result.Started
	}
}

func (r *rig) nextVisitIn(site string) time.Duration {
	return time.Until(r.history(site).NextVisit).Round(time.Hour)
}

func retryAfter(d time.Duration) http.Handler {
	return crawlertest.Reply(http.StatusTooManyRequests, "", fmt.Sprint("Retry-After: ", int(d.Seconds())))
}

func TestRemovalAndPurgeOutrankAVisitFromBeforeTheClockWentBack(t *testing.T) {
	onBothLists(t, func(r *rig) {
		setClock := r.ownClock()
		r.add("a.test", "b.test")
		r.web.Handle("*/*", crawlertest.Page())
		r.work()
		r.delivered(2)
		setClock(-time.Hour)
		r.must(r.Remove(r.Context(), "a.test"))
		r.must(r.OptOut(r.Context(), "b.test"))
		r.delivered(4)
		r.add("a.test")
		r.must(r.OptIn(r.Context(), "b.test"))
		r.must(r.MakeDue(r.Context(), "b.test"))
		r.delivered(6)
		r.wantResultsInOrder("a.test")
		r.wantResultsInOrder("b.test")
	})
}

func TestListRecoversFromAClockThatWasAYearAhead(t *testing.T) {
	onBothLists(t, func(r *rig) {
		setClock := r.ownClock()
		r.add("a.test", "long.test")
		r.web.Handle("*/*", crawlertest.Page())
		r.web.Handle("long.test/", retryAfter(2*year))
		r.web.Handle("busy.test/", retryAfter(10*day))
		stop := r.work()
		r.delivered(2)
		stop()

		setClock(year)
		r.add("busy.test")
		stop = r.work()
		r.delivered(4)
		stop()
		r.add("new.test")

		setClock(0)
		r.work()
		r.delivered(5)
		r.want("next visits", fmt.Sprint(r.nextVisitIn("a.test"), r.nextVisitIn("busy.test"), r.nextVisitIn("long.test")), fmt.Sprint(week, 10*day, 2*year))
		for _, site := range []string{"busy.test", "long.test", "a.test"} {
			r.must(r.MakeDue(r.Context(), site))
		}
		r.delivered(6)
		r.settle()
		r.wantResultsInOrder("a.test")
		r.want("visits", fmt.Sprint(len(r.history("a.test").Visits), r.asked("busy.test"), r.asked("long.test")), "3 1 1")
	})
}

func TestP4WaitOutlastsAClockThatWasFarBehind(t *testing.T) {
	onBothLists(t, func(r *rig) {
		setClock := r.ownClock()
		r.add("busy.test")
		r.web.Handle("busy.test/", retryAfter(day))
		stop := r.work()
		r.delivered(1)
		stop()
		for i, skew := range []time.Duration{-30 * year, 0} {
			setClock(skew)
			stop = r.work()
			r.until("the times to be moved", func() bool { return r.logged("the clock has jumped") > i })
			stop()
		}
		r.want("next visit, requests", fmt.Sprint(r.nextVisitIn("busy.test"), r.asked("busy.test")), "24h0m0s 1")
	})
}

func TestP4WorkerDoubtsALeapAheadForALease(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		setClock := r.ownClock()
		r.add("busy.test")
		r.web.Handle("*/*", crawlertest.Page())
		r.web.Handle("busy.test/", retryAfter(day))
		r.work()
		r.delivered(1)
		setClock(year)
		r.until("the leap to be noticed", func() bool { return r.logged("jumped ahead") > 0 })
		time.Sleep(time.Second)
		setClock(0)
		r.add("a.test")
		r.delivered(2)
		r.want("next visit, visits", fmt.Sprint(r.nextVisitIn("busy.test"), len(r.history("busy.test").Visits)), "24h0m0s 1")
	})
}

func TestLeapThatLastsIsBelieved(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		setClock := r.ownClock()
		r.add("a.test")
		r.web.Handle("*/*", crawlertest.Page())
		r.cfg.Lease = 2 * time.Second
		r.work()
		r.delivered(1)
		setClock(2 * week) // as after a machine's sleep
		r.until("a visit by the new time", func() bool {
			return slices.ContainsFunc(r.accepted(), func(x *crawler.Result) bool { return time.Until(x.Started) > week })
		})
	})
}
