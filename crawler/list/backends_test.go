//go:build unix

package list_test

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler/fleet"
	"github.com/lohisoft/lohibot/crawler/list"
	"github.com/lohisoft/lohibot/crawler/solo"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

// A backend is one of the two lists, and a way round it to its tables.
type backend struct {
	*list.List
	name      string
	isShared  bool // it can have several workers
	bytesType string

	sql      func(script string)
	retryNow string                     // SQL that ends the waits of refused results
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
		List: l.List, name: "solo", bytesType: "blob",
		retryNow: `UPDATE lohibot.outbox SET due_at = 0`,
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
		List: f.List, name: "fleet", isShared: true, bytesType: "bytea",
		retryNow: `UPDATE lohibot.river_job SET state = 'available', scheduled_at = now() WHERE state = 'retryable'`,
		sql:      func(script string) { pgtest.Exec(tb, url, script) },
		in:       func(d time.Duration) string { return "now() + " + span(d) },
		span:     span,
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
