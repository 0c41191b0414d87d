//go:build unix

package feed_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/fleet"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

var _ fleet.Copy = (*index.Index)(nil)

func TestCatchesUpFromNothingWithProgressAndGoesOnWhereItStopped(t *testing.T) {
	t.Parallel()
	d, m, log := newDatabase(t), newMirror(t), new(transcript)
	d.putMany("old", 30)
	m.before = func(ctx context.Context, r *crawler.Result) error {
		if r.Site == "s015.test" {
			<-ctx.Done()
		}
		return ctx.Err()
	}
	f := follow(t, d.url, m, log.logger())
	until(t, "progress", func() bool { return f.Progress().Done > 2 && log.has(`"catching up with the fleet" done=1 total=30`) })
	if p := f.Progress(); p.Total != 30 || p.Done > 15 || p.Lag == 0 || p.Err != nil {
		t.Errorf("on the way: %+v", p)
	}
	f.stop()

	m.before = nil
	m.take()
	d.put(visit("new", "s000.test"))
	f = follow(t, d.url, m, log.logger())
	f.sync()
	if sent := m.take(); slices.Contains(sent, "s001.test") || sent[len(sent)-1] != "s000.test" {
		t.Errorf("after a restart it sent %v", sent)
	}
	if p := f.Progress(); p.Total != 0 || !log.has(`"caught up with the fleet"`) {
		t.Errorf("at the end: %+v", p)
	}
	f.sync()
	if sent := m.take(); sent != nil {
		t.Errorf("with nothing new it sent %v", sent)
	}
	m.wantAsRebuilt(d.url)
}

func TestAnySinkGetsWholeSitesAsTheyWereStored(t *testing.T) {
	t.Parallel()
	d := newDatabase(t)
	whole := linking(visit("whole", "www.a.test", "z.a.test", "a.test", "gone.a.test"), "b.test")
	whole.Trust, whole.Originals = 0.25, map[string]string{"https://a.test/": "https://c.test/x"}
	merge := visit("merged", "z.a.test")
	merge.Replace, merge.Gone, merge.Trust = false, []string{"https://gone.a.test/"}, 0.5
	d.put(whole, merge, &crawler.Result{Site: "a.test", Started: time.Now(), Outcome: crawler.Unreachable, Trust: 1})

	for _, mode := range []string{"cache_statement", "exec", "simple_protocol"} {
		var got []*crawler.Result
		catchUp(t, pgtest.WithSetting(d.url, "default_query_exec_mode="+mode), crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
			got = append(got, r)
			return nil
		}))
		want := *whole
		want.Seed.URL, want.Started, want.Trust = "a.test", got[0].Started, 0.5
		want.Records = []crawler.Record{whole.Records[0], merge.Records[0], whole.Records[2]}
		if len(got) != 1 || !reflect.DeepEqual(*got[0], want) {
			t.Errorf("%s: got %d results, the first\n%+v, want\n%+v", mode, len(got), *got[0], want)
		}
	}
}

func TestStoreAndFollowerTogetherKeepTheSinkContract(t *testing.T) {
	t.Parallel()
	d, m := newDatabase(t), newMirror(t)
	f := follow(t, d.url, m, quiet)
	must(t, crawlertest.TestSink(t.Context(), d.store, func() (all []crawler.Record, _ error) {
		f.sync()
		sites, err := m.Sites(t.Context(), "", 1000)
		for _, site := range sites {
			pages, err := m.Pages(t.Context(), site)
			must(t, err)
			all = append(all, pages...)
		}
		return all, err
	}))
}

