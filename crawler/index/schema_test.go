package index

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler/solo"
)

// database returns the path of a new file that script has made.
func database(t *testing.T, script string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "made.db")
	db, err := sql.Open("sqlite", path+"?_synchronous=off")
	must(t, err)
	_, err = db.Exec(script)
	must(t, err)
	must(t, db.Close())
	return path
}

// eachRelease runs a test on a file of each released version. They hold the same pages.
func eachRelease(t *testing.T, test func(t *testing.T, path string)) {
	for _, name := range []string{"version1.sql", "version2.sql"} {
		script, err := os.ReadFile(filepath.Join("testdata", name))
		must(t, err)
		t.Run(name, func(t *testing.T) { test(t, database(t, string(script))) })
	}
}

func TestAReleasedIndexOpensWhole(t *testing.T) { eachRelease(t, testOpensWhole) }

func testOpensWhole(t *testing.T, path string) {
	x := openAt(t, path)
	x.expectCorrected("pekraen", "pekaren", "https://www.b.test/")
	x.expect("KÁVA cœur", "https://a.test/")
	x.expect("pekáreň", "https://www.b.test/")
	x.expect("b.test", "https://www.b.test/")
	x.expectLinks("a.test", "https://b.test", "Pekáreň")
	x.expectInStep()
	if _, isNew, err := x.Crawler(t.Context()); isNew || err != nil {
		t.Errorf("it counts as new: %v, %v", isNew, err)
	}

	stale, purged := home("a.test", "late"), home("gone.test", "late")
	stale.Started, purged.Started = time.Unix(1, 0), time.Unix(1, 0)
	x.store(stale, purged, home("c.test", "c", "https://b.test/", "brot"))
	x.expect("late")
	x.exclude("a.test")
	x.expect("kava")
	x.expect("pekaren")
	x.expect("brot", "https://www.b.test/")
}

// stopAt is a log that ends a context when an upgrade reports its progress.
type stopAt struct {
	slog.Handler
	stop func()
}

func (stopAt) Enabled(context.Context, slog.Level) bool { return true }

func (s stopAt) Handle(_ context.Context, r slog.Record) error {
	if r.Message == "upgrading the index" {
		s.stop()
	}
	return nil
}

func TestAStoppedUpgradeGoesOn(t *testing.T) { eachRelease(t, testGoesOn) }

func testGoesOn(t *testing.T, path string) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := Open(ctx, path, slog.New(stopAt{slog.DiscardHandler, cancel})); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	var log strings.Builder
	x, err := Open(t.Context(), path, slog.New(slog.NewTextHandler(&log, nil)))
	must(t, errors.Join(err, x.Close()))
	if !strings.Contains(log.String(), "sites_done=0 of=2") || !strings.Contains(log.String(), "index upgraded") {
		t.Errorf("the log is\n%s", &log)
	}
	openAt(t, path).expect("pekáreň", "https://www.b.test/")
}

func TestMigrationsRunOnceAndWhole(t *testing.T) {
	x := newIndex(t)
	x.store(home("a.test", "kept"))
	released := schema.Scripts
	defer func() { schema.Scripts = released }()

	schema.Scripts = append(slices.Clone(schema.Scripts), `DELETE FROM terms; not SQL`)
	if _, err := Open(t.Context(), x.path, silent); err == nil {
		t.Error("a broken migration went through")
	}
	schema.Scripts[len(released)] = `CREATE TABLE later (x)`
	for range 2 {
		openAt(t, x.path).expect("kept", "https://a.test/")
	}
	must(t, x.writer.Exec(t.Context(), `DROP TABLE later`))
}

func TestOtherFilesAreRefusedAndLeftAlone(t *testing.T) {
	text := filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(text, []byte("not to be lost\n"), 0o600))
	for path, cause := range map[string]string{
		database(t, fmt.Sprintf(`PRAGMA application_id = %d; PRAGMA user_version = 99`, applicationID)): "newer than this program",
		database(t, `CREATE TABLE pages (x)`):                                                 "another program",
		database(t, `PRAGMA journal_mode = wal; PRAGMA user_version = 1; CREATE TABLE t (x)`): "another program",
		database(t, `PRAGMA application_id = 7`):                                              "another program",
		text:                                                                                  "not a database",
	} {
		before, err := os.ReadFile(path)
		must(t, err)
		if _, err := Open(t.Context(), path, silent); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want the path and %q", err, cause)
		}
		after, err := os.ReadFile(path)
		must(t, err)
		if beside, _ := filepath.Glob(path + "-*"); !bytes.Equal(before, after) || beside != nil {
			t.Errorf("%s: the file has changed, or has %q beside it", cause, beside)
		}
	}
}

func TestAnyFileName(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a b?mode=ro#c%41.db", ":memory:", "file:káva"} {
		x := openAt(t, name)
		x.store(home("a.test", "stored"))
		if !x.filesHold("stored") {
			t.Errorf("%q does not hold the index", name)
		}
	}
}

func TestACrawlListMayBeFirstInTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "both.db")
	list, err := solo.Open(t.Context(), path)
	must(t, err)
	defer func() { must(t, list.Close()) }()
	x := openAt(t, path)
	x.store(home("a.test", "tea"))
	x.expect("tea", "https://a.test/")
}
