package solo

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/internal/list"
)

// Rows that come and go make SQLite move the others between pages.
func TestP7OptOutLeavesNoFragmentInAFileThatHasSeenMuchUse(t *testing.T) {
	const sites = 200
	file := filepath.Join(t.TempDir(), "list.db")
	l, random := open(t, file), rand.New(rand.NewPCG(1, 1))
	for range 10 * sites {
		n := random.IntN(sites)
		name := []string{"secret", "public"}[n%2]
		site, text := fmt.Sprintf("s%d.%s.test", n, name), strings.Repeat(name+".test title ", 1+random.IntN(100))
		must(t, l.db.Write(t.Context(), `
			DELETE FROM lohibot.memories WHERE site = @site;
			INSERT INTO lohibot.memories (site, memory) VALUES (@site, @text);
			INSERT INTO lohibot.mentions (site, host) VALUES (@site, @host) ON CONFLICT DO NOTHING;
			DELETE FROM lohibot.outbox WHERE started = @n;
			INSERT INTO lohibot.outbox (result, started, due_at) VALUES (@result, @n, 0)`,
			list.Args{
				"site": site, "text": text, "host": "test." + name + ".", "n": n,
				"result": fmt.Appendf(nil, `{"Records":[{"url":"https://%s/","title":"%s"}]}`, site, text),
			}, nil))
	}
	must(t, l.OptOut(t.Context(), "secret.test"))
	content, err := os.ReadFile(file)
	must(t, err)
	if secret, public := bytes.Count(content, []byte("secret.test title")), bytes.Count(content, []byte("public.test title")); secret > 0 || public == 0 {
		t.Errorf("the file has %d titles of the site that opted out, and %d of the other", secret, public)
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
