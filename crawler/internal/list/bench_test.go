//go:build unix

package list_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/pgtest"
)

// BenchmarkStoredSite visits sites of one page with 20 links, half of them to
// listed sites and half to new candidates, beside a list of the given size with
// a vote and a memory for each site.
//
//	go test ./crawler/internal/list -run '^$' -bench StoredSite -benchtime 2000x
func BenchmarkStoredSite(b *testing.B) {
	for _, kind := range []string{"solo", "fleet"} {
		for _, listed := range []int{10_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/listed=%d", kind, listed), func(b *testing.B) {
				if kind == "solo" {
					measureStoredSite(b, newRig(b, openSolo(b)), listed)
				} else {
					measureStoredSite(b, newRig(b, openFleet(b, pgtest.Start(b, "").URL)), listed)
				}
			})
		}
	}
}

func measureStoredSite(b *testing.B, r *rig, listed int) {
	skipTriggers := map[string]string{"fleet": "SET session_replication_role = replica;"}[r.name] // only to set up sooner
	r.sql(fmt.Sprintf(`
		WITH RECURSIVE counted (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counted WHERE n + 1 < %d)
		INSERT INTO lohibot.sites (site, seed, epoch, outcome, due_at, wake_at)
		SELECT 's' || n || '.test', 's' || n || '.test/', 1, 'completed', %[2]s, %[2]s FROM counted;
		INSERT INTO lohibot.trust SELECT site, 0.001, false FROM lohibot.sites;
		%[3]s
		INSERT INTO lohibot.votes SELECT site, 'v' || site, 'v' || site, 0.001 FROM lohibot.sites;
		INSERT INTO lohibot.memories SELECT site, site FROM lohibot.sites;
		INSERT INTO lohibot.mentions SELECT site, 'test.' || site FROM lohibot.sites;
		INSERT INTO lohibot.visits (site, epoch, worker, via, started_at) SELECT site, 1, '', '', due_at FROM lohibot.sites`, listed, r.in(week), skipTriggers))
	r.sql("ANALYZE")
	const warmUp = 200
	sites := 0
	r.web.Handle("*/", http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		var n int
		_, _ = fmt.Sscanf(req.Host, "s%d-new.test", &n) // the names are ours
		targets := numbered("s"+fmt.Sprint(n*7919%listed)+"-candidate%d.test", 10)
		for i := range 10 {
			targets = append(targets, fmt.Sprintf("s%d.test", (n*10+i)*7919%listed))
		}
		linksTo(targets...).ServeHTTP(w, req)
	}))
	r.add(numbered("s%d-new.test", 10_000)...)
	r.cfg.Discover, r.cfg.MaxSites, r.cfg.Grace = []string{"test"}, 1, time.Millisecond
	stored := make(chan struct{}, 10_000)
	r.refuse = func(context.Context, *crawler.Result) error {
		stored <- struct{}{}
		return nil
	}
	r.work()
	for range warmUp {
		<-stored
	}
	for b.Loop() {
		sites++
		if warmUp+sites > cap(stored) {
			b.Fatal("run it with -benchtime 2000x")
		}
		<-stored
	}
}