func TestLateCommitIsNotMissedAndHoldsNothingUp(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "-c fsync=off")
	d := openDatabase(t, server.URL)
	for name, url := range map[string]string{"primary": d.url, "replica": server.Copy(t, true).URL} {
		late, early, out := "late-"+name+".test", "early-"+name+".test", "out-"+name+".test"
		m := newMirror(t)
		has := func(site string) bool {
			pages, _ := m.contents()
			return slices.Contains(pages, site+"=x")
		}
		d.put(visit("x", out))
		f := follow(t, url, m, quiet)
		until(t, "the first site", func() bool { return has(out) })
		slow := d.connect()
		_, err := slow.Exec(t.Context(), `BEGIN;
			CALL pages.put('`+late+`', now(), NULL, false, true, NULL, '[{"url": "https://`+late+`/", "page_key": "", "title": "x", "description": ""}]', '[]', 1);
			INSERT INTO lohibot.opt_outs (domain, site) VALUES ('`+out+`', '`+out+`')`)
		must(t, err)
		d.put(visit("x", early))
		until(t, "the later transaction", func() bool { return has(early) })
		f.sync()
		f.stop()
		follow(t, url, m, quiet).sync()
		_, err = slow.Exec(t.Context(), `COMMIT`)
		must(t, err)
		until(t, "the late commit on the "+name, func() bool { return has(late) && !has(out) })
	}
}

func TestOptOutAndRemovalNeedNoWorker(t *testing.T) {
	t.Parallel()
	d, m := newDatabase(t), newMirror(t)
	d.put(visit("x", "a.test"), linking(visit("x", "b.test", "shop.b.test"), "a.test", "c.test"), linking(visit("x", "c.test"), "b.test"), visit("x", "d.co.uk"))
	f := follow(t, d.url, m, quiet)
	f.sync()
	must(t, errors.Join(d.OptOut(t.Context(), "a.test"), d.OptOut(t.Context(), "shop.b.test"), d.Remove(t.Context(), "c.test")))
	pgtest.Exec(t, d.url, `INSERT INTO lohibot.opt_outs (domain, site) VALUES ('co.uk', 'co.uk')`) // as from a worker's file
	for _, then := range []func(){
		func() {},
		func() { // neither brings the old pages back
			_, err := d.Add(t.Context(), crawler.Seeds("c.test"))
			must(t, errors.Join(err, d.OptIn(t.Context(), "a.test")))
		},
		d.deliver,
	} {
		then()
		f.sync()
		m.want("b.test=x d.co.uk=x")
		m.wantAsRebuilt(d.url)
	}
	d.put(visit("back", "a.test"), visit("back", "c.test"))
	f.sync()
	m.want("a.test=back b.test=x c.test=back d.co.uk=x")
}

func TestFollowerThatWasAwayWithdrawsFirst(t *testing.T) {
	t.Parallel()
	for _, isDelivered := range []bool{false, true} {
		d, m := newDatabase(t), newMirror(t)
		d.put(visit("x", "out.test"), visit("x", "removed.test"), visit("x", "returns.test"))
		catchUp(t, d.url, m)
		m.take()
		d.putMany("x", 10)
		must(t, errors.Join(d.Remove(t.Context(), "removed.test"), d.OptOut(t.Context(), "returns.test"), d.OptOut(t.Context(), "out.test")))
		must(t, d.OptIn(t.Context(), "returns.test"))
		if isDelivered {
			d.deliver()
		}
		d.put(visit("back", "returns.test"), linking(visit("x", "fan.test"), "returns.test"))

		goOn := make(chan struct{})
		m.before = func(_ context.Context, r *crawler.Result) error {
			if len(r.Records) > 0 {
				<-goOn
			}
			return nil
		}
		f := follow(t, d.url, m, quiet)
		<-f.Ready()
		first := m.take()
		close(goOn)
		if want := []string{"purge out.test returns.test", "removed.test"}; !slices.Equal(first, want) {
			t.Errorf("when it was ready it had sent %q, want %q", first, want)
		}
		f.sync()
		if _, all := m.contents(); !strings.Contains(all, "https://returns.test/ back") || !strings.Contains(all, "from fan.test") {
			t.Errorf("what came after the opt-in is missing:\n%s", all)
		}
		m.wantAsRebuilt(d.url)
	}
}

func TestOptOutOvertakesAPutThatHangsOrFails(t *testing.T) {
	t.Parallel()
	for _, hangs := range []bool{true, false} {
		d, m := newDatabase(t), newMirror(t)
		d.put(visit("x", "a.test"), visit("x", "b.test"))
		var isStuck, isMended atomic.Bool
		m.before = func(ctx context.Context, r *crawler.Result) error {
			if r.Site != "b.test" || isMended.Load() {
				return nil
			}
			if isStuck.Store(true); hangs {
				<-ctx.Done()
			}
			return errors.New("the disk is full")
		}
		f := follow(t, d.url, m, quiet)
		until(t, "the Put", func() bool { return isStuck.Load() && hangs == (f.Progress().Err == nil) })
		must(t, d.OptOut(t.Context(), "a.test"))
		until(t, "the purge", func() bool { return slices.Contains(m.take(), "purge a.test") })
		isMended.Store(true)
		must(t, d.OptOut(t.Context(), "other.test"))
		f.sync()
		m.want("b.test=x")
	}
}

