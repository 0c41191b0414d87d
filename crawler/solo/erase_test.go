package solo

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

// SQLite may leave copies of what is in a table's leaf pages, which no delete overwrites. See schema1.sql.
func TestP7TextIsOnlyWhereADeleteOverwritesIt(t *testing.T) {
	const pageSize, tableLeaf = 4096, 0x0d
	file := filepath.Join(t.TempDir(), "list.db")
	l := open(t, file)
	for n := 1; n < 1500; n += 50 {
		text := strings.Repeat("secret", n)
		must(t, l.db.Write(t.Context(), `
			INSERT INTO lohibot.memories (site, memory) VALUES (@n, @text);
			INSERT INTO lohibot.outbox (result, started, due_at) VALUES (@bytes, 0, 0)`,
			driver.Args{"n": n, "text": text, "bytes": []byte(text)}, nil))
	}
	pagesWithText := func() (leaves, others int) {
		must(t, l.db.Scrub(t.Context()))
		content, err := os.ReadFile(file)
		must(t, err)
		for page := range slices.Chunk(content, pageSize) {
			if hasText := bytes.Contains(page, []byte("secret")); hasText && page[0] == tableLeaf {
				leaves++
			} else if hasText {
				others++
			}
		}
		return leaves, others
	}
	if leaves, others := pagesWithText(); leaves > 0 || others == 0 {
		t.Errorf("the text is in %d leaf pages and %d others", leaves, others)
	}
	must(t, l.db.Write(t.Context(), `DELETE FROM lohibot.memories; DELETE FROM lohibot.outbox`, nil, nil))
	if leaves, others := pagesWithText(); leaves+others > 0 {
		t.Errorf("the deleted text is in %d pages", leaves+others)
	}
}

func TestP7ReaderThatNeverEndsHoldsUpNoPurge(t *testing.T) {
	file := filepath.Join(t.TempDir(), "list.db")
	l := open(t, file, "a.test")
	backup, err := open(t, file).db.readers.BeginTx(t.Context(), nil)
	must(t, err)
	defer backup.Rollback() //nolint:errcheck // it has written nothing
	must(t, backup.QueryRow(`SELECT count(*) FROM lohibot_sites`).Scan(new(int)))
	_, err = l.db.writer.Exec(`PRAGMA busy_timeout = 10`) // to give up on it sooner
	must(t, err)

	if err := l.OptOut(t.Context(), "a.test"); err == nil || !strings.Contains(err.Error(), "a.test has opted out, but") {
		t.Errorf("OptOut returned %v", err)
	}
	web := crawlertest.NewWeb()
	defer web.Close()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	var purged []string
	must(t, l.Work(ctx, config(web.Network()), crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
		purged = r.Purge
		stop()
		return nil
	})))
	if fmt.Sprint(purged) != "[a.test]" {
		t.Errorf("the sink got the purge %v", purged)
	}
}
