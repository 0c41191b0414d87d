//go:build unix

package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/fleet"
	"github.com/lohisoft/lohibot/crawler/solo"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

func TestImportMovesAllThatTheFileKnows(t *testing.T) {
	d := migrated(t)
	d.web.Handle("*/*", titled("Old", "/more"))
	d.web.Handle("a.test/*", titled("Old", "/more", "https://www.found.test/", "https://out.test/"))
	d.web.Handle("busy.test/", comeBackTomorrow)
	file, histories := d.newFile(), map[string]solo.History{}
	d.alone(file, func(m *machine) {
		m.cfg.Discover = []string{"test"}
		m.crawl("a.test", "busy.test", "out.test", "removed.test")
		m.must(m.OptOut(t.Context(), "out.test"))
		m.must(m.Remove(t.Context(), "removed.test"))
		m.sink = crawler.SinkFunc(func(context.Context, *crawler.Result) error { return os.ErrClosed })
		m.crawl("undelivered.test")
		for _, site := range []string{"a.test", "busy.test", "found.test", "out.test", "removed.test", "undelivered.test"} {
			h, err := m.History(t.Context(), site)
			m.must(err)
			histories[site] = h
		}
	})
	d.do(0, "import "+file, "5 sites, 6 pages and 1 opt-outs imported")
	f := d.open()
	for site, before := range histories {
		after, err := f.History(t.Context(), site)
		d.must(err)
		if got, want := fmt.Sprint(after), fmt.Sprint(before); got != want {
			t.Errorf("the history is\n%s\nand was\n%s", got, want)
		}
	}
	d.want(`SELECT url FROM pages.records`, "https://a.test/ https://a.test/more https://found.test/ https://found.test/more https://undelivered.test/ https://undelivered.test/more")
	d.want(`SELECT DISTINCT target FROM pages.links`, "https://www.found.test/")
	d.want(`SELECT site || '=' || trust FROM pages.latest WHERE home IS NOT NULL`, "a.test=1 found.test=0.425 undelivered.test=1")
	d.want(`SELECT site FROM lohibot.memories`, "a.test found.test undelivered.test")
	d.want(`SELECT host FROM lohibot.mentions WHERE host ~ 'found|out' AND site = 'a.test'`, "test.found.www.")
	d.want(`SELECT domain || '=' || source FROM lohibot.opt_outs`, "out.test=person")
	d.want(`SELECT site FROM lohibot.sites WHERE removed`, "removed.test")
	d.want(`SELECT id FROM lohibot.outbox UNION ALL SELECT id FROM lohibot.river_job`, "")

	asked := len(d.web.Requests())
	d.do(0, "add a.test busy.test new.test", "1 added")
	d.do(0, "make-due busy.test")
	d.workOff()
	if more := len(d.web.Requests()) - asked; more != d.asked("new.test") {
		t.Errorf("the fleet has asked %v", d.web.Requests()[asked:])
	}
	d.do(0, "make-due a.test")
	d.workOff()
	d.want(`SELECT unchanged FROM lohibot.sites WHERE site = 'a.test'`, "1") // so the memory was used
}

// With -opensearch, search keeps only its list in the file, and perhaps pages from before.
func TestImportOfAFileWhosePagesWentElsewhere(t *testing.T) {
	d := migrated(t)
	d.web.Handle("*/*", titled("Old", "/more"))
	file := d.newFile()
	d.alone(file, func(m *machine) {
		m.crawl("stale.test", "shut.test", "here.test", "purged.test")
		m.must(m.sink.Put(t.Context(), &crawler.Result{Site: "purged.test", Started: time.Now(), Outcome: crawler.OptedOut, Purge: []string{"purged.test"}}))
		d.web.Handle("*/*", titled("New", "/more", "https://www.here.test/"))
		d.web.Handle("shut.test/robots.txt", crawlertest.Reply(http.StatusOK, "User-agent: *\nDisallow: /", "Content-Type", "text/plain"))
		m.sink = crawler.SinkFunc(func(context.Context, *crawler.Result) error { return nil })
		m.must(errors.Join(m.MakeDue(t.Context(), "stale.test"), m.MakeDue(t.Context(), "shut.test")))
		m.crawl("new.test")
	})
	d.do(0, "import "+file, "5 sites, 6 pages")
	d.want(`SELECT DISTINCT site || '=' || title FROM pages.records`, "here.test=Old new.test=New stale.test=New")
	d.want(`SELECT DISTINCT target FROM pages.links`, "https://www.here.test/")
	d.want(`SELECT home FROM pages.latest WHERE site = 'new.test'`, "https://new.test/")
}

