//go:build unix

package list_test

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

// BenchmarkStoredSite discovers and visits sites of one page with 20 links, half
// to listed sites and half to new candidates. Each listed site has a vote, a
// memory and a visit. The processor time includes the fake web's, and not
// PostgreSQL's, whose work is counted in blocks.
//
//	go test ./crawler/list -run '^$' -bench StoredSite -benchtime 1000x
func BenchmarkStoredSite(b *testing.B) {
	for _, listed := range []int{10_000, 1_000_000} {
		b.Run(fmt.Sprint("solo/listed=", listed), func(b *testing.B) {
			measureStoredSite(b, newRig(b, openSolo(b)), listed, map[string]func() float64{"cpu-ms/op": cpuMillis})
		})
		b.Run(fmt.Sprint("fleet/listed=", listed), func(b *testing.B) {
			url := pgtest.Start(b, "-c shared_preload_libraries=pg_stat_statements").URL
			pgtest.Exec(b, url, "CREATE EXTENSION pg_stat_statements")
			number := func(query string) func() float64 {
				return func() float64 { return pgtest.Query[float64](b, url, query) }
			}
			measureStoredSite(b, newRig(b, openFleet(b, url)), listed, map[string]func() float64{
				"cpu-ms/op":     cpuMillis,
				"blocks/op":     number("SELECT sum(shared_blks_hit + shared_blks_read)::float8 FROM pg_stat_statements"),
				"statements/op": number("SELECT sum(calls)::float8 FROM pg_stat_statements"),
			})
			for _, table := range []string{"votes", "trust", "mentions"} {
				b.ReportMetric(number(fmt.Sprintf("SELECT pg_total_relation_size('lohibot.%[1]s') / count(*)::float8 FROM lohibot.%[1]s", table))(), table+"-B/row")
			}
		})
	}
}

// BenchmarkRecord visits sites six times. They have 20 pages that always change, with paths of 32 bytes.
// It reports what the full record of a site adds to PostgreSQL's tables and indexes, free space included.
//
//	go test ./crawler/list -run '^$' -bench Record -benchtime 1x
func BenchmarkRecord(b *testing.B) {
	const sites = 200
	url := pgtest.Database(b)
	r := newRig(b, openFleet(b, url))
	var served atomic.Int64
	r.web.Handle("*/*", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "<!doctype html><title>Version %d</title>%20000s", served.Add(1), "")
		for _, path := range numbered("/a-section/the-name-of-a-page%03d", 20) {
			fmt.Fprintf(w, `<a href="%s">more</a>`, path)
		}
	}))
	r.add(numbered("an-example-%d.test", sites)...)
	r.work()
	for range 6 * b.N {
		r.passWeeks(1)
		r.sql("VACUUM lohibot.visits, lohibot.servers") // as its autovacuum would
	}
	r.sql(`CREATE TABLE bare WITH (fillfactor = 80) AS SELECT site, epoch, worker, via, started_at, requests, pages, outcome, error FROM lohibot.visits`)
	for unit, query := range map[string]string{
		"requests/site":  `SELECT sum(cardinality(string_to_array(record, E'\n')) - 2) FROM lohibot.visits WHERE record <> ''`,
		"text-B/site":    `SELECT sum(length(record)) FROM lohibot.visits`,
		"visits-B/site":  `SELECT pg_table_size('lohibot.visits') - pg_table_size('bare')`,
		"servers-B/site": `SELECT pg_relation_size('lohibot.servers') + pg_indexes_size('lohibot.servers')`,
	} {
		b.ReportMetric(pgtest.Query[float64](b, url, "SELECT ("+query+")::float8")/sites, unit)
	}
}

func cpuMillis() float64 {
	var used syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &used) // the arguments are valid
	return float64(used.Utime.Nano()+used.Stime.Nano()) / 1e6
}

func measureStoredSite(b *testing.B, r *rig, listed int, meters map[string]func() float64) {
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
	if r.isShared {
		r.sql("ANALYZE") // as its autovacuum would; nothing analyzes an SQLite file
	}
	var sites atomic.Int64
	r.web.Handle("*/", http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		n := int(sites.Add(1))
		targets := numbered(fmt.Sprintf("s%d-%d-%%d.test", n*7919%listed, n), 10) // spread over the indexes
		for i := range 10 {
			targets = append(targets, fmt.Sprintf("s%d.test", (n*10+i)*7919%listed))
		}
		linksTo(targets...).ServeHTTP(w, req)
	}))
	const seeds = 200
	r.add(numbered("seed%d.test", seeds)...)
	r.cfg.Discover, r.cfg.MaxSites, r.cfg.Grace = []string{"test"}, 2_000_000, time.Millisecond
	stored, measured := make(chan struct{}), make(chan struct{})
	defer close(measured)
	r.refuse = func(context.Context, *crawler.Result) error {
		select {
		case stored <- struct{}{}:
		case <-measured:
		}
		return nil
	}
	r.work()
	for range seeds {
		<-stored
	}
	before := map[string]float64{}
	for unit, read := range meters {
		before[unit] = read()
	}
	for b.Loop() {
		<-stored
	}
	for unit, read := range meters {
		b.ReportMetric((read()-before[unit])/float64(b.N), unit)
	}
}
