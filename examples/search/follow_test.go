//go:build unix

package main

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/fleet"
	"github.com/lohisoft/lohibot/crawler/pgstore"
	"github.com/lohisoft/lohibot/examples/pgtest"
	"github.com/lohisoft/lohibot/politeness"
)

// crawledFleet returns a fleet at url that has stored one page of each site. No worker runs.
func crawledFleet(t *testing.T, url string, sites ...string) *fleet.Fleet {
	t.Helper()
	f, err := fleet.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(f.Close)
	store, err := pgstore.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(store.Close)
	must(t, f.Migrate(t.Context()))
	must(t, store.Migrate(t.Context()))
	_, err = f.Add(t.Context(), crawler.Seeds(sites...))
	must(t, err)

	web := emptyWeb(t)
	web.Handle("*/", crawlertest.Reply(http.StatusOK, "<title>page</title>"))
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	cfg := crawler.Config{UserAgent: "MyBot/1.0 (+https://bot.test/)", Network: web.Network(), Limits: politeness.Limits{Delay: time.Millisecond}}
	left := len(sites)
	must(t, f.Work(ctx, fleet.Config{Crawler: cfg}, crawler.SinkFunc(func(ctx context.Context, r *crawler.Result) error {
		err := store.Put(ctx, r)
		if left--; left == 0 {
			stop()
		}
		return err
	})))
	return f
}

// awaitPages waits until so many pages are found by the title that they all have.
func (s site) awaitPages(hits int) {
	s.t.Helper()
	eventually(s.t, fmt.Sprint(hits, " pages"), func() bool { return len(s.find("page")) == hits })
}

func (s site) awaitLag(isSo func(seconds float64) bool) {
	s.t.Helper()
	eventually(s.t, "the lag", func() bool {
		lag, err := strconv.ParseFloat(regexp.MustCompile(`\nlohibot_follower_lag_seconds (\S+)`).FindStringSubmatch(s.get("/metrics").body)[1], 64)
		must(s.t, err)
		return isSo(lag)
	})
}

func TestAFollowerThatMayOnlyReadOutlastsItsDatabase(t *testing.T) {
	t.Parallel()
	server, web, db := pgtest.Start(t, "-c fsync=off"), emptyWeb(t), filepath.Join(t.TempDir(), "db")
	f := crawledFleet(t, server.URL, "a.test", "b.test", "c.test")
	pgtest.Exec(t, server.URL, `CREATE ROLE search LOGIN; GRANT USAGE ON SCHEMA lohibot, pages TO search; GRANT SELECT ON ALL TABLES IN SCHEMA lohibot, pages TO search`)
	args := []string{"-db", db, "-fleet", strings.Replace(server.URL, "postgres@", "search:"+password+"@", 1)}

	p := start(t, web.Network(), args...)
	p.await(t, "caught up with the fleet")
	p.awaitPages(3)
	p.expectHealth(http.StatusOK, "ok")
	p.awaitMetrics("sites 3", `site_outcomes{outcome="completed"} 3`, "follower_sites_left 0")
	if body := p.get("/api/site?domain=a.test").body; !strings.Contains(body, `"outcome":"completed"`) {
		t.Errorf("an owner is told %s", body)
	}
	must(t, f.OptOut(t.Context(), "c.test"))
	p.awaitPages(2)

	server.Crash(t)
	expectServing := func(p program) {
		p.awaitLag(func(seconds float64) bool { return seconds > 1 })
		p.awaitPages(2)
		p.expectHealth(http.StatusOK, "degraded: the fleet's database cannot be read")
		if r := p.get("/api/site?domain=a.test"); r.status != http.StatusOK || !strings.Contains(r.body, `"title":"page"`) {
			t.Errorf("an owner is told %d %s", r.status, r.body)
		}
		p.expectNoPassword()
	}
	expectServing(p)
	p.stop()
	p = start(t, web.Network(), args...)
	expectServing(p)

	server.Up(t)
	eventually(t, "its health", func() bool { return p.get("/healthz").body == "ok\n" })
	p.awaitLag(func(seconds float64) bool { return seconds < 1 })
	eventually(t, "the removal", func() bool { return f.Remove(t.Context(), "b.test") == nil })
	p.awaitPages(1)
	p.stop()

	only := start(t, web.Network(), "-db", db)
	only.expect("site:test", "https://a.test/") // and no demo
	only.stop()

	must(t, f.OptOut(t.Context(), "a.test"))
	start(t, web.Network(), args...).expect("site:test") // what it missed is applied before it serves
	if requests := web.Requests(); len(requests) > 0 {
		t.Errorf("it crawled: %v", requests)
	}
}

func TestAFollowerShowsHowFarItHasCome(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	crawledFleet(t, url, "a.test", "b.test")
	pgtest.Exec(t, url, `ALTER TABLE pages.links RENAME TO away`) // so it can count the sites, and read none
	p := start(t, emptyWeb(t).Network(), "-db", filepath.Join(t.TempDir(), "db"), "-fleet", url)
	eventually(t, "the progress", func() bool { return strings.Contains(p.get("/").body, "0 of 2 sites") })
	p.awaitMetrics("follower_sites_left 2")
	p.expectHealth(http.StatusOK, "degraded: following the fleet fails; the log says why")

	pgtest.Exec(t, url, `ALTER TABLE pages.away RENAME TO links`)
	p.awaitPages(2)
	eventually(t, "the progress to go", func() bool { return !strings.Contains(p.get("/").body, "being filled") })
}

func TestFollowingDropsNoCrawlThatTheFleetHasNotTakenOver(t *testing.T) {
	t.Parallel()
	url, web, db := pgtest.Database(t), emptyWeb(t), filepath.Join(t.TempDir(), "db")
	f := crawledFleet(t, url, "a.test")
	web.Handle("*/", crawlertest.Reply(http.StatusOK, "<title>mine</title>"))
	follower := start(t, web.Network(), "-db", db, "-fleet", url)
	follower.await(t, "caught up")
	follower.stop()
	alone := start(t, web.Network(), "-db", db, "mine.test")
	alone.await(t, crawled)
	alone.stop()

	if code, said := once(t, "-listen", "127.0.0.1:0", "-db", db, "-fleet", url); code != 1 || !strings.Contains(said, "pages of mine.test") {
		t.Errorf("exit status %d after\n%s", code, said)
	}
	alone = start(t, web.Network(), "-db", db)
	alone.expect("mine", "https://mine.test/")
	alone.stop()

	_, err := f.Add(t.Context(), crawler.Seeds("mine.test"))
	must(t, err)
	follower = start(t, web.Network(), "-db", db, "-fleet", url)
	follower.await(t, "still has a crawl list of its own")
	follower.await(t, "caught up")
}
