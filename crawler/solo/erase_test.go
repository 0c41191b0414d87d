package solo

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
)

func holdsSecret(t *testing.T, files ...string) bool {
	t.Helper()
	for _, file := range files {
		content, err := os.ReadFile(file)
		must(t, err)
		if bytes.Contains(content, []byte("secret")) {
			return true
		}
	}
	return false
}

// leaveTraces stores and deletes secrets until SQLite has left a copy of one in the file.
func leaveTraces(t *testing.T, l *List) {
	t.Helper()
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		for range 200 {
			word := []string{"secret", "public"}[random.IntN(2)]
			must(t, l.db.Write(t.Context(), `REPLACE INTO lohibot.memories VALUES (@site, @text)`,
				driver.Args{"site": fmt.Sprint(random.IntN(100)), "text": strings.Repeat(word, 1+random.IntN(200))}, nil))
		}
		err := l.db.writer.Exec(t.Context(), `DELETE FROM lohibot_memories WHERE memory LIKE 'secret%'; PRAGMA wal_checkpoint(truncate)`)
		must(t, err)
		if holdsSecret(t, l.db.path) {
			return
		}
	}
	t.Fatal("SQLite leaves no copies any more, so Scrub need not rewrite tables")
}

func TestP7OptOutLeavesNoCopyInTheFileWithOrWithoutAutoVacuum(t *testing.T) {
	for _, mode := range []string{"none", "full"} {
		file := filepath.Join(t.TempDir(), "list.db")
		own, err := sqlite.Connect(file, "")
		must(t, err)
		defer own.Close()
		_, err = own.Exec(`PRAGMA auto_vacuum = ` + mode + `; CREATE TABLE own (word); INSERT INTO own (rowid, word) VALUES (7, 'mine')`)
		must(t, err)
		l := open(t, file)
		leaveTraces(t, l)
		const contents = `SELECT concat_ws(' ', (SELECT count(*) FROM lohibot_memories), (SELECT rowid FROM own), integrity_check) FROM pragma_integrity_check`
		var before, after string
		must(t, own.QueryRow(contents).Scan(&before))
		must(t, l.OptOut(t.Context(), "a.test"))
		must(t, own.QueryRow(contents).Scan(&after))
		if holdsSecret(t, file, file+"-wal") || after != before || !strings.HasSuffix(after, " 7 ok") {
			t.Errorf("auto_vacuum %s: secret left: %t; before: %s; after: %s", mode, holdsSecret(t, file, file+"-wal"), before, after)
		}
	}
}

func TestP7LongListIsRewrittenWithinItsStatedTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "list.db")
		l := open(t, file)
		leaveTraces(t, l)
		must(t, l.db.Write(t.Context(), `UPDATE lohibot.totals SET sites = 6000`, nil, nil))
		must(t, l.OptOut(t.Context(), "a.test"))
		atOnce := holdsSecret(t, file)
		time.Sleep(10 * time.Minute)
		must(t, l.db.Scrub(t.Context()))
		if later := holdsSecret(t, file, file+"-wal"); !atOnce || later {
			t.Errorf("a copy is there at once: %t; after ten minutes: %t", atOnce, later)
		}
	})
}

func TestP7BackupHoldsUpNothingButTheScrub(t *testing.T) {
	web := crawlertest.NewWeb()
	defer web.Close()
	web.Handle("*/*", crawlertest.Page())
	file := filepath.Join(t.TempDir(), "list.db")
	l := open(t, file, "a.test")
	must(t, l.db.Write(t.Context(), `
		INSERT INTO lohibot.memories VALUES ('a.test', 'secret');
		INSERT INTO lohibot.mentions VALUES ('a.test', 'test.a.')`, nil, nil))
	backup, err := open(t, file).db.checkpointer.BeginTx(t.Context(), nil)
	must(t, err)
	must(t, backup.QueryRow(`SELECT count(*) FROM lohibot_sites`).Scan(new(int)))

	ctx, stop := context.WithTimeout(t.Context(), sqlite.Patience) // which one wait for the backup would use up
	defer stop()
	must(t, l.OptOut(ctx, "a.test"))
	must(t, l.OptOut(ctx, "b.test"))
	_, err = l.Add(ctx, crawler.Seeds("c.test"))
	must(t, err)
	var got []string
	must(t, l.Work(ctx, config(web.Network()), crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
		if got = append(got, fmt.Sprint(r.Site, r.Purge)); len(got) == 3 {
			stop()
		}
		return nil
	})))
	if fmt.Sprint(got) != "[a.test[a.test] b.test[b.test] c.test[]]" || !holdsSecret(t, file, file+"-wal") {
		t.Errorf("beside the backup the sink got %v", got)
	}

	must(t, backup.Rollback())
	ctx, stop = context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	go func() {
		for ctx.Err() == nil && holdsSecret(t, file, file+"-wal") {
			time.Sleep(20 * time.Millisecond)
		}
		stop()
	}()
	must(t, open(t, file).Work(ctx, config(web.Network()), crawler.JSONLines(io.Discard)))
	if holdsSecret(t, file, file+"-wal") {
		t.Error("the next program has not finished the scrub")
	}
}