func TestReleasedFleetNeedsNoNewCrawl(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	for schema, folder := range map[string]string{"lohibot": "../../fleet/", "pages": "../pages/"} {
		pgtest.Exec(t, url, fmt.Sprintf(`CREATE SCHEMA %[1]s;
			CREATE TABLE %[1]s.versions (version int PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now()); INSERT INTO %[1]s.versions VALUES (1), (2)`, schema))
		for _, file := range []string{"schema1.sql", "schema2.sql"} {
			script, err := os.ReadFile(folder + file)
			must(t, err)
			pgtest.Exec(t, url, string(script))
		}
	}
	for _, site := range []string{"seed.test", "found.test", "out.test", "removed.test"} {
		pgtest.Exec(t, url, strings.ReplaceAll(`CALL pages.put('S', now(), NULL, false, true, NULL, '[
			{"url": "https://S/about", "page_key": "S/about", "title": "x", "description": ""},
			{"url": "https://S/", "page_key": "S", "title": "x", "description": ""}]', '[]')`, "S", site))
	}
	pgtest.Exec(t, url, `
		INSERT INTO lohibot.sites (site, seed, led_by, removed) VALUES
			('seed.test', 'seed.test', '', false), ('found.test', 'found.test', 'seed.test', false), ('removed.test', NULL, '', true);
		INSERT INTO lohibot.votes VALUES ('found.test', 'seed.test', 'seed.test', 0.125);
		INSERT INTO lohibot.opt_outs VALUES ('out.test', 'out.test')`)

	m := newMirror(t)
	f := follow(t, url, m, quiet)
	<-f.Ready()
	if err := f.Progress().Err; err == nil || !strings.Contains(err.Error(), "run migrate") {
		t.Errorf("before the migration: %v", err)
	}
	openDatabase(t, url)
	f.sync()
	f.stop()
	m.want("found.test/about=x found.test=x seed.test/about=x seed.test=x")
	for _, r := range m.results {
		want := map[string]float64{"seed.test": 1, "found.test": 0.125}[r.Site]
		if r.Trust != want || want > 0 && r.Records[0].URL != "https://"+r.Site+"/" {
			t.Errorf("got %+v, want the trust %v and the home page first", r, want)
		}
	}
}

func TestTrustRanksAsOnOneMachine(t *testing.T) {
	t.Parallel()
	d, followed, alone := newDatabase(t), newMirror(t), newMirror(t)
	for i, trust := range []float64{1e-6, 1, 1e-3} {
		r := visit("Bread baking", fmt.Sprintf("s%d.test", i))
		r.Trust = trust
		d.put(r)
		must(t, alone.Put(t.Context(), r))
	}
	catchUp(t, d.url, followed)
	got, err := followed.Find(t.Context(), index.Query{Text: "baking"})
	must(t, err)
	want, err := alone.Find(t.Context(), index.Query{Text: "baking"})
	must(t, err)
	if len(got.Hits) != 3 || got.Hits[0].URL != "https://s1.test/" || got.Hits[1].URL != "https://s2.test/" || !reflect.DeepEqual(got.Hits, want.Hits) {
		t.Errorf("got %+v, want %+v", got.Hits, want.Hits)
	}
}

