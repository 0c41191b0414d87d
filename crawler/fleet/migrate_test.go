//go:build unix

package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/riverqueue/river/rivermigrate"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/examples/pgtest"
	"github.com/lohisoft/lohibot/politeness"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, url string) *Fleet {
	t.Helper()
	f, err := Open(t.Context(), url)
	must(t, err)
	t.Cleanup(f.Close)
	return f
}

func TestMigrate(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	if _, err := open(t, url).Status(t.Context()); err == nil || !strings.Contains(err.Error(), "run migrate") {
		t.Errorf("an empty database gave %v", err)
	}
	var machines sync.WaitGroup
	for range 3 {
		f := open(t, url)
		machines.Go(func() {
			if err := f.Migrate(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	machines.Wait()
	pgtest.Exec(t, url, "INSERT INTO lohibot.versions VALUES (99)")
	for _, err := range []error{open(t, url).Migrate(t.Context()), open(t, url).OptOut(t.Context(), "a.test")} {
		if err == nil || !strings.Contains(err.Error(), "newer than this program") {
			t.Errorf("a newer schema gave %v", err)
		}
	}
}

func TestConcurrencyBeyondRiversIsRefused(t *testing.T) {
	err := new(Fleet).Work(t.Context(), Config{Crawler: crawler.Config{UserAgent: "MyBot", Concurrency: 10_001}}, crawler.JSONLines(io.Discard))
	if err == nil || !strings.Contains(err.Error(), "Config.Crawler.Concurrency") {
		t.Errorf("got %v", err)
	}
}

func TestRoleThatOwnsTheSchemaButMayCreateNoneMigrates(t *testing.T) {
	t.Parallel()
	admin := pgtest.Start(t, "-c fsync=off").URL
	pgtest.Exec(t, admin, `CREATE ROLE crawl LOGIN; CREATE SCHEMA lohibot AUTHORIZATION crawl`)
	f := open(t, strings.Replace(admin, "postgres@", "crawl@", 1))
	must(t, f.Migrate(t.Context()))
	must(t, f.OptOut(t.Context(), "a.test"))
}

// The rows are as the first release writes them, and must work in every later one.
func TestStoredRowsOfVersion1(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	pgtest.Exec(t, url, `CREATE SCHEMA lohibot; CREATE TABLE lohibot.versions (version int PRIMARY KEY, applied_at timestamptz);`+version1+`;
		INSERT INTO lohibot.versions VALUES (1);
		INSERT INTO lohibot.sites (site, seed, epoch, due_at, wake_at, outcome) VALUES ('a.test', 'a.test', 1, '2999-01-01', '2999-01-01', 'deferred');
		INSERT INTO lohibot.visits VALUES ('a.test', 1, 'crawler1', '', '2020-01-01', 2, 1, 'deferred', 'busy');
		INSERT INTO lohibot.opt_outs VALUES ('b.test', 'b.test', '2020-01-01');
		INSERT INTO lohibot.outbox (started, due_at, result) VALUES ('2020-01-01Z', '2020-01-01',
			'{"Site":"a.test","Outcome":"deferred","Err":"busy","Gone":["https://a.test/x"],
			"Records":[{"url":"https://a.test/","title":"T","description":"D","headings":[{"level":1,"text":"H"}],"anchors":["A"]}],
			"Links":[{"from":"https://a.test/","to":"https://www.b.test/","text":"B"},{"from":"https://a.test/","to":"https://c.test/","text":"C"}]}')`)
	pgtest.Exec(t, url, `INSERT INTO lohibot.sites (site, seed, epoch, spent, resets_at, due_at, wake_at) VALUES ('half.test', 'half.test/', 1, 17, '2999-01-01', now(), now())`)
	f := open(t, url)
	must(t, f.Migrate(t.Context()))
	web := crawlertest.NewWeb()
	defer web.Close()
	web.Handle("*/*", crawlertest.Page("/1", "/2", "/3", "/4"))
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	results := map[string]*crawler.Result{}
	cfg := Config{Crawler: crawler.Config{UserAgent: "MyBot", Network: web.Network(), Limits: politeness.Limits{Delay: time.Millisecond}}}
	must(t, f.Work(ctx, cfg, crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
		results[r.Site] = r
		if len(results) == 2 {
			stop()
		}
		return nil
	})))

	h, err := f.History(t.Context(), "a.test")
	must(t, err)
	r := results["a.test"]
	got := fmt.Sprintln(r.Started.UTC().Year(), r.Err, r.Records, r.Links, r.Gone, h.NextVisit.Year(), h.Visits[0].Worker, h.Visits[0].Requests, h.Trust,
		results["half.test"].Spent, pgtest.Query[int](t, url, "SELECT sites FROM lohibot.totals"))
	const want = "2020 busy [{https://a.test/ T D [{1 H}] [A]}] [{https://a.test/ https://c.test/ C}] [https://a.test/x] 2999 crawler1 2 1 3 2\n"
	if got != want {
		t.Errorf("\n got %swant %s", got, want)
	}
}

func TestRiversTablesThatAreBehindAskForMigrate(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	f := open(t, url)
	must(t, f.Migrate(t.Context()))
	river, err := f.db.riverMigrator()
	must(t, err)
	_, err = river.Migrate(t.Context(), rivermigrate.DirectionDown, &rivermigrate.MigrateOpts{MaxSteps: 3})
	must(t, err)
	if err := f.Work(t.Context(), Config{Crawler: crawler.Config{UserAgent: "MyBot"}}, crawler.JSONLines(io.Discard)); err == nil || !strings.Contains(err.Error(), "run migrate") {
		t.Errorf("Work gave %v", err)
	}
	must(t, f.Migrate(t.Context()))
	must(t, f.OptOut(t.Context(), "a.test"))
}

func TestJobsFromWhenTheClockWasAheadAreRun(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	f := open(t, url)
	must(t, f.Migrate(t.Context()))
	must(t, f.OptOut(t.Context(), "a.test"))
	pgtest.Exec(t, url, `
		UPDATE lohibot.river_job SET state = 'retryable', scheduled_at = now() + interval '1 year';
		INSERT INTO lohibot.river_leader (leader_id, elected_at, expires_at) VALUES ('dead', now() + interval '1 year', now() + interval '1 year 15 s')`)
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	cfg := Config{Crawler: crawler.Config{UserAgent: "MyBot"}}
	must(t, f.Work(ctx, cfg, crawler.SinkFunc(func(context.Context, *crawler.Result) error {
		stop()
		return nil
	})))
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		t.Error("the purge was not delivered")
	}
}
