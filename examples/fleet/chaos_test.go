//go:build linux

package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

var long = flag.Bool("long", false, "run the chaos test on 500 sites")

const (
	chaosLease = 2 * time.Second
	chaosDelay = 30 * time.Millisecond
)

var sources = []string{"127.0.0.98", "127.0.0.121"}

// A chaos is a fleet of worker processes that things happen to.
type chaos struct {
	*deployment
	server   *pgtest.Server
	sites    int
	flags    string // more of them, for each worker
	rnd      *rand.Rand
	workers  [4]process
	thaws    map[netip.Addr][]time.Time
	optedOut map[string]time.Time // when the command returned
}

func pages(n int) http.Handler {
	var links []string
	for i := range n {
		links = append(links, fmt.Sprint("/", i))
	}
	return crawlertest.Page(links...)
}

func (c *chaos) start(i int) {
	c.workers[i] = c.startWorker(fmt.Sprintf("-source-ip %s -name w%d -delay %v -lease %v -concurrency 5 %s", sources[i%2], i, chaosDelay, chaosLease, c.flags))
}

// kill picks the worker whose visit has only just begun, so that one is cut short.
func (c *chaos) kill() {
	i := -1
	for tries := 0; i < 0 && tries < 200; tries++ {
		time.Sleep(10 * time.Millisecond)
		i = pgtest.Query[int](c, c.url, `SELECT coalesce((
			SELECT substr(worker, 2)::int FROM lohibot.visits AS v JOIN lohibot.sites USING (site, epoch)
			WHERE v.outcome = '' AND via = '' AND requests < 3 AND lease_until > now() ORDER BY started_at DESC LIMIT 1), -1)`)
	}
	i = max(i, 0) // if all sites are done, any worker will do
	c.workers[i].kill()
	c.start(i)
}

func (c *chaos) freeze() {
	i := c.rnd.IntN(len(c.workers))
	_ = c.workers[i].Process.Signal(syscall.SIGSTOP)
	time.Sleep(chaosLease * 3 / 2)
	from := netip.MustParseAddr(sources[i%2])
	c.thaws[from] = append(c.thaws[from], time.Now())
	_ = c.workers[i].Process.Signal(syscall.SIGCONT)
}

func (c *chaos) restartDatabase() {
	c.server.Crash(c)
	time.Sleep(time.Duration(c.rnd.Int64N(int64(chaosLease * 3 / 2))))
	c.server.Up(c)
}

// optOut picks a site that is being asked just now.
func (c *chaos) optOut() {
	if requests := c.web.Requests(); len(requests) > 0 {
		site := requests[len(requests)-1].Host
		c.do(0, "opt-out "+site)
		if c.optedOut[site].IsZero() {
			c.optedOut[site] = time.Now()
		}
	}
}

func (c *chaos) isDone() bool {
	return c.count("lohibot.sites WHERE due_at < now() + interval '6 days'")+c.count("lohibot.outbox") == 0
}

func newChaos(t *testing.T, sites int) *chaos {
	c := &chaos{server: pgtest.Start(t, "-c fsync=off"), sites: sites, rnd: rand.New(rand.NewPCG(5, 5)), thaws: map[netip.Addr][]time.Time{}, optedOut: map[string]time.Time{}}
	c.deployment = deploy(t, c.server.URL)
	return c
}

// untilMidVisit returns soon after a request has arrived, so that a mishap finds visits under way on a slow machine too.
func (c *chaos) untilMidVisit() {
	before := len(c.web.Requests())
	c.until("more requests", func() bool {
		return len(c.web.Requests()) > before+20 || c.count("lohibot.sites WHERE due_at < now() + interval '5 s'") == 0
	})
}