func TestImportIntoAFleetThatKnowsTheSites(t *testing.T) {
	d := migrated(t)
	d.web.Handle("*/*", titled("First", "/more"))
	d.web.Handle("busy-in-fleet.test/", crawlertest.Once(comeBackTomorrow, titled("Second")))
	d.web.Handle("busy-in-file.test/", crawlertest.Once(titled("First"), comeBackTomorrow))
	d.do(0, "add file-newer.test busy-in-fleet.test busy-in-file.test removed.test out.test")
	d.workOff()
	d.do(0, "remove removed.test")
	d.do(0, "opt-out out.test")

	d.web.Handle("*/*", titled("Second", "/more"))
	file := d.newFile()
	d.alone(file, func(m *machine) {
		m.crawl("file-newer.test", "fleet-newer.test", "busy-in-fleet.test", "busy-in-file.test", "removed.test", "out.test", "added.test", "found.test", "kept.test")
		m.must(errors.Join(m.Remove(t.Context(), "found.test"), m.Remove(t.Context(), "kept.test")))
	})
	d.web.Handle("*/*", titled("Third", "/more"))
	d.do(0, "add fleet-newer.test found.test kept.test")
	d.workOff()
	pgtest.Exec(t, d.url, `UPDATE lohibot.sites SET led_by = 'a.test' WHERE site = 'found.test'`)
	d.do(0, "add added.test/own")

	asked := len(d.web.Requests())
	d.do(0, "import "+file)
	d.do(0, "make-due busy-in-fleet.test busy-in-file.test")
	d.workOff()
	if more := d.web.Requests()[asked:]; len(more) > 0 {
		t.Errorf("the fleet has asked %v", more)
	}
	d.want(`SELECT DISTINCT site || '=' || title FROM pages.records`,
		"added.test=Second busy-in-file.test=First busy-in-fleet.test=Second file-newer.test=Second fleet-newer.test=Third kept.test=Third")
	d.want(`SELECT site FROM lohibot.sites WHERE removed AND seed IS NULL`, "found.test removed.test")
	d.want(`SELECT site FROM lohibot.memories WHERE site IN ('out.test', 'removed.test')`, "")
	d.do(0, "site added.test", "seed added.test/own")
	d.do(0, "site file-newer.test", "requests in this interval 6")
	d.want(`SELECT string_agg(worker, ',' ORDER BY epoch) FROM lohibot.visits WHERE site ~ 'newer' GROUP BY site`, "crawler1,laptop laptop,crawler1")
}

func TestImportEndsAVisitThatWouldForgetTheFilesBudget(t *testing.T) {
	d := migrated(t)
	d.web.Handle("*/*", titled("Old", "/more"))
	file := d.newFile()
	d.alone(file, func(m *machine) { m.crawl("a.test") })
	arrived, imported := make(chan struct{}), make(chan struct{})
	d.web.Handle("a.test/", crawlertest.Once(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		close(arrived)
		<-imported
		titled("New", "/more").ServeHTTP(w, r)
	}), titled("New")))
	d.do(0, "add a.test")
	worker := d.startWorker("-delay 1ms -timeout 1h")
	<-arrived
	asked := d.asked("a.test")
	d.do(0, "import "+file)
	close(imported)
	d.until("the visit to end", func() bool { return strings.Contains(worker.logged(), "the result is dropped") })
	d.do(0, "site a.test", "requests in this interval 4")
	d.want(`SELECT title FROM pages.records`, "Old Old")
	if d.asked("a.test") != asked {
		t.Errorf("the visit went on: %v", d.web.Requests())
	}
}

