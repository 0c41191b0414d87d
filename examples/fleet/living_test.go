//go:build linux

package main

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/examples/pgtest"
)

// A livingWeb is endless: site n links to sites 2n+1 and 2n+2. Each site has
// twelve pages with ETags, of which one can get a new title.
type livingWeb struct {
	edition     atomic.Int64
	notModified atomic.Int64
}

func (l *livingWeb) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	time.Sleep(chaosDelay) // long enough for an overlap to show
	var n int
	_, _ = fmt.Sscanf(r.Host, "s%d.test", &n) // the names are ours
	page := "<title>" + r.Host + r.URL.Path + "</title>"
	switch {
	case r.URL.Path == "/":
		page += fmt.Sprintf(`<a href="//s%d.test/">left</a> <a href="//s%d.test/">right</a>`, 2*n+1, 2*n+2)
		for name := range strings.FieldsSeq("a b c d e f g h i j news") {
			page += fmt.Sprintf(`<a href="/%[1]s">%[1]s</a>`, name)
		}
	case r.URL.Path == "/news":
		page = fmt.Sprintf("<title>Edition %d</title>", l.edition.Load())
	case strings.Contains(r.URL.Path, "."):
		http.NotFound(w, r)
		return
	}
	etag := fmt.Sprintf(`"%d"`, map[bool]int64{true: l.edition.Load()}[r.URL.Path == "/news"])
	w.Header().Set("ETag", etag)
	if r.Header.Get("If-None-Match") == etag {
		l.notModified.Add(1)
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("Content-Type", "text/html")
	fmt.Fprint(w, page)
}

func TestDiscoveryAndRevisitsUnderChaos(t *testing.T) {
	const interval = 2 * time.Second
	c, web := newChaos(t, 20), new(livingWeb)
	c.flags = fmt.Sprintf("-interval %v -discover test -max-sites %d", interval, c.sites)
	c.web.Handle("*/*", web)
	c.do(0, "migrate")
	c.addSites(1)
	for i := range c.workers {
		c.start(i)
	}
	suffer := func(mishaps ...func()) {
		for _, mishap := range mishaps {
			c.untilMidVisit()
			mishap()
		}
	}

	suffer(c.kill, c.freeze, c.kill, c.restartDatabase)
	c.until("the list to be full and stored", func() bool { return c.count("pages.records") == 12*c.sites })
	web.edition.Add(1)
	suffer(c.kill, c.optOut, c.freeze, c.kill)
	c.until("the change to reach the store, and the opted-out site to leave it", func() bool {
		return c.count("pages.records WHERE title = 'Edition 1'") == c.sites-1 && c.count("pages.records") == 12*(c.sites-1)
	})
	const cheapVisits = "lohibot.visits WHERE pages = 12 AND requests <= 5"
	c.until("cheap revisits, and all results from before the opt-out", func() bool {
		return c.count(cheapVisits) >= c.sites && c.count("lohibot.outbox JOIN lohibot.opt_outs ON started <= since") == 0
	})
	for _, worker := range c.workers {
		worker.kill()
	}

	c.judgeRequests(interval)
	hosts := map[string]bool{}
	for _, r := range c.web.Requests() {
		hosts[r.Host] = true
	}
	if len(hosts) != c.sites {
		t.Errorf("%d sites were asked", len(hosts))
	}
	for fault, rows := range map[string]string{
		"a wrong count of sites":          "lohibot.totals WHERE sites <> (SELECT count(seed) FROM lohibot.sites)",
		"a site that nobody led to":       "lohibot.sites WHERE led_by = '' AND site <> 's0.test'",
		"trust that is not its votes'":    "lohibot.trust WHERE abs(received - coalesce((SELECT sum(share) FROM lohibot.votes WHERE target = site), -1)) > 1e-9",
		"more trust than one seed allows": "(SELECT FROM lohibot.trust HAVING sum(received) > 0.85 / 0.15) AS too_much",
		"a memory of an opted-out site":   "lohibot.memories JOIN lohibot.opt_outs USING (site)",
		"a memory that mentions one":      "lohibot.mentions JOIN lohibot.opt_outs ON host = 'test.' || split_part(domain, '.', 1) || '.'",
	} {
		if c.count(rows) > 0 {
			t.Error("the database has", fault)
		}
	}
	cheap, cutShort := c.count(cheapVisits), c.count("lohibot.visits WHERE outcome = ''")
	t.Logf("%d visits, %d cheap, %d cut short; %d of %d requests got 304; %s", c.count("lohibot.visits"), cheap, cutShort,
		web.notModified.Load(), len(c.web.Requests()), pgtest.Query[string](t, c.url, "SELECT 'least trust ' || min(received) FROM lohibot.trust"))
	if cutShort == 0 || web.notModified.Load() == 0 {
		t.Error("the run proves little")
	}
}
