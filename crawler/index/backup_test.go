package index

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestABackupIsOfOneMomentWhileWritesGoOn(t *testing.T) {
	dir := t.TempDir()
	x := openAt(t, dir+"/live")
	visit := func(n int) error {
		title := fmt.Sprint("visit", n)
		return x.Put(t.Context(), titled("a.test", "/", title, "/one", title, "/two", title))
	}
	must(t, visit(0))
	stop, stopped := make(chan struct{}), make(chan error)
	go func() {
		for n := 1; ; n++ {
			err := visit(n)
			select {
			case <-stop:
			default:
				if err == nil {
					continue
				}
			}
			stopped <- err
			return
		}
	}()
	for i := range 3 {
		name := fmt.Sprint(dir, "/copy?#", i)
		must(t, Backup(t.Context(), dir+"/live", name))
		restored := openAt(t, name)
		pages, err := restored.Pages(t.Context(), "a.test")
		must(t, err)
		if len(pages) != 3 || pages[0].Title != pages[2].Title || len(restored.find(`"`+pages[0].Title+`"`, 0, 10)) == 0 {
			t.Errorf("the backup has %+v", pages)
		}
	}
	close(stop)
	must(t, <-stopped)
}

func TestABackupUpgradesNothing(t *testing.T) {
	dir := t.TempDir()
	script, err := os.ReadFile("testdata/version1.sql")
	must(t, err)
	db, err := sql.Open("sqlite", dir+"/old?_synchronous=off")
	must(t, err)
	_, err = db.Exec(string(script))
	must(t, err)
	must(t, db.Close())
	before, err := os.ReadFile(dir + "/old")
	must(t, err)

	must(t, Backup(t.Context(), dir+"/old", dir+"/copy"))
	if after, _ := os.ReadFile(dir + "/old"); !bytes.Equal(before, after) {
		t.Error("the index has changed")
	}
	openAt(t, dir+"/copy").expect("pekaren", "https://www.b.test/")
}

func TestAFailedBackupLeavesAllAsItWas(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, openAt(t, "db").Close())
	for name, text := range map[string]string{"notes": "no database, but some text", "empty": "", "killed-wal": "a log"} {
		must(t, os.WriteFile(name, []byte(text), 0o600))
	}
	for _, c := range []struct{ from, to, says string }{
		{"db", "db", "exists"}, {"db", "notes", "exists"}, {"db", "killed", "killed-wal"}, {"db", "no/folder", "no/folder"},
		{"missing", "copy", "no such file"}, {"notes", "copy", "not a database"}, {"empty", "copy", "not a search index"},
	} {
		if err := Backup(t.Context(), c.from, c.to); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("from %s to %s: %v", c.from, c.to, err)
		}
	}
	if left, _ := filepath.Glob("*"); !slices.Equal(left, []string{"db", "empty", "killed-wal", "notes"}) {
		t.Errorf("the folder has %q", left)
	}
}