func TestARepeatedImportUndoesNothing(t *testing.T) {
	d := migrated(t)
	d.web.Handle("*/*", titled("Old", "/more"))
	d.web.Handle("busy.test/", comeBackTomorrow)
	file := d.newFile()
	d.alone(file, func(m *machine) {
		m.crawl("a.test", "busy.test", "removed.test", "out.test", "back.test")
		m.must(errors.Join(m.OptOut(t.Context(), "in.test"), m.Remove(t.Context(), "back.test")))
	})
	d.do(0, "import "+file)
	d.web.Handle("*/*", titled("New"))
	for _, change := range []string{"opt-in in.test", "opt-out out.test", "remove removed.test", "add back.test", "make-due a.test"} {
		d.do(0, change)
	}
	d.workOff()
	d.do(0, "clear-wait busy.test")

	everything := func() string {
		return pgtest.Query[string](t, d.url, `
			SELECT string_agg(query_to_xml(format('SELECT t::text FROM %I.%I AS t ORDER BY 1', schemaname, tablename), false, false, '')::text, '' ORDER BY tablename)
			FROM pg_tables WHERE schemaname IN ('lohibot', 'pages') AND tablename !~ 'river'`)
	}
	before := everything()
	moved := d.newFile() // it is the same list under any name
	d.must(os.Rename(file, moved))
	d.do(0, "import "+moved, "0 sites, 0 pages and 0 opt-outs")
	if after := everything(); after != before {
		t.Errorf("the fleet has\n%s\nand had\n%s", after, before)
	}

	d.alone(moved, func(m *machine) {
		if err := m.Work(t.Context(), m.cfg, m.sink); !errors.Is(err, solo.ErrBusy) || !strings.Contains(err.Error(), "imported into a fleet") {
			t.Errorf("a crawl of the old file ends with %v", err)
		}
		m.must(m.OptOut(t.Context(), "late.test"))
	})
	d.do(0, "import "+moved)
	d.want(`SELECT domain FROM lohibot.opt_outs`, "late.test out.test")
}

// released returns a file as a release wrote it, and then changed by a script.
func (d *deployment) released(script string, parts ...string) string {
	file := d.newFile()
	for _, part := range parts {
		d.sqlite(file, d.read(filepath.Join("../../crawler", part)))
	}
	d.sqlite(file, strings.ReplaceAll(script, "@now", fmt.Sprint(time.Now().UnixMicro()))+"; PRAGMA journal_mode = wal")
	return file
}

func (d *deployment) secondRelease(script string) string {
	return d.released(`CREATE TABLE lohibot_versions (version INTEGER PRIMARY KEY) STRICT; INSERT INTO lohibot_versions VALUES (1);`+script,
		"index/testdata/version2.sql", "solo/schema1.sql")
}

func TestImportOfTheFirstRelease(t *testing.T) {
	d := migrated(t)
	file := d.released(`UPDATE visits SET latest = @now WHERE site = 'a.test'`, "index/testdata/version1.sql")
	d.do(0, "import -interval 720h "+file, "2 pages", "no seed for 2 sites")
	d.do(0, "add a.test b.test", "2 added")
	d.do(0, "site a.test", "requests in this interval 1")
	d.do(0, "site b.test", "not before 2100-01-01")
	d.want(`SELECT round(extract(epoch FROM wake_at - now()) / 3600) FROM lohibot.sites WHERE site = 'a.test'`, "720")
	d.want(`SELECT concat_ws('|', url, title, description, headings->0->>'text', anchors) FROM pages.joined`,
		"https://a.test/|Káva|Malá kaviareň|Cœur|{Úvod} https://www.b.test/|Straße||{Pekáreň}")
}

