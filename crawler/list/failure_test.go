//go:build unix

package list_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

func TestDeadSiteLosesItsPagesAfterWeeksButNotInAnOutageOfOurs(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.add("dead.test", "alive.test", "shut.test", "busy.test")
		r.web.Handle("*/*", crawlertest.Page())
		stop := r.work()
		r.delivered(4)
		stop()

		// A worker remembers a failing site's back-off, which the rows' times do not move.
		workAfter := func(d time.Duration) {
			r.skip(d)
			stop := r.work()
			r.settle()
			stop()
		}
		r.web.Handle("*/robots.txt", crawlertest.Reply(http.StatusBadGateway, ""))
		for range 5 {
			workAfter(10 * week)
		}
		if got := r.delivered(0); strings.Count(got, "unavailable pages:0 replace:false") != 20 {
			r.Fatalf("while no site answered: %s", got)
		}

		r.web.Handle("alive.test/robots.txt", http.NotFoundHandler())
		r.web.Handle("shut.test/robots.txt", crawlertest.Reply(http.StatusForbidden, "", "cf-mitigated: challenge"))
		r.web.Handle("busy.test/robots.txt", crawlertest.Reply(http.StatusServiceUnavailable, "", "Retry-After: 86400"))
		for range 5 { // three gaps between failures must count, and the first two may not
			workAfter(30 * week) // all are visited
			workAfter(week)      // only alive.test is, which shows that the network works
		}
		for site, want := range map[string]crawler.Outcome{"dead.test": crawler.Unavailable, "shut.test": crawler.Challenged, "busy.test": crawler.Deferred} {
			last := r.last(site)
			r.want("last result of "+site, fmt.Sprintln(last.Outcome, len(last.Records), last.Replace), fmt.Sprintln(want, 0, true))
		}
		if next := time.Until(r.history("dead.test").NextVisit); next < 3*week {
			r.Errorf("it is tried again in %v", next)
		}
	})
}

func TestOutageOfOursUsesUpNoTryAndNoBudget(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		sites := numbered("s%d.test", 30)
		r.add(sites...)
		r.web.Handle("*/*", bigSite())
		r.cfg.Crawler.Budget = 3
		var dials atomic.Int64
		var isBack atomic.Bool
		dial := r.cfg.Crawler.Network.Dial
		r.cfg.Crawler.Network.Dial = func(ctx context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error) {
			if isBack.Load() {
				return dial(ctx, from, to)
			}
			dials.Add(1)
			return nil, &net.OpError{Op: "dial", Err: syscall.ENETUNREACH}
		}
		r.cfg.Grace = time.Millisecond
		stop := r.work()
		r.until("the visits to be held", func() bool { return dials.Load() > 0 && r.status().Visiting == len(sites) })
		stop()
		isBack.Store(true)
		r.skip(time.Hour) // the stop may have come between a lease and its visit
		r.work()
		r.until("all sites to be crawled", func() bool { return r.status().Outcomes[crawler.Completed] == len(sites) })
		r.settle()
		all := r.delivered(0)
		r.want("whole visits, failures", fmt.Sprint(strings.Count(all, "completed pages:3 replace:true"), strings.Count(all, " un")), "30 0")
	})
}

func TestWorkerThatStartsWithOnlyDeadSitesDueWaitsForNoNetwork(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.add(numbered("dead%d.test", 12)...)
		r.sql(`UPDATE lohibot.sites SET outcome = 'unreachable'`)
		r.cfg.Crawler.Network.Resolver = failingDNS{}
		r.work()
		r.want("unreachable sites", fmt.Sprint(strings.Count(r.delivered(12), " unreachable ")), "12")
	})
}

type failingDNS struct{}

func (failingDNS) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	return nil, &net.DNSError{Name: host, Err: "server misbehaving", IsTemporary: true}
}
