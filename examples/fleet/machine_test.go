//go:build unix

package main

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/fleet"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/solo"
	"github.com/lohisoft/lohibot/examples/pgtest"
	"github.com/lohisoft/lohibot/politeness"
	"github.com/lohisoft/lohibot/verify"
)

func (d *deployment) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func migrated(t *testing.T) *deployment {
	t.Parallel()
	d := deploy(t, pgtest.Database(t))
	d.do(0, "migrate")
	return d
}

// A machine is a search that crawls alone.
type machine struct {
	*deployment
	*solo.List
	sink crawler.Sink
	cfg  solo.Config
}

// alone has the file open while use runs.
func (d *deployment) alone(path string, use func(*machine)) {
	d.Helper()
	x, err := index.Open(d.Context(), path, nil)
	d.must(err)
	defer x.Close()
	l, err := solo.Open(d.Context(), path)
	d.must(err)
	defer l.Close()
	use(d.machine(l, x))
}

func (d *deployment) machine(l *solo.List, sink crawler.Sink) *machine {
	return &machine{d, l, sink, solo.Config{Name: "laptop", Crawler: crawler.Config{
		Bot: verify.LohiSoftBot(), Network: d.web.Network(), Limits: politeness.Limits{Delay: time.Millisecond}, Logger: slog.New(slog.DiscardHandler),
	}}}
}

// crawl adds seeds, and works until no site is due.
func (m *machine) crawl(seeds ...string) {
	m.Helper()
	_, err := m.Add(m.Context(), crawler.Seeds(seeds...))
	m.must(err)
	ctx, stop := context.WithCancel(m.Context())
	defer stop()
	stopped := make(chan error)
	go func() { stopped <- m.Work(ctx, m.cfg, m.sink) }()
	calm := 0 // discovery may be about to add a site
	m.until("the crawl", func() bool {
		s, err := m.Status(ctx)
		m.must(err)
		if calm++; s.Due+s.Visiting+s.Candidates > 0 {
			calm = 0
		}
		return calm > 2
	})
	stop()
	m.must(<-stopped)
}

func (d *deployment) newFile() string { return filepath.Join(d.TempDir(), "search.db") }

func (d *deployment) sqlite(path, script string) {
	d.Helper()
	db, err := sql.Open("sqlite", path)
	d.must(err)
	defer db.Close()
	_, err = db.Exec(script)
	d.must(err)
}

func (d *deployment) read(path string) string {
	d.Helper()
	text, err := os.ReadFile(path)
	d.must(err)
	return string(text)
}

// want compares the only column of a query's rows, sorted and with spaces between them.
func (d *deployment) want(query, want string) {
	d.Helper()
	got := pgtest.Query[string](d, d.url, `SELECT coalesce(string_agg(v::text, ' ' ORDER BY v::text COLLATE "C"), '') FROM (`+query+`) AS q (v)`)
	if got != want {
		d.Errorf("%s:\n got %s\nwant %s", query, got, want)
	}
}

func (d *deployment) asked(host string) (n int) {
	for _, r := range d.web.Requests() {
		if r.Host == host {
			n++
		}
	}
	return n
}

// workOff runs a worker until it has nothing left to do.
func (d *deployment) workOff() {
	d.Helper()
	worker := d.startWorker("-delay 1ms -name crawler1")
	defer worker.kill()
	d.until("the worker", func() bool {
		return d.count(`lohibot.sites WHERE seed IS NOT NULL AND (greatest(due_at, not_before) <= now() OR lease_until > now())`)+
			d.count("lohibot.outbox")+d.count("lohibot.opt_ins WHERE NOT is_logged") == 0
	})
}

func titled(title string, links ...string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprintf(w, "<!doctype html><title>%s</title><h1>%s%s</h1>", title, r.Host, r.URL.Path)
		for _, link := range links {
			fmt.Fprintf(w, `<a href="%s">to %[1]s</a>`, link)
		}
	})
}

var comeBackTomorrow = http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Retry-After", "86400")
	w.WriteHeader(http.StatusTooManyRequests)
})

func (d *deployment) open() *fleet.Fleet {
	f, err := fleet.Open(d.Context(), d.url)
	d.must(err)
	d.Cleanup(f.Close)
	return f
}
