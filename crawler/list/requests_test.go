//go:build unix

package list_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/list"
	"github.com/lohisoft/lohibot/verify"
)

func (r *rig) requests(site string) []list.Request {
	r.Helper()
	requests, err := r.Requests(r.Context(), site)
	r.must(err)
	return requests
}

func (r *rig) requestsTo(server string, from, to time.Time) []list.Request {
	r.Helper()
	requests, err := r.RequestsTo(r.Context(), netip.MustParseAddr(server), from, to)
	r.must(err)
	return requests
}

func (r *rig) allRequestsTo(server string) []list.Request {
	return r.requestsTo(server, time.Time{}, time.Now().Add(day))
}

func (r *rig) place(server string, hosts ...string) {
	for _, host := range hosts {
		r.web.SetHost(host, crawlertest.Host{Addrs: []netip.Addr{netip.MustParseAddr(server)}})
	}
}

func describe(requests []list.Request) string {
	var all []string
	for _, q := range requests {
		all = append(all, strings.TrimSpace(fmt.Sprintln(strings.TrimPrefix(q.URL, "https://"), q.Status, q.Failure)))
	}
	return strings.Join(all, " | ")
}

func TestRecordIsWhatTheServerSaw(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.place("127.0.9.1", "a.test")
		r.place("127.0.9.2", "shop.a.test")
		r.web.Handle("a.test/robots.txt", redirect("/new \x9b\u202e/robots.txt?a b\x9b"))
		r.web.Handle("a.test/", crawlertest.Page("/gone", "/drop", "/cut", "https://shop.a.test/", "/k%C3%A1va?q=\x1b[2J x\x7f"))
		r.web.Handle("a.test/drop", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
		r.web.Handle("a.test/cut", crawlertest.Reply(http.StatusOK, "<title>", "Content-Length: 1000"))
		r.web.Handle("shop.a.test/", crawlertest.Reply(http.StatusOK, "<title>Shop</title>"))
		var mu sync.Mutex
		var events []crawler.Event
		r.cfg.Crawler.Observe = func(_ context.Context, e crawler.Event) {
			mu.Lock()
			defer mu.Unlock()
			if e.Kind == crawler.Requested {
				events = append(events, e)
			}
		}
		r.add("https://a.test/")
		stop := r.work()
		r.delivered(1)
		stop()

		record, seen := r.requests("WWW.A.test"), r.web.Requests()
		if len(record) != len(seen) || len(events) != len(seen) {
			r.Fatalf("the server saw %d requests and Observe %d; the record has %s", len(seen), len(events), describe(record))
		}
		for i, q := range record {
			e, server := events[i], map[string]string{"a.test": "127.0.9.1", "shop.a.test": "127.0.9.2"}[seen[i].Host]
			r.want("the record", fmt.Sprint(q.URL, q.Source, q.Server, q.Site, q.Worker), fmt.Sprint(seen[i].URL, seen[i].From, netip.MustParseAddr(server), "a.test", "one"))
			r.want("the event", fmt.Sprint(e.URL, e.Source, e.Server, e.Status, e.Bytes, e.Elapsed.Truncate(time.Millisecond)), fmt.Sprint(q.URL, q.Source, q.Server, q.Status, q.Bytes, q.Elapsed))
			// The record's clock is behind by as long as the lease took to arrive.
			behind := events[0].Started.Sub(record[0].Started)
			if seen[i].Start.After(e.Started.Add(e.Elapsed+time.Millisecond)) || behind < -5*time.Millisecond || behind > time.Minute || (e.Started.Sub(q.Started)-behind).Abs() > 50*time.Millisecond {
				r.Errorf("%s arrived at %v; the event says %v, and the record %v", q.URL, seen[i].Start, e.Started, q.Started)
			}
			if strings.ContainsFunc(q.URL, func(c rune) bool { return c <= ' ' || c > '~' }) {
				r.Errorf("%q is not printable", q.URL)
			}
		}
		for _, want := range []string{"a.test/robots.txt 301 | a.test/new%20", "a.test/gone 404", "a.test/drop 0 no answer", "a.test/cut 200 broke off", "%1B[2J"} {
			if !strings.Contains(describe(record), want) {
				r.Errorf("%q is not in %s", want, describe(record))
			}
		}
		shop := r.allRequestsTo("127.0.9.2")
		r.want("at the shop's address", fmt.Sprint(describe(shop), " ", shop[1].Bytes), "shop.a.test/robots.txt 404 | shop.a.test/ 200 19")
	})
}

func TestRecordHasFailedConnectionsAndRedirectsFromOtherSites(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.web.Handle("a.test/robots.txt", redirect("https://b.test/robots.txt"))
		r.web.Handle("b.test/robots.txt", crawlertest.Reply(http.StatusOK, "User-agent: *"))
		var isDown atomic.Bool
		r.web.Handle("a.test/", http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
			isDown.Store(true)
			w.Header().Set("Connection", "close")
			crawlertest.Page("/next").ServeHTTP(w, req)
		}))
		dial := r.cfg.Crawler.Network.Dial
		r.cfg.Crawler.Network.Dial = func(ctx context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error) {
			if isDown.Load() {
				return nil, os.NewSyscallError("connect", syscall.ECONNREFUSED)
			}
			return dial(ctx, from, to)
		}
		r.add("https://a.test/")
		r.work()
		r.delivered(1)
		if got := describe(r.requests("a.test")); !strings.HasPrefix(got, "a.test/robots.txt 301 | a.test/ 200 | a.test/next 0 no connection") {
			r.Errorf("a.test has %s", got)
		}
		other := r.requests("b.test")
		r.want("b.test", describe(other)+" via "+other[0].Via, "b.test/robots.txt 200 via a.test")
	})
}

