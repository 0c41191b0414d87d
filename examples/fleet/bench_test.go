//go:build linux

package main

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/examples/pgtest"
)

// The benchmarks run once each, on a server that syncs its log as in production:
//
//	go test ./examples/fleet -run '^$' -bench . -benchtime 1x

func benchDeployment(b *testing.B) *deployment {
	d := deploy(b, pgtest.Start(b, "-c shared_preload_libraries=pg_stat_statements -c pg_stat_statements.track_utility=on").URL)
	d.do(0, "migrate")
	pgtest.Exec(b, d.url, "CREATE EXTENSION pg_stat_statements")
	return d
}

func (d *deployment) number(query string) float64 { return pgtest.Query[float64](d, d.url, query) }

func BenchmarkAddMillionSeeds(b *testing.B) {
	const seeds = 1_000_000
	for b.Loop() {
		b.StopTimer()
		d := benchDeployment(b)
		b.StartTimer()
		d.addSites(seeds)
		b.ReportMetric(d.number("SELECT pg_total_relation_size('lohibot.sites')")/seeds, "B/site")
	}
}

// BenchmarkWorkers visits sites of 20 pages. With the real pause a worker is
// bound by the sites it holds open; with almost none, by the processors.
func BenchmarkWorkers(b *testing.B) {
	for _, load := range []struct {
		delay          time.Duration
		sitesPerWorker int
	}{{time.Second, 300}, {time.Millisecond, 1500}} {
		for _, workers := range []int{1, 2, 4} {
			b.Run(fmt.Sprintf("delay=%v/workers=%d", load.delay, workers), func(b *testing.B) {
				for b.Loop() {
					measureWorkers(b, workers, min(workers*load.sitesPerWorker, 3000), load.delay)
				}
			})
		}
	}
}

func measureWorkers(b *testing.B, workers, sites int, delay time.Duration) {
	d := benchDeployment(b)
	d.web.Handle("*/*", pages(30))
	d.addSites(sites)
	pgtest.Exec(b, d.url, "ANALYZE lohibot.sites; SELECT pg_stat_statements_reset()")
	const logged = "SELECT (pg_current_wal_lsn() - '0/0')::float8"
	logBefore, start := d.number(logged), time.Now()
	var running []process
	for i := range workers {
		running = append(running, d.startWorker(fmt.Sprintf("-source-ip %s -delay %v", sources[i%2], delay)))
	}
	const stored = "pages.latest /* bench */"
	for d.count(stored) < sites {
		time.Sleep(250 * time.Millisecond)
	}
	elapsed, pages := time.Since(start), float64(d.count("pages.records"))
	var cpu time.Duration
	for _, p := range running {
		_ = p.Process.Signal(os.Interrupt)
		if err := p.Wait(); err != nil {
			b.Fatal(err, p.logged())
		}
		cpu += p.ProcessState.UserTime() + p.ProcessState.SystemTime()
	}
	const ours = " FROM pg_stat_statements WHERE query NOT LIKE '%bench%' AND query NOT LIKE '%pg_stat%'"
	b.ReportMetric(float64(sites)/elapsed.Seconds(), "sites/s")
	b.ReportMetric(d.number("SELECT sum(calls)::float8"+ours)/pages, "statements/page")
	b.ReportMetric(d.number("SELECT sum(total_exec_time)"+ours)/pages, "db-ms/page")
	b.ReportMetric((d.number(logged)-logBefore)/pages, "WAL-B/page")
	b.ReportMetric(cpu.Seconds()*1000/pages, "worker-cpu-ms/page")
	b.ReportMetric(0, "ns/op")
}
