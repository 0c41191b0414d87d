//go:build unix

package main

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/examples/pgtest"
)

func TestOnlyTheOperatorReadsTheRecord(t *testing.T) {
	t.Parallel()
	web, db := emptyWeb(t), filepath.Join(t.TempDir(), "db")
	web.SetHost("a.test", crawlertest.Host{Addrs: []netip.Addr{netip.MustParseAddr("127.0.9.1")}})
	web.Handle("a.test/", crawlertest.Page("/unlisted"))
	if code, said := once(t, "-db", db, "-site", "a.test"); code != 1 || !strings.Contains(said, db) {
		t.Errorf("without a file: exit %d, %s", code, said)
	}
	p := start(t, web.Network(), "-db", db, "a.test")
	p.await(t, crawled)

	at := web.Requests()[0].Start.UTC()
	for _, args := range [][]string{{"-site", "a.test"}, {"-site", "a.test", at.Format(time.DateOnly), at.Format("15:04")}, {"-server", "127.0.9.1", at.Format("15:04")}} {
		code, said := once(t, append([]string{"-db", db}, args...)...)
		if code != 0 || !strings.Contains(said, fmt.Sprintf("UTC: %d\n", len(web.Requests()))) || !strings.Contains(said, "127.0.9.1  https://a.test/unlisted\n") {
			t.Errorf("%v: exit %d, %s", args, code, said)
		}
	}
	if code, said := once(t, "-db", db, "-site", "a.test", "-server", "127.0.9.1"); code != 2 {
		t.Errorf("with both flags: exit %d, %s", code, said)
	}
	if page := p.get("/site?domain=a.test").body; !strings.Contains(page, "https://a.test/") || strings.Contains(page, "unlisted") {
		t.Errorf("the public page is %s", page)
	}
}

func TestAFollowersFileDoesNotDenyTheFleetsRequests(t *testing.T) {
	t.Parallel()
	url, db := pgtest.Database(t), filepath.Join(t.TempDir(), "db")
	crawledFleet(t, url, "a.test")
	start(t, emptyWeb(t).Network(), "-db", db, "-fleet", url).awaitPages(1)
	if code, said := once(t, "-db", db, "-site", "a.test"); code != 1 || !strings.Contains(said, "ask fleet site") {
		t.Errorf("exit %d, %s", code, said)
	}
}

func TestReadingTheRecordLeavesTheLogOfAKilledSearch(t *testing.T) {
	t.Parallel()
	web, db := emptyWeb(t), filepath.Join(t.TempDir(), "db")
	web.Handle("a.test/", crawlertest.Page())
	p := start(t, web.Network(), "-db", db, "a.test")
	p.await(t, crawled)
	p.stop()
	for _, wasKilled := range []bool{false, true} {
		if wasKilled {
			must(t, os.WriteFile(db+"-wal", nil, 0o600))
		}
		code, said := once(t, "-db", db, "-site", "a.test")
		if _, err := os.Stat(db + "-wal"); code != 0 || (err == nil) != wasKilled {
			t.Errorf("killed: %v; the log: %v; exit %d, %s", wasKilled, err, code, said)
		}
	}
}
