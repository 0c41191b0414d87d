package index

import (
	"bytes"
	"log/slog"
	"os"
	"strings"
	"testing"
)

func copyFile(t *testing.T, from, to string) {
	t.Helper()
	content, err := os.ReadFile(from)
	must(t, err)
	must(t, os.WriteFile(to, content, 0o600))
}

func TestOnlyAPlainCopyOfAnOpenIndexIsWarnedOf(t *testing.T) {
	t.Chdir(t.TempDir())
	x := openAt(t, "live")
	x.store(home("a.test", "Tea"))
	copyFile(t, "live", "plain")
	copyFile(t, "live", "killed")
	copyFile(t, "live-wal", "killed-wal")
	must(t, os.Symlink("killed", "link to killed"))
	must(t, Backup(t.Context(), "live", "backup"))
	must(t, x.Close())
	copyFile(t, "live", "closed")

	for _, name := range []string{"plain", "link to killed", "backup", "closed", "live"} {
		var log strings.Builder
		x, err := Open(t.Context(), name, slog.New(slog.NewTextHandler(&log, nil)))
		must(t, err)
		sites, err := x.Sites(t.Context(), "", 1)
		must(t, err)
		must(t, x.Close())
		if isPlain := name == "plain"; strings.Contains(log.String(), "plain copy") != isPlain || (len(sites) == 0) != isPlain {
			t.Errorf("%s has %q, and the log says %q", name, sites, &log)
		}
	}
}

func TestATornCopyIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	x := openAt(t, "live")
	x.store(home("a.test", "Marker"))
	must(t, x.emptyLog(t.Context()))
	content, err := os.ReadFile("live")
	must(t, err)
	const pageSize = 4096
	clear(content[bytes.Index(content, []byte("Marker"))/pageSize*pageSize:][:pageSize]) // as if it was read before it was written
	must(t, os.WriteFile("torn", content, 0o600))
	for range 2 {
		if _, err := Open(t.Context(), "torn", silent); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("got %v", err)
		}
	}
}