func TestImportOfTheSecondRelease(t *testing.T) {
	d := migrated(t)
	d.web.Handle("*/*", titled("New", strings.Fields("/1 /2 /3 /4 /5 /6")...))
	file := d.secondRelease(`
		INSERT INTO lohibot_sites (site, seed, epoch, spent, resets_at, due_at, wake_at, lease_until) VALUES
			('half.test', 'https://half.test/', 1, 17, 3e16, 1, 1, 0), ('killed.test', 'killed.test/', 1, 1, 3e16, 1, 1, @now + 3600000000);
		INSERT INTO lohibot_visits VALUES ('half.test', 1, 'laptop', '', @now, 17, 17, '', '');
		INSERT INTO lohibot_opt_outs VALUES ('b.test', 'b.test', 1000000);
		INSERT INTO lohibot_outbox (started, due_at, result) VALUES
			(@now, 1, CAST('{"Site":"a.test","Records":[{"url":"https://a.test/late"}]}' AS BLOB))`)
	d.do(0, "import "+file, "2 sites")
	d.do(0, "site b.test", "opted out b.test, since 1970-01-01T00:00:01Z")
	d.want(`SELECT url FROM pages.records WHERE url ~ '/late$|a.test/$|b.test'`, "https://a.test/ https://a.test/late")
	d.workOff()
	if half, killed := d.asked("half.test"), d.asked("killed.test"); half != 1+3 || killed != 0 {
		t.Errorf("the fleet has asked %v", d.web.Requests())
	}
}

func TestAKilledImportGoesOn(t *testing.T) {
	d := migrated(t)
	const sites = 1100
	file := d.secondRelease(fmt.Sprintf(`
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO lohibot_sites (site, seed, spent, resets_at, due_at, wake_at) SELECT 's' || i || '.test', 's' || i || '.test/', 7, 3e16, 1, 1 FROM n;
		INSERT INTO lohibot_visits SELECT site, 1, 'laptop', '', @now, 7, 1, '', '' FROM lohibot_sites;
		INSERT INTO lohibot_votes SELECT 'target.test', site, site, 1 FROM lohibot_sites;
		INSERT INTO pages SELECT NULL, 'https://' || seed, site, 'test.' || replace(site, 'test', ''), site, 'Many', '', '[]', '[]' FROM lohibot_sites WHERE site LIKE '%%0.test'`, sites))
	// Each of these tables holds the import up at a site in the middle, until it is killed.
	pgtest.Exec(t, d.url, `CREATE FUNCTION hang() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(3600); RETURN NULL; END'`)
	const hanging = "pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'"
	for _, at := range [][2]string{{"lohibot.visits", "site"}, {"lohibot.votes", "source"}, {"pages.records", "site"}} {
		pgtest.Exec(t, d.url, fmt.Sprintf(`CREATE TRIGGER hang AFTER INSERT ON %s FOR EACH ROW WHEN (new.%s = 's990.test') EXECUTE FUNCTION hang()`, at[0], at[1]))
		importer := d.start("import " + file)
		d.until(at[0], func() bool { return d.count(hanging) > 0 })
		d.do(1, "import "+file, "has it open")
		importer.kill()
		pgtest.Exec(t, d.url, `SELECT pg_terminate_backend(pid) FROM `+hanging+`; DROP TRIGGER hang ON `+at[0])
		d.want(`SELECT site FROM lohibot.sites WHERE site = 's999.test' AND wake_at IS NOT NULL AND NOT EXISTS (SELECT FROM lohibot.outbox)`, "")
	}
	if out := d.do(0, "import "+file); strings.Contains(out, "plain copy") {
		t.Error(out)
	}
	for _, all := range []string{"lohibot.sites WHERE spent = 7 AND wake_at IS NOT NULL", "lohibot.visits", "lohibot.votes"} {
		d.want("SELECT count(*) FROM "+all, fmt.Sprint(sites))
	}
	d.want(`SELECT received FROM lohibot.trust`, fmt.Sprint(sites))
	d.want(`SELECT count(*) FROM pages.records WHERE title = 'Many'`, fmt.Sprint(sites/10))
}

func TestImportRefusesAFileThatIsBeingCrawled(t *testing.T) {
	d := migrated(t)
	file := d.newFile()
	d.alone(file, func(m *machine) {
		d.web.Handle("a.test/", http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
			if _, err := d.open().TakeOver(t.Context(), m.List.List, nil, m.sink, nil); !errors.Is(err, solo.ErrBusy) {
				t.Errorf("TakeOver returns %v", err)
			}
		}))
		m.crawl("a.test")
		d.do(1, "import "+file, "stop the program that has it open")
		m.crawl("b.test") // a refusal does not retire it
	})

	first := d.released("SELECT 1", "index/testdata/version1.sql") // which was crawled without a lock
	db, err := sql.Open("sqlite", first)
	d.must(err)
	defer db.Close()
	d.must(db.QueryRow(`SELECT count(*) FROM pages`).Scan(new(int)))
	before := d.read(first) + d.read(first+"-wal")
	d.do(1, "import "+first, "stop the program that has it open")
	if d.read(first)+d.read(first+"-wal") != before {
		t.Error("the file has changed")
	}
	d.want(`SELECT site FROM lohibot.sites`, "")
}