func TestSeveralFollowWithOnlyTheRightToReadAndOutlastTheDatabase(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "-c fsync=off")
	d := openDatabase(t, server.URL)
	d.put(visit("x", "a.test"))
	pgtest.Exec(t, d.url, `
		CREATE ROLE search LOGIN; ALTER ROLE search SET default_transaction_read_only = on;
		GRANT USAGE ON SCHEMA lohibot, pages TO search; GRANT SELECT ON ALL TABLES IN SCHEMA lohibot, pages TO search;
		INSERT INTO lohibot.visits (site, epoch, worker, via) VALUES ('a.test', 1, 'crawler1', '')`)
	url, log := strings.Replace(d.url, "postgres@", "search@", 1), new(transcript)
	first, second := newMirror(t), newMirror(t)
	running := follow(t, url, first, log.logger())
	running.sync()

	server.Crash(t)
	crashed := time.Now()
	late := follow(t, url, second, quiet)
	<-late.Ready()
	until(t, "an error", func() bool { return running.Progress().Err != nil })
	if down := time.Since(crashed); late.Progress().Err == nil || running.Progress().Lag < down {
		t.Errorf("with the database down: %+v and %+v", running.Progress(), late.Progress())
	}
	first.want("a.test=x")
	first.take()

	server.Up(t)
	openDatabase(t, server.URL).put(visit("x", "b.test"))
	running.sync()
	late.sync()
	second.want("a.test=x b.test=x")
	if sent := first.take(); !slices.Equal(sent, []string{"b.test"}) {
		t.Errorf("after the crash it sent %v", sent)
	}
	until(t, "health", func() bool { return running.Progress().Err == nil && log.has("following the fleet again") })
	if h, err := late.List.History(t.Context(), "a.test"); err != nil || len(h.Visits) != 1 {
		t.Errorf("the history is %+v, %v", h, err)
	}
}

func TestWrongUseIsRefused(t *testing.T) {
	t.Parallel()
	if _, err := fleet.NewFollower("postgres://me:secret@db:port/x"); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("a bad URL gave %v", err)
	}
	f := follow(t, newDatabase(t).url, newMirror(t), quiet)
	<-f.Ready()
	for _, sink := range []crawler.Sink{nil, newMirror(t)} {
		if f.Follow(t.Context(), sink, nil) == nil {
			t.Errorf("a second Follow took the sink %T", sink)
		}
	}
}

// The position is lost at times, as when a kill comes just before it is stored.
func TestFollowedIndexEqualsARebuiltOneWhateverHappens(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			rnd, d, m := rand.New(rand.NewPCG(seed, 1)), newDatabase(t), newMirror(t)
			site := func() string { return fmt.Sprintf("s%d.test", rnd.IntN(6)) }
			domain := func() string { return []string{"", "shop."}[rnd.IntN(2)] + site() }
			var earlier string
			for step := range 160 {
				s := site()
				r := linking(visit(fmt.Sprint(step), []string{s, "shop." + s, "www." + s}[rnd.IntN(2):2+rnd.IntN(2)]...), domain(), domain())
				r.Links = slices.DeleteFunc(r.Links, func(l crawler.Link) bool { return crawler.SiteOf(l.To) == s })
				switch rnd.IntN(10) {
				case 0:
					must(t, d.OptOut(t.Context(), domain()))
				case 1, 2:
					_ = d.OptIn(t.Context(), domain()) // most have not opted out
				case 3:
					_ = d.Remove(t.Context(), s) // it may be off the list
				case 4:
					d.deliver()
				case 5:
					r.Purge = []string{"www." + s} // an opt-out that only a Guard knows of
					fallthrough
				default:
					r.Replace = rnd.IntN(2) == 0
					d.put(asAWorkerWould(t, d, r))
				}
				if step%8 == 7 {
					catchUp(t, d.url, m)
					m.wantAsRebuilt(d.url)
					position, err := m.Position(t.Context())
					must(t, err)
					if rnd.IntN(3) == 0 {
						must(t, m.SetPosition(t.Context(), earlier))
					}
					earlier = position
				}
			}
		})
	}
}

// asAWorkerWould leaves out what has opted out.
func asAWorkerWould(t *testing.T, d *database, r *crawler.Result) *crawler.Result {
	exclusions, err := d.Exclusions(t.Context())
	must(t, err)
	isOut := func(url string) bool {
		return slices.ContainsFunc(exclusions, func(e fleet.Exclusion) bool { return strings.HasSuffix(url, e.Domain+"/") })
	}
	r.Records = slices.DeleteFunc(r.Records, func(page crawler.Record) bool { return isOut(page.URL) })
	r.Links = slices.DeleteFunc(r.Links, func(l crawler.Link) bool { return isOut(l.From) || isOut(l.To) })
	return r
}
