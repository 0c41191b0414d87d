//go:build unix

package feed_test

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

func TestRestoredIndexGoesOnFromItsOwnPosition(t *testing.T) {
	t.Parallel()
	d, m := newDatabase(t), newMirror(t)
	d.put(visit("old", "a.test"), visit("old", "b.test"), visit("old", "c.test"))
	catchUp(t, d.url, m)
	must(t, m.Close())
	backup, err := os.ReadFile(m.file)
	must(t, err)

	m = openMirror(t, m.file)
	d.put(visit("new", "a.test"))
	must(t, d.OptOut(t.Context(), "b.test"))
	catchUp(t, d.url, m)
	must(t, m.Close())

	must(t, os.WriteFile(m.file, backup, 0o600))
	m = openMirror(t, m.file)
	catchUp(t, d.url, m)
	m.want("a.test=new c.test=old")
	if sent := m.take(); !slices.Equal(sent, []string{"purge b.test", "a.test"}) {
		t.Errorf("it sent %q", sent)
	}
}

// A swappable is an index on a server, which can be lost while its follower runs.
type swappable struct{ atomic.Pointer[mirror] }

func (s *swappable) Put(ctx context.Context, r *crawler.Result) error { return s.Load().Put(ctx, r) }
func (s *swappable) Position(ctx context.Context) (string, error)     { return s.Load().Position(ctx) }
func (s *swappable) SetPosition(ctx context.Context, p string) error {
	return s.Load().SetPosition(ctx, p)
}

func (s *swappable) Sites(ctx context.Context, after string, limit int) ([]string, error) {
	return s.Load().Sites(ctx, after, limit)
}

func TestIndexThatIsLostInTheMiddleOfARoundIsRebuilt(t *testing.T) {
	t.Parallel()
	d, lost, empty := newDatabase(t), newMirror(t), newMirror(t)
	d.putMany("x", 10)
	var sink swappable
	sink.Store(lost)
	lost.before = func(_ context.Context, r *crawler.Result) error {
		if r.Site == "s005.test" {
			sink.Store(empty)
		}
		return nil
	}
	catchUp(t, d.url, &sink)
	empty.wantAsRebuilt(d.url)
}

func TestRestoredDatabaseIsCopiedAgain(t *testing.T) {
	t.Parallel()
	for name, backUp := range map[string]func(*testing.T, *pgtest.Server) string{
		"files": func(t *testing.T, s *pgtest.Server) string { return s.Copy(t, false).URL },
		"dump": func(t *testing.T, s *pgtest.Server) string {
			url := pgtest.Start(t, "-c fsync=off").URL
			pgtest.Exec(t, url, s.Dump(t))
			return url
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := pgtest.Start(t, "-c fsync=off")
			d, m, log := openDatabase(t, server.URL), newMirror(t), new(transcript)
			burn(t, d.url, 200) // so that the dump's numbers are ahead of the new server's
			must(t, d.OptOut(t.Context(), "a.test"))
			must(t, d.OptIn(t.Context(), "a.test"))
			d.put(visit("old", "a.test"), visit("old", "b.test"))
			restored := openDatabase(t, backUp(t, server))

			d.put(visit("lost", "b.test"), visit("lost", "c.test"))
			catchUp(t, d.url, m)
			restored.put(visit("again", "c.test"), visit("again", "d.test"))
			if name == "files" {
				burn(t, restored.url, 50) // past the follower's position
			}
			f := follow(t, restored.url, m, log.logger())
			f.sync()
			m.want("a.test=old b.test=old c.test=again d.test=again")
			if !log.has("has been restored") {
				t.Error("the log does not say why")
			}

			m.take()
			burn(t, restored.url, 400)
			restored.put(visit("new", "d.test"))
			f.sync()
			if sent := m.take(); !slices.Equal(sent, []string{"d.test"}) {
				t.Errorf("later it sent %q", sent)
			}
		})
	}
}

// burn uses up numbers of transactions.
func burn(t *testing.T, url string, n int) {
	t.Helper()
	pgtest.Exec(t, url, strings.Repeat("BEGIN; SELECT pg_current_xact_id(); COMMIT;", n))
}

func TestVacuumIsNoRestoreAndHidesNoChange(t *testing.T) {
	t.Parallel()
	d, m := newDatabase(t), newMirror(t)
	d.put(visit("x", "a.test"), visit("x", "b.test"))
	catchUp(t, d.url, m)
	m.take()
	d.put(visit("x", "c.test"))
	must(t, d.OptOut(t.Context(), "a.test"))
	pgtest.Exec(t, d.url, `VACUUM (FULL, FREEZE) pages.changes, pages.versions, lohibot.withdrawals`)
	catchUp(t, d.url, m)
	if sent := m.take(); !slices.Equal(sent, []string{"purge a.test", "c.test"}) {
		t.Errorf("it sent %q", sent)
	}
}

func TestAnotherFleetReplacesTheSitesButAnEmptyOneErasesNothing(t *testing.T) {
	t.Parallel()
	first, other, m := newDatabase(t), newDatabase(t), newMirror(t)
	first.put(visit("first", "a.test"), visit("first", "m.test"), visit("first", "z.test"))
	catchUp(t, first.url, m)

	must(t, other.OptOut(t.Context(), "z.test"))
	f := follow(t, other.url, m, quiet)
	until(t, "a refusal", func() bool { return f.Progress().Err != nil })
	if err := f.Progress().Err; !strings.Contains(err.Error(), "is it the right database?") {
		t.Error(err)
	}
	m.want("a.test=first m.test=first")

	older := visit("other", "m.test")
	older.Started = time.Now().AddDate(-1, 0, 0)
	other.put(older)
	f.sync()
	m.want("m.test=other")
}

func TestClockThatWasAheadFreezesNoSite(t *testing.T) {
	t.Parallel()
	d, m := newDatabase(t), newMirror(t)
	d.put(visit("old", "a.test"))
	pgtest.Exec(t, d.url, `CREATE FUNCTION public.now() RETURNS timestamptz LANGUAGE sql RETURN pg_catalog.now() + interval '1 year'`)
	var isStored atomic.Bool
	m.before = func(ctx context.Context, r *crawler.Result) error { // it is killed before it can note the Put
		err := m.Index.Put(ctx, r)
		isStored.Store(err == nil && time.Until(r.Started) > time.Hour)
		<-ctx.Done()
		return ctx.Err()
	}
	f := follow(t, pgtest.WithSetting(d.url, "search_path=public,pg_catalog"), m, quiet)
	until(t, "a result from the future", isStored.Load)
	f.stop()

	m.before = nil
	d.put(visit("new", "a.test"))
	catchUp(t, d.url, m)
	m.want("a.test=new")
}
