//go:build unix

package list_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/fleet"
	"github.com/lohisoft/lohibot/crawler/solo"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

type verbs interface {
	Add(context.Context, iter.Seq2[crawler.Seed, error]) (solo.Added, error)
	Work(context.Context, solo.Config, crawler.Sink) error
	Status(context.Context) (solo.Status, error)
	History(context.Context, string) (solo.History, error)
	Exclusions(context.Context) ([]solo.Exclusion, error)
	Trust(context.Context, ...string) (map[string]float64, error)
	OptOut(context.Context, string) error
	OptIn(context.Context, string) error
	Remove(context.Context, string) error
	ClearWait(context.Context, string) error
	MakeDue(context.Context, string) error
}

// A backend is one of the two lists, and a way round it to its tables.
type backend struct {
	verbs
	name      string
	isShared  bool // it can have several workers
	bytesType string

	sql      func(script string)
	in       func(time.Duration) string // SQL for a time from now
	span     func(time.Duration) string // SQL for a duration
	memories func() map[string]string   // by site
	stored   func() string              // all that could be read from its storage
}

func openSolo(tb testing.TB) *backend {
	must := (&rig{TB: tb}).must
	path := filepath.Join(tb.TempDir(), "list.db")
	l, err := solo.Open(tb.Context(), path)
	must(err)
	db, err := sql.Open("sqlite", path+"?_busy_timeout=30000&_txlock=immediate&_pragma=secure_delete(on)")
	must(err)
	tb.Cleanup(func() {
		must(db.Close())
		must(l.Close())
	})
	return &backend{
		verbs: l, name: "solo", bytesType: "blob",
		sql: func(script string) {
			_, err := db.Exec("BEGIN IMMEDIATE;" + strings.ReplaceAll(script, "lohibot.", "lohibot_") + "; COMMIT")
			must(err)
		},
		in:   func(d time.Duration) string { return fmt.Sprint(time.Now().Add(d).UnixMicro()) },
		span: func(d time.Duration) string { return fmt.Sprint(d.Microseconds()) },
		memories: func() (all map[string]string) {
			var object []byte
			must(db.QueryRow("SELECT json_group_object(site, memory) FROM lohibot_memories").Scan(&object))
			must(json.Unmarshal(object, &all))
			return all
		},
		stored: func() string {
			file, err := os.ReadFile(path)
			must(err)
			log, err := os.ReadFile(path + "-wal")
			must(err)
			return string(file) + string(log)
		},
	}
}

func openFleet(tb testing.TB, url string) *backend {
	must := (&rig{TB: tb}).must
	f, err := fleet.Open(tb.Context(), url)
	must(err)
	tb.Cleanup(f.Close)
	must(f.Migrate(tb.Context()))
	span := func(d time.Duration) string { return fmt.Sprintf("interval '%f s'", d.Seconds()) }
	return &backend{
		verbs: fleetAsSolo{f}, name: "fleet", isShared: true, bytesType: "bytea",
		sql:  func(script string) { pgtest.Exec(tb, url, script) },
		in:   func(d time.Duration) string { return "now() + " + span(d) },
		span: span,
		memories: func() map[string]string {
			return pgtest.Query[map[string]string](tb, url, "SELECT json_object_agg(site, memory) FROM lohibot.memories")
		},
		stored: func() string {
			// Bytes are shown in hex. A small memory is JSON in base64, so in base64 a result could pass for a piece of one.
			return pgtest.Query[string](tb, url, `
				SELECT concat((SELECT string_agg(convert_from(result, 'UTF8'), '') FROM lohibot.outbox), string_agg(query_to_xml('TABLE lohibot.' || tablename, false, false, '')::text, ''))
				FROM set_config('xmlbinary', 'hex', true), pg_tables WHERE schemaname = 'lohibot'`)
		},
	}
}

// fleetAsSolo compiles only while the two packages' types have the same fields.
type fleetAsSolo struct{ *fleet.Fleet }

func (f fleetAsSolo) Add(ctx context.Context, seeds iter.Seq2[crawler.Seed, error]) (solo.Added, error) {
	added, err := f.Fleet.Add(ctx, seeds)
	return solo.Added(added), err
}

func (f fleetAsSolo) Work(ctx context.Context, cfg solo.Config, sink crawler.Sink) error {
	return f.Fleet.Work(ctx, fleet.Config(cfg), sink)
}

func (f fleetAsSolo) Status(ctx context.Context) (solo.Status, error) {
	s, err := f.Fleet.Status(ctx)
	return solo.Status(s), err
}

func (f fleetAsSolo) Exclusions(ctx context.Context) (all []solo.Exclusion, _ error) {
	exclusions, err := f.Fleet.Exclusions(ctx)
	for _, e := range exclusions {
		all = append(all, solo.Exclusion(e))
	}
	return all, err
}

func (f fleetAsSolo) History(ctx context.Context, domain string) (solo.History, error) {
	h, err := f.Fleet.History(ctx, domain)
	same := solo.History{Site: h.Site, Seed: h.Seed, NextVisit: h.NextVisit, Spent: h.Spent, LedBy: h.LedBy, Trust: h.Trust}
	for _, e := range h.Exclusions {
		same.Exclusions = append(same.Exclusions, solo.Exclusion(e))
	}
	for _, v := range h.Visits {
		same.Visits = append(same.Visits, solo.Visit(v))
	}
	return same, err
}

func TestBothListsHaveTheSameVerbsAndHistory(t *testing.T) {
	describe := func(list, history reflect.Type) string {
		var lines []string
		for method := range list.Methods() {
			if method.Name != "Migrate" && method.Name != "Import" && method.Name != "Close" {
				lines = append(lines, method.Name+" "+method.Type.String())
			}
		}
		for field := range history.Fields() {
			lines = append(lines, field.Name+" "+field.Type.String())
		}
		return strings.NewReplacer("fleet.Fleet", "List", "fleet.", "", "solo.", "").Replace(strings.Join(lines, "\n"))
	}
	(&rig{TB: t}).want("solo against fleet",
		describe(reflect.TypeFor[*solo.List](), reflect.TypeFor[solo.History]()),
		describe(reflect.TypeFor[*fleet.Fleet](), reflect.TypeFor[fleet.History]()))
}
