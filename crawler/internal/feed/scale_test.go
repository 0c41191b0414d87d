//go:build unix

package feed_test

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

// fill stores sites without going through Put. Each page has one link.
func (d *database) fill(sites, pagesEach int) {
	pgtest.Exec(d.tb, d.url, fmt.Sprintf(`
		INSERT INTO pages.latest SELECT 'm' || i || '.test', now(), NULL, 1 FROM generate_series(1, %d) AS i;
		INSERT INTO pages.changes SELECT site, false FROM pages.latest;
		INSERT INTO lohibot.withdrawals SELECT 'out-' || site, true, now() FROM pages.latest;
		INSERT INTO pages.records (url, page_key, site, title, description, headings, anchors)
		SELECT 'https://' || site || '/' || i, site || '/' || i, site, 'A title', repeat('word ', 30), '[{"level": 1, "text": "A heading"}]', '{Home}'
		FROM pages.latest, generate_series(1, %d) AS i;
		INSERT INTO pages.links (source, target, page_key, text) SELECT url, 'https://hub.test/', 'hub.test', 'The hub' FROM pages.records;
		ANALYZE`, sites, pagesEach))
}

// rowsRead closes the database's other connections, as only then are their counts sure to be in.
func (d *database) rowsRead() int {
	const others = ` FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND backend_type = 'client backend'`
	until(d.tb, "the connections to end", func() bool {
		return pgtest.Query[int](d.tb, d.url, `SELECT count(pg_terminate_backend(pid))`+others) == 0
	})
	return pgtest.Query[int](d.tb, d.url, `SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables) + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes)`)
}

// A tally is a Copy that only counts.
type tally struct {
	puts     atomic.Int64
	position string
}

func (s *tally) Put(context.Context, *crawler.Result) error         { s.puts.Add(1); return nil }
func (s *tally) Position(context.Context) (string, error)           { return s.position, nil }
func (s *tally) SetPosition(_ context.Context, p string) error      { s.position = p; return nil }
func (*tally) Sites(context.Context, string, int) ([]string, error) { return nil, nil }

func TestWorkGrowsWithTheChangesAndNotWithTheFleet(t *testing.T) {
	t.Parallel()
	const sites = 12_000
	d, sink := newDatabase(t), new(tally)
	d.fill(sites, 1)
	before := d.rowsRead()
	f := follow(t, d.url, sink, quiet)
	until(t, "an estimate", func() bool { return f.Progress().Total == sites })
	f.sync()
	f.stop()
	if read := d.rowsRead() - before; sink.puts.Load() != sites || read > 30*sites {
		t.Errorf("catching up took %d results and %d rows", sink.puts.Load(), read)
	}

	d = openDatabase(t, d.url)
	d.putMany("x", 3)
	must(t, d.OptOut(t.Context(), "m7.test"))
	before = d.rowsRead()
	f = follow(t, d.url, sink, quiet)
	f.sync()
	f.sync()
	f.stop()
	if read := d.rowsRead() - before; sink.puts.Load() != sites+4 || read > sites/10 {
		t.Errorf("four changes took %d results and %d rows", sink.puts.Load()-sites, read)
	}
}

func BenchmarkCatchUp(b *testing.B) {
	const sites = 5000
	d := newDatabase(b)
	d.fill(sites, 20)
	for b.Loop() {
		catchUp(b, d.url, new(tally))
	}
	b.ReportMetric(float64(b.N*sites)/b.Elapsed().Seconds(), "sites/s")
}

// BenchmarkOptOut measures the time until the pages have left an index that is busy catching up.
func BenchmarkOptOut(b *testing.B) {
	d, m := newDatabase(b), newMirror(b)
	d.fill(5000, 20)
	follow(b, d.url, m, quiet)
	var waits []time.Duration
	first := func() (sites []string) {
		until(b, "a site", func() bool {
			var err error
			sites, err = m.Sites(b.Context(), "", 1)
			return err == nil && len(sites) > 0
		})
		return sites
	}
	for b.Loop() {
		site := first()[0]
		must(b, d.OptOut(b.Context(), site))
		start := time.Now()
		until(b, "the purge", func() bool {
			pages, err := m.Pages(b.Context(), site)
			return err == nil && len(pages) == 0
		})
		waits = append(waits, time.Since(start))
	}
	b.ReportMetric(slices.Max(waits).Seconds(), "s-at-worst")
}