func TestPromisesUnderChaos(t *testing.T) {
	c := newChaos(t, 60)
	if *long {
		c.sites = 500
	}
	site := pages(30)
	c.web.Handle("*/*", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(chaosDelay) // long enough for an overlap to show
		site.ServeHTTP(w, r)
	}))
	for i := 1; i < c.sites; i += 10 {
		c.web.Handle(fmt.Sprintf("s%d.test/robots.txt", i), http.RedirectHandler(fmt.Sprintf("https://s%d.test/rules", i+1), http.StatusFound))
	}
	c.do(0, "migrate")
	c.addSites(c.sites)
	pgtest.Exec(t, c.url, `INSERT INTO pages.records (url, page_key, site, title, description, headings, anchors)
		SELECT 'https://' || site || '/older', site || '/older', site, 'older', '', '[]', '{}' FROM lohibot.sites`)
	for i := range c.workers {
		c.start(i)
	}

	mishaps := []func(){c.kill, c.optOut, c.freeze, c.kill, c.restartDatabase, c.optOut}
	done := 0
	for ; done < len(mishaps) || *long && c.count("lohibot.sites WHERE epoch = 0") > 0; done++ {
		time.Sleep(time.Duration(c.rnd.IntN(400)) * time.Millisecond)
		c.untilMidVisit()
		mishaps[done%len(mishaps)]()
	}
	// Retries come ever later, so skip ahead: for good if the robots.txt lies on a site that may have no budget left.
	c.until("all sites to be done", func() bool {
		pgtest.Exec(t, c.url, `
			UPDATE lohibot.sites SET due_at = now() + interval '7 days', wake_at = now() + interval '7 days'
			WHERE outcome IN ('vetoed', 'unavailable') AND site LIKE '%1.test' AND put_off >= 2 AND lease_until < now();
			UPDATE lohibot.sites SET due_at = now(), wake_at = now() WHERE due_at BETWEEN now() + interval '2 s' AND now() + interval '6 days'`)
		return c.isDone()
	})
	t.Logf("%d mishaps, %d requests; %s", done, len(c.web.Requests()), c.do(0, "status"))
	c.judgeRequests(7 * 24 * time.Hour)
	c.judgeStore()
}

// afterThaw reports whether a request may be the one that a frozen process had been allowed.
func (c *chaos) afterThaw(r crawlertest.Request) bool {
	return slices.ContainsFunc(c.thaws[r.From], func(t time.Time) bool { return r.Start.After(t) && r.Start.Sub(t) < chaosLease })
}

func (c *chaos) judgeRequests(interval time.Duration) {
	spent, late, last, from := map[string][]crawlertest.Request{}, map[string]int{}, map[string]crawlertest.Request{}, map[string]int{}
	excused := 0
	for _, r := range c.web.Requests() {
		from[r.From.String()]++
		if r.Path != "/robots.txt" {
			spent[r.Host] = append(spent[r.Host], r)
		}
		if since, ok := c.optedOut[r.Host]; ok && r.Start.After(since) {
			late[r.Host]++
		}
		if before, ok := last[r.Host]; ok && r.Start.Sub(before.End) < chaosDelay {
			if c.afterThaw(r) || c.afterThaw(before) {
				excused++
			} else {
				c.Errorf("P3: %s from %s came %v after the end of %s from %s", r.URL, r.From, r.Start.Sub(before.End), before.URL, before.From)
			}
		}
		last[r.Host] = r
	}
	for site, requests := range spent {
		if late[site] > 1 {
			c.Errorf("P7: %s got %d requests after its opt-out", site, late[site])
		}
		for i := 20; i < len(requests); i++ {
			if span := requests[i].Start.Sub(requests[i-20].Start); span < interval {
				c.Errorf("P1: %s got 21 requests in %v", site, span)
			}
		}
	}
	if len(from) != 2 || from[sources[0]] == 0 || from[sources[1]] == 0 {
		c.Errorf("P9: requests came from %v", from)
	}
	c.Logf("requests by source: %v; too close just after a thaw: %d; under way at an opt-out: %d of %d", from, excused, len(late), len(c.optedOut))
}

func (c *chaos) judgeStore() {
	var whole, merged, kept int
	for i := range c.sites {
		site := fmt.Sprintf("s%d.test", i)
		titles := pgtest.Query[[]string](c, c.url, "SELECT ARRAY(SELECT title FROM pages.records WHERE site = '"+site+"')")
		_, isOptedOut := c.optedOut[site]
		switch hasOlder := slices.Contains(titles, "older"); {
		case isOptedOut && len(titles) == 0:
		case !isOptedOut && !hasOlder && len(titles) >= 19 && slices.ContainsFunc(titles, func(s string) bool { return strings.HasSuffix(s, "/") }):
			whole++
		case !isOptedOut && hasOlder && len(titles) > 1:
			merged++
		case !isOptedOut && hasOlder:
			kept++
		default:
			c.Errorf("%s, opted out %t, has the records %q", site, isOptedOut, titles)
		}
	}
	c.Logf("replaced: %d; merged: %d; due in the next interval with only their older records: %d", whole, merged, kept)
	if unfinished := c.count("lohibot.visits WHERE outcome = '' AND via = ''"); unfinished == 0 || whole+merged < c.sites*2/3 {
		c.Errorf("%d visits were cut short and %d sites stored: the run proves little", unfinished, whole+merged)
	}
}
