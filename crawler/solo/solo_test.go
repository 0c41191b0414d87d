package solo

// What solo shares with package fleet is tested in ../list.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
	"github.com/lohisoft/lohibot/politeness"
)

// TestMain turns the test binary into a crawl, for the test that kills one.
func TestMain(m *testing.M) {
	if file := os.Getenv("SOLO_TEST_FILE"); file != "" {
		network, webErr := crawlertest.Attach(os.Getenv("SOLO_TEST_WEB"))
		l, err := Open(context.Background(), file)
		if err == nil && webErr == nil {
			err = l.Work(context.Background(), config(network), crawler.JSONLines(io.Discard))
		}
		panic(errors.Join(webErr, err))
	}
	os.Exit(m.Run())
}

func config(network crawler.Network) Config {
	return Config{Lease: time.Hour, Crawler: crawler.Config{UserAgent: "MyBot", Network: network, Limits: politeness.Limits{Delay: time.Millisecond}}}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, file string, seeds ...string) *List {
	t.Helper()
	l, err := Open(t.Context(), file)
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	_, err = l.Add(t.Context(), crawler.Seeds(seeds...))
	must(t, err)
	return l
}

func bigSite() http.Handler {
	var links []string
	for i := range 40 {
		links = append(links, fmt.Sprint("/", i))
	}
	return crawlertest.Page(links...)
}

func asked(web *crawlertest.Web, hosts ...string) string {
	counts := make([]int, len(hosts))
	for i, host := range hosts {
		for _, r := range web.Requests() {
			if r.Host == host && r.Path != "/robots.txt" {
				counts[i]++
			}
		}
	}
	return fmt.Sprint(counts)
}

func TestBudgetsAndWaitsSurviveKillsAndASecondWorkIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts and kills processes")
	}
	web := crawlertest.NewWeb()
	defer web.Close()
	web.Handle("busy.test/", crawlertest.Reply(http.StatusTooManyRequests, "", "Retry-After: 86400"))
	web.Handle("*/*", bigSite())
	stuck := make(chan struct{})
	web.Handle("a.test/3", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		stuck <- struct{}{}
		<-r.Context().Done()
	}))
	file := filepath.Join(t.TempDir(), "a list?.db")
	l := open(t, file, "a.test", "busy.test")
	waits := func(site string) bool {
		h, err := l.History(t.Context(), site)
		must(t, err)
		return time.Until(h.NextVisit) > 23*time.Hour
	}

	// Each run starts again from the home page, and is killed while it waits for /3.
	for kills := 0; !waits("a.test"); {
		crawl := exec.Command(os.Args[0])
		crawl.Env, crawl.Stderr = append(os.Environ(), "SOLO_TEST_FILE="+file, "SOLO_TEST_WEB="+web.Locator()), os.Stderr
		must(t, crawl.Start())
		isStuck, limit := false, time.Now().Add(time.Minute)
		for !waits("busy.test") || !isStuck && !waits("a.test") {
			select {
			case <-stuck:
				isStuck = true
			case <-time.After(10 * time.Millisecond):
			}
			if time.Now().After(limit) {
				t.Errorf("run %d got nowhere", kills)
				break
			}
		}
		if err := l.Work(t.Context(), config(web.Network()), crawler.JSONLines(io.Discard)); !errors.Is(err, ErrBusy) {
			t.Errorf("a second Work gave %v", err)
		}
		must(t, crawl.Process.Kill())
		_ = crawl.Wait() // it was killed
		kills++
		if t.Failed() || kills > 20 {
			t.FailNow()
		}
	}
	h, err := l.History(t.Context(), "a.test")
	must(t, err)
	if got := asked(web, "a.test", "busy.test"); got != "[20 1]" || len(h.Visits) < 2 {
		t.Errorf("requests: %s, in the visits %+v", got, h.Visits)
	}

	var seen, recorded string
	for _, r := range web.Requests() {
		if r.Host == "a.test" {
			seen += " " + r.URL
		}
	}
	record, err := l.Requests(t.Context(), "a.test")
	must(t, err)
	for _, r := range record {
		recorded += " " + r.URL
		if strings.HasSuffix(r.URL, "/3") != (r.Failure == "answer not recorded") {
			t.Errorf("on record: %+v", r)
		}
	}
	if !strings.HasSuffix(seen, recorded) || strings.Count(recorded, "/robots.txt") != min(len(h.Visits), 5) {
		t.Errorf("the server saw%s\nand the record has%s", seen, recorded)
	}
}

// workFor needs a bubble of synctest.
func workFor(t *testing.T, l *List, cfg Config, d time.Duration) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	must(t, l.Work(ctx, cfg, crawler.JSONLines(io.Discard)))
}

func TestNewIntervalAppliesToVisitedSites(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := crawlertest.NewMemoryWeb()
		defer web.Close()
		web.Handle("*/*", bigSite())
		l, cfg := open(t, filepath.Join(t.TempDir(), "list.db"), "a.test"), config(web.Network())
		for _, run := range []struct {
			interval time.Duration
			visits   int
		}{{time.Minute, 1}, {time.Hour, 1}, {time.Hour, 1}, {2 * time.Minute, 2}} {
			cfg.Interval = run.interval
			workFor(t, l, cfg, 35*time.Second)
			h, err := l.History(t.Context(), "a.test")
			must(t, err)
			if len(h.Visits) != run.visits {
				t.Errorf("%d visits with an interval of %v, want %d", len(h.Visits), run.interval, run.visits)
			}
		}
	})
}

func TestDueSiteWaitsForNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := crawlertest.NewMemoryWeb()
		defer web.Close()
		web.Handle("*/*", bigSite())
		web.Handle("slow.test/robots.txt", crawlertest.Reply(http.StatusOK, "User-agent: *\nCrawl-delay: 25", "Content-Type: text/plain"))
		l, cfg := open(t, filepath.Join(t.TempDir(), "list.db"), "quick.test", "slow.test"), config(web.Network())
		cfg.Interval = 10 * time.Second
		workFor(t, l, cfg, 59*time.Second)
		h, err := l.History(t.Context(), "quick.test")
		must(t, err)
		if len(h.Visits) != 6 {
			t.Errorf("%d visits in a minute", len(h.Visits))
		}
	})
}

func TestImportKeepsBudgetsAndWaitsHoweverOftenItRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		web := crawlertest.NewMemoryWeb()
		defer web.Close()
		web.Handle("*/*", bigSite())
		l, cfg := open(t, filepath.Join(t.TempDir(), "list.db")), config(web.Network())
		now := time.Now()
		pasts := []Past{
			{Site: "done.test", LastVisit: now.Add(-time.Minute), Spent: 3, Finished: true},
			{Site: "half.test", LastVisit: now.Add(-time.Minute), Spent: 15},
			{Site: "waits.test", NotBefore: now.Add(time.Hour)},
			{Site: "old.test", LastVisit: now.Add(-3 * time.Hour), Spent: 20, Finished: true},
			{Site: "unlisted.test"},
		}
		for _, interval := range []time.Duration{time.Hour, time.Hour, 2 * time.Hour} {
			must(t, l.Import(t.Context(), interval, func(yield func(Past, error) bool) {
				for _, past := range pasts {
					yield(past, nil)
				}
			}))
		}
		sites := []string{"done.test", "half.test", "waits.test", "old.test"}
		_, err := l.Add(t.Context(), crawler.Seeds(sites...))
		must(t, err)
		cfg.Interval = 2 * time.Hour
		workFor(t, l, cfg, 10*time.Second)
		h, err := l.History(t.Context(), "done.test")
		must(t, err)
		got := fmt.Sprintln(asked(web, append(sites, "unlisted.test")...), h.NextVisit.Sub(now), len(h.Visits), h.Visits[0].Requests)
		if want := "[0 5 0 20 0] 1h59m0s 1 3\n"; got != want {
			t.Errorf("got %swant %s", got, want)
		}
	})
}

func TestSeveralMayOpenANewFileAtOnce(t *testing.T) {
	for range 10 {
		file := filepath.Join(t.TempDir(), "list.db")
		var programs errgroup.Group
		for range 4 {
			programs.Go(func() error {
				l, err := Open(t.Context(), file)
				if err != nil {
					return err
				}
				return l.Close()
			})
		}
		must(t, programs.Wait())
	}
}

func TestOpenRefusesWhatItCannotUse(t *testing.T) {
	dir := t.TempDir()
	text, newer := filepath.Join(dir, "seeds.txt"), filepath.Join(dir, "newer.db")
	content := strings.Repeat("example.com\n", 100)
	must(t, os.WriteFile(text, []byte(content), 0o600))
	must(t, open(t, newer).db.Write(t.Context(), `INSERT INTO lohibot.versions VALUES (99)`, nil, nil))
	for file, want := range map[string]string{
		"": "name of a file", text: "not a database", newer: "newer than this program", filepath.Join(dir, "no", "list.db"): "unable to open",
	} {
		if _, err := Open(t.Context(), file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", file, err)
		}
	}
	if after, _ := os.ReadFile(text); string(after) != content {
		t.Error("the text file has changed")
	}
}

// The rows are as the release with version 1 writes them, and must work in every later one.
func TestStoredRowsOfVersion1(t *testing.T) {
	file := filepath.Join(t.TempDir(), "list.db")
	released, err := sqlite.Connect(file, "")
	must(t, err)
	_, err = released.Exec(version1 + `
		CREATE TABLE lohibot_versions (version INTEGER PRIMARY KEY) STRICT; INSERT INTO lohibot_versions VALUES (1);
		INSERT INTO lohibot_sites (site, seed, epoch, spent, resets_at, due_at, wake_at) VALUES ('half.test', 'half.test/', 1, 17, 3e16, 1, 1);
		INSERT INTO lohibot_visits VALUES ('half.test', 1, 'w', '', 2e16, 17, 17, '', '');
		INSERT INTO lohibot_memories (site, memory) VALUES ('a.test', 'kept');
		INSERT INTO lohibot_opt_outs VALUES ('b.test', 'b.test', 1);
		INSERT INTO lohibot_outbox (started, due_at, has_pages, result) VALUES
			(1, 1, 1, CAST('{"Site":"a.test","Err":"busy","Records":[{"url":"https://a.test/"}],"Links":[{"from":"https://a.test/","to":"https://b.test/"}]}' AS BLOB)),
			(2, 0, 0, CAST('{"Site":"b.test","Outcome":"opted-out","Purge":["b.test","co.uk"]}' AS BLOB))`)
	must(t, errors.Join(err, released.Close()))

	web := crawlertest.NewWeb()
	defer web.Close()
	web.Handle("*/*", bigSite())
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	l, got := open(t, file), []string{}
	must(t, l.Work(ctx, config(web.Network()), crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
		if got = append(got, fmt.Sprint(r.Site, r.Purge, r.Err, len(r.Records), len(r.Links), r.Started.UnixMicro())); len(got) == 3 {
			stop()
		}
		return nil
	})))
	var memory string
	must(t, l.db.checkpointer.QueryRow(`SELECT memory FROM lohibot_memories WHERE site = 'a.test'`).Scan(&memory))
	const want = "[b.test[b.test] <nil> 0 0 2 a.test[] busy 1 0 1 half.test[] <nil> 3 0 20000000000000001]kept"
	if got := fmt.Sprint(got, memory); got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}