func TestImportLeavesOtherFilesAlone(t *testing.T) {
	d := migrated(t)
	dir := t.TempDir()
	d.must(errors.Join(os.WriteFile(dir+"/empty", nil, 0o600), os.WriteFile(dir+"/seeds.csv", []byte(strings.Repeat("a.test\n", 99)), 0o600)))
	d.sqlite(dir+"/other.db", `CREATE TABLE pages (x); PRAGMA journal_mode = wal`)
	d.must(os.Rename(d.secondRelease("SELECT 1"), dir+"/good.db"))
	d.must(os.Rename(d.secondRelease("PRAGMA user_version = 99"), dir+"/newer.db"))
	contents := func() (all string) {
		names, err := filepath.Glob(dir + "/*")
		d.must(err)
		for _, name := range names {
			all += name + d.read(name)
		}
		return all
	}
	before := contents()
	for name, why := range map[string]string{
		"missing.db": "no such file", "": "not a file", "empty": "no crawl list", "seeds.csv": "cannot be read as a crawl list",
		"other.db": "no crawl list", "newer.db": "upgrade the program",
	} {
		d.do(1, "import "+dir+"/"+name, why, dir)
	}
	deploy(t, pgtest.Database(t)).do(1, "import "+dir+"/good.db", "run migrate")
	if contents() != before {
		t.Error("a file was made or changed")
	}
}

func TestAListWithoutAnIndexKeepsItsStore(t *testing.T) {
	d := migrated(t)
	d.web.Handle("*/*", titled("Old"))
	file := d.newFile()
	l, err := solo.Open(t.Context(), file)
	d.must(err)
	m := d.machine(l, crawler.SinkFunc(func(context.Context, *crawler.Result) error { return os.ErrClosed }))
	m.crawl("a.test")
	d.must(l.Close())
	d.do(0, "import "+file, "1 sites")
	d.want(`SELECT url FROM pages.records UNION ALL SELECT site FROM lohibot.memories`, "a.test https://a.test/")
}

func TestAFollowerGetsWhatWasImported(t *testing.T) {
	d := migrated(t)
	file := d.newFile()
	page := func(url string) crawler.Record { return crawler.Record{URL: url, Title: "Same"} }
	d.alone(file, func(m *machine) {
		for _, r := range []*crawler.Result{
			{Site: "a.test", Records: []crawler.Record{page("https://a.test/x")}},
			{Site: "b.test", Records: []crawler.Record{page("https://b.test/x")}},
			{
				Site: "b.test", Replace: true, Records: []crawler.Record{page("https://b.test/home/"), page("https://b.test/x")},
				Originals: map[string]string{"https://b.test/x": "https://a.test/x"},
				Links:     []crawler.Link{{From: "https://b.test/x", To: "https://www.c.test/y", Text: "Why"}},
			},
		} {
			r.Started = time.Now()
			m.must(m.sink.Put(t.Context(), r))
		}
	})
	follower, err := fleet.NewFollower(d.url)
	d.must(err)
	defer follower.Close()
	ctx, stop := context.WithTimeout(t.Context(), 5*time.Minute)
	defer stop()
	got := make(chan string, 1)
	go func() {
		var text string
		err := follower.Follow(ctx, crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
			if r.Site == "b.test" && len(r.Records) == 2 {
				text = fmt.Sprint(r.Records[0].URL, r.Originals, r.Links)
				stop()
			}
			return nil
		}), slog.New(slog.DiscardHandler))
		got <- fmt.Sprint(text, err)
	}()
	<-follower.Ready()
	d.do(0, "import "+file)
	if got, want := <-got, "https://b.test/home/map[https://b.test/x:https://a.test/x] [{https://b.test/x https://www.c.test/y Why}]<nil>"; got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}
