//go:build unix

package feed_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/fleet"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/pgstore"
	"github.com/lohisoft/lohibot/examples/pgtest"
	"github.com/lohisoft/lohibot/extract"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

var quiet = slog.New(slog.DiscardHandler)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func until(tb testing.TB, what string, holds func() bool) {
	tb.Helper()
	for limit := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			tb.Fatal("waited in vain for", what)
		}
	}
}

// A database is a fleet in which no worker runs. The test stores the results.
type database struct {
	*fleet.Fleet
	tb    testing.TB
	url   string
	store *pgstore.Store
}

func newDatabase(tb testing.TB) *database { return openDatabase(tb, pgtest.Database(tb)) }

func openDatabase(tb testing.TB, url string) *database {
	tb.Helper()
	f, err := fleet.Open(tb.Context(), url)
	must(tb, err)
	tb.Cleanup(f.Close)
	store, err := pgstore.Open(tb.Context(), url)
	must(tb, err)
	tb.Cleanup(store.Close)
	must(tb, f.Migrate(tb.Context()))
	must(tb, store.Migrate(tb.Context()))
	return &database{f, tb, url, store}
}

// visit is a whole visit that finds a page with this title on each of hosts.
func visit(title string, hosts ...string) *crawler.Result {
	r := &crawler.Result{Site: crawler.SiteOf(hosts[0]), Started: time.Now(), Outcome: crawler.Completed, Replace: true, Trust: 1}
	for _, host := range hosts {
		r.Records = append(r.Records, crawler.Record{
			URL: "https://" + host + "/", Title: title, Description: `<Žltý> "kôň" \`, Headings: []extract.Heading{{Level: 2, Text: host}}, Anchors: []string{"own"},
		})
	}
	return r
}

func linking(r *crawler.Result, hosts ...string) *crawler.Result {
	for _, host := range hosts {
		r.Links = append(r.Links, crawler.Link{From: r.Records[0].URL, To: "https://" + host + "/", Text: "from " + r.Site})
	}
	return r
}

// put lists the sites of results, and stores those.
func (d *database) put(results ...*crawler.Result) {
	d.tb.Helper()
	for _, r := range results {
		_, err := d.Add(d.tb.Context(), crawler.Seeds(r.Site))
		must(d.tb, err)
		must(d.tb, d.store.Put(d.tb.Context(), r))
	}
}

func (d *database) putMany(title string, n int) {
	d.tb.Helper()
	for i := range n {
		d.put(visit(title, fmt.Sprintf("s%03d.test", i)))
	}
}

// deliver takes the outbox to the store, as a worker would.
func (d *database) deliver() {
	d.tb.Helper()
	type row struct {
		Result  []byte
		Started time.Time
	}
	rows, _ := d.connect().Query(d.tb.Context(), `WITH taken AS (DELETE FROM lohibot.outbox RETURNING *) SELECT result, started FROM taken ORDER BY priority, id`)
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[row])
	must(d.tb, err)
	must(d.tb, rows.Conn().Close(d.tb.Context()))
	for _, row := range all {
		r, err := crawler.UnpackResult(row.Result)
		must(d.tb, err)
		r.Started = row.Started
		must(d.tb, d.store.Put(d.tb.Context(), r))
	}
}

func (d *database) connect() *pgx.Conn {
	d.tb.Helper()
	conn, err := pgx.Connect(d.tb.Context(), d.url)
	must(d.tb, err)
	d.tb.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// A mirror is an index that notes the results which it has accepted.
type mirror struct {
	*index.Index
	tb   testing.TB
	file string

	mu      sync.Mutex
	results []*crawler.Result
	before  func(context.Context, *crawler.Result) error // if set, called before each Put
}

func newMirror(tb testing.TB) *mirror { return openMirror(tb, filepath.Join(tb.TempDir(), "index.db")) }

func openMirror(tb testing.TB, file string) *mirror {
	tb.Helper()
	x, err := index.Open(tb.Context(), file, quiet)
	must(tb, err)
	tb.Cleanup(func() { _ = x.Close() })
	return &mirror{Index: x, tb: tb, file: file}
}

func (m *mirror) Put(ctx context.Context, r *crawler.Result) (err error) {
	if m.before != nil {
		err = m.before(ctx, r)
	}
	if err == nil {
		err = m.Index.Put(ctx, r)
	}
	if err == nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.results = append(m.results, r)
	}
	return err
}

// take returns the results since the last call, each as a site's name or as "purge" and its domains.
func (m *mirror) take() (names []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.results {
		if len(r.Purge) > 0 {
			names = append(names, "purge "+strings.Join(r.Purge, " "))
		} else {
			names = append(names, r.Site)
		}
	}
	m.results = nil
	return names
}

// contents returns each page in short, and all that the index holds in full.
func (m *mirror) contents() (pages []string, all string) {
	m.tb.Helper()
	sites, err := m.Sites(m.tb.Context(), "", 1e6)
	must(m.tb, err)
	var lines []string
	for _, site := range sites {
		records, err := m.Pages(m.tb.Context(), site)
		must(m.tb, err)
		for _, r := range records {
			pages = append(pages, strings.Trim(r.URL[len("https:"):], "/")+"="+r.Title)
			slices.Sort(r.Anchors)
			lines = append(lines, fmt.Sprint(r))
		}
		links, err := m.Links(m.tb.Context(), site)
		must(m.tb, err)
		for _, link := range links {
			lines = append(lines, fmt.Sprint(link))
		}
	}
	slices.Sort(pages)
	slices.Sort(lines)
	return pages, strings.Join(lines, "\n")
}

func (m *mirror) want(want string) {
	m.tb.Helper()
	if pages, _ := m.contents(); strings.Join(pages, " ") != want {
		m.tb.Fatalf("the index has %q, want %q", pages, want)
	}
}

// wantAsRebuilt compares m with a new index that has copied the whole database.
func (m *mirror) wantAsRebuilt(url string) {
	m.tb.Helper()
	rebuilt := newMirror(m.tb)
	catchUp(m.tb, url, rebuilt)
	_, got := m.contents()
	if _, want := rebuilt.contents(); got != want {
		m.tb.Fatalf("the index has\n%s\nand one that is rebuilt has\n%s", got, want)
	}
}

type follower struct {
	*fleet.Follower
	tb   testing.TB
	stop func()
}

func follow(tb testing.TB, url string, sink crawler.Sink, log *slog.Logger) *follower {
	tb.Helper()
	f, err := fleet.NewFollower(url)
	must(tb, err)
	ctx, cancel := context.WithCancel(tb.Context())
	ended := make(chan error, 1)
	go func() { ended <- f.Follow(ctx, sink, log) }()
	stop := sync.OnceFunc(func() {
		cancel()
		must(tb, <-ended)
		f.Close()
	})
	tb.Cleanup(stop)
	return &follower{f, tb, stop}
}

// sync returns when the follower says that its sink has all that was stored before the call.
func (f *follower) sync() {
	f.tb.Helper()
	start := time.Now()
	for waited := time.Since(start); f.Progress().Lag >= waited; waited = time.Since(start) {
		if waited > time.Minute {
			f.tb.Fatalf("the follower is stuck: %+v", f.Progress())
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func catchUp(tb testing.TB, url string, sink crawler.Sink) {
	tb.Helper()
	f := follow(tb, url, sink, quiet)
	f.sync()
	f.stop()
}

// A transcript is a log that a test can read.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) logger() *slog.Logger { return slog.New(slog.NewTextHandler(t, nil)) }

func (t *transcript) has(text string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.Contains(t.text.String(), text)
}