func TestRequestsByServerAndTime(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.place("127.0.9.1", "a.test", "b.test")
		r.place("127.0.9.2", "c.test")
		r.web.Handle("*/", crawlertest.Page())
		arrived, _ := r.hold("b.test/")
		r.add("https://a.test/", "https://c.test/")
		r.cfg.Grace = time.Millisecond
		r.work()
		r.delivered(2)
		r.add("https://b.test/")
		<-arrived
		all := r.allRequestsTo("127.0.9.1")
		a := describe(r.requests("a.test"))
		r.want("all", describe(all), a+" | b.test/robots.txt 404 | b.test/ 0 answer not recorded")
		last := all[len(all)-1]
		r.want("one moment", describe(r.requestsTo("127.0.9.1", last.Started, last.Started)), "b.test/ 0 answer not recorded")
		r.want("later", describe(r.requestsTo("127.0.9.1", last.Started.Add(time.Millisecond), last.Started.Add(day))), "")
		r.want("its source", last.Source.String(), "127.0.0.1")

		r.sql(`WITH RECURSIVE counted (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counted WHERE n < 10000)
			INSERT INTO lohibot.servers (name, server, since, started_at) SELECT 'test.s' || n || '.', '127.0.9.1', ` + r.in(-week) + `, ` + r.in(-week) + ` FROM counted`)
		_, err := r.RequestsTo(r.Context(), last.Server, time.Time{}, time.Now())
		r.want("too many", fmt.Sprint(err), r.name+": more than 10000 visits asked 127.0.9.1 in that time: give a shorter one")
		r.want("a shorter time", describe(r.requestsTo("127.0.9.1", time.Now().Add(-day), time.Now().Add(day))), describe(all))
	})
}

func TestP7OptOutErasesThePathsAndKeepsTheTimes(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.place("127.0.9.1", "a.test", "shop.a.test", "b.test", "me.github.io")
		r.web.Handle("*/*", crawlertest.Page())
		r.web.Handle("a.test/", crawlertest.Page("https://shop.a.test/secret"))
		r.web.Handle("shop.a.test/secret", crawlertest.Page("/secret2"))
		r.web.Handle("shop.a.test/secret2", crawlertest.Page("https://a.test/public"))
		r.web.Handle("b.test/", crawlertest.Page("/secret?secret"))
		r.web.Handle("me.github.io/", crawlertest.Page("/secret"))
		arrived, release := r.hold("a.test/public")
		r.add("https://a.test/", "https://b.test/", "https://me.github.io/")
		r.work()
		r.delivered(2)
		<-arrived
		before := r.allRequestsTo("127.0.9.1")
		for _, domain := range []string{"shop.a.test", "b.test", "github.io"} {
			r.must(r.OptOut(r.Context(), domain))
		}
		for i, q := range before {
			if origin, _, _ := strings.Cut(strings.TrimPrefix(q.URL, "https://"), "/"); origin != "a.test" {
				before[i].URL, before[i].Erased = "https://"+origin, true
			}
		}
		r.want("the record", fmt.Sprint(r.allRequestsTo("127.0.9.1")), fmt.Sprint(before))
		r.until("the paths to leave the storage", func() bool { return !strings.Contains(r.stored(), "secret") })

		release()
		r.settle()
		if got := describe(r.requests("a.test")); strings.Contains(got, "secret") || !strings.Contains(got, "shop.a.test 200 | a.test/public 200") {
			r.Errorf("after the visit the record has %s", got)
		}
	})
}

func TestRecordKeepsFiveVisitsUntilTheSiteIsRemoved(t *testing.T) {
	skipIfShort(t)
	onBothLists(t, func(r *rig) {
		r.place("127.0.9.1", "a.test")
		r.web.Handle("*/", crawlertest.Page())
		r.web.Handle("b.test/robots.txt", redirect("https://a.test/robots.txt"))
		count := func() string {
			own, others := map[time.Time]bool{}, map[time.Time]bool{}
			for _, q := range r.allRequestsTo("127.0.9.1") {
				map[bool]map[time.Time]bool{true: own, false: others}[q.Via == ""][q.Visit] = true
			}
			return fmt.Sprint(len(own), len(others), len(r.history("a.test").Visits))
		}
		visit := func(site string) {
			for range 7 {
				r.skip(time.Hour)
				r.must(r.MakeDue(r.Context(), site))
				r.settle()
			}
		}
		r.cfg.Crawler.Bot, r.cfg.Crawler.UserAgent, r.cfg.Crawler.Budget = verify.Bot{}, "MyBot", 100
		r.add("https://a.test/")
		r.work()
		r.settle()
		visit("a.test")
		r.want("visits with requests, with a Via, and in all", count(), "5 0 8")
		r.skip(time.Hour)
		r.add("https://b.test/")
		r.settle()
		visit("b.test")
		r.want("after another site's redirects", count(), "5 5 13")
		r.sql(`UPDATE lohibot.totals SET sites = NULL WHERE (SELECT count(*) FROM lohibot.servers WHERE name = 'test.a.') <> 10`) // fails unless it is 10

		r.must(r.Remove(r.Context(), "a.test"))
		r.want("after Remove", count()+describe(r.requests("a.test")), "0 0 13")
		r.sql(`UPDATE lohibot.totals SET sites = NULL WHERE EXISTS (SELECT 1 FROM lohibot.servers WHERE name = 'test.a.')`)
	})
}
