package solo

import (
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

func TestAScriptThatFailsInASharedTransaction(t *testing.T) {
	for _, c := range []struct{ name, failing, left string }{
		{"is undone alone", `INSERT INTO n VALUES (3); INSERT INTO n VALUES (1)`, "1,2,4"},
		{"fails all before it if it ends the transaction", `INSERT OR ROLLBACK INTO n VALUES (1)`, "4"},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				d, err := openDatabase(filepath.Join(t.TempDir(), "list.db"))
				if err != nil {
					t.Fatal(err)
				}
				defer d.close()
				scripts := []string{`INSERT INTO n VALUES (1) RETURNING true`, `INSERT INTO n VALUES (2)`, c.failing, `INSERT INTO n VALUES (4)`}
				if err := d.Write(t.Context(), `CREATE TABLE n (n INTEGER PRIMARY KEY)`, nil, nil); err != nil {
					t.Fatal(err)
				}
				errs, allWait := make([]error, len(scripts)), make(chan struct{})
				var writes sync.WaitGroup
				for i, script := range scripts {
					writes.Go(func() { errs[i] = d.Write(t.Context(), script, nil, func(driver.Row) error { <-allWait; return nil }) })
					synctest.Wait()
				}
				close(allWait)
				writes.Wait()

				var left string
				if err := d.checkpointer.QueryRow(`SELECT group_concat(n) FROM n`).Scan(&left); err != nil || left != c.left {
					t.Errorf("the rows are %q (%v), want %q", left, err, c.left)
				}
				for i, err := range errs {
					if isStored := strings.Contains(c.left, strconv.Itoa(i+1)); isStored != (err == nil) {
						t.Errorf("script %d got %v", i+1, err)
					}
				}
			})
		})
	}
}
