package main

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

func TestAnUpgradeOutlivesKills(t *testing.T) {
	t.Parallel()
	const sites = 1500
	db := filepath.Join(t.TempDir(), "db")
	releasedIndex(t, db, fmt.Sprintf(`
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < %d)
		INSERT INTO pages SELECT NULL, 'https://s' || i || '.test/', 's' || i || '.test', 'test.s' || i || '.', 's' || i || '.test', 'Many', '', '[]', '[]' FROM n;
		DELETE FROM stale`, sites))

	for _, moment := range []string{"upgrading the index;", "sites_done=0"} {
		cmd, out := command(t, "-db", db)
		eventually(t, moment, func() bool {
			return strings.Contains(out.String(), moment) || strings.Contains(out.String(), "Serving")
		})
		must(t, cmd.Process.Kill())
		if err := cmd.Wait(); err == nil {
			t.Fatalf("it ended by itself:\n%s", out)
		}
	}

	p := start(t, emptyWeb(t).Network(), "-db", db)
	p.expect("pekaren", "https://www.b.test/")
	p.expect("s1499", "https://s1499.test/")
	if body := p.get("/?q=many&page=" + strconv.Itoa(sites/10)).body; !strings.Contains(body, "–1,500 of 1,500") {
		t.Errorf("the last page of results is\n%s", body)
	}
}

func TestAReleasedIndexDoesNotKnowItsBot(t *testing.T) {
	t.Parallel()
	const warning = "give -user-agent"
	db := filepath.Join(t.TempDir(), "db")
	releasedIndex(t, db, "SELECT 1")

	p := start(t, emptyWeb(t).Network(), "-db", db)
	if !strings.Contains(p.String(), warning) {
		t.Error("the operator is not warned")
	}
	p.stop()

	p = start(t, emptyWeb(t).Network(), "-db", db, "-user-agent", "MyBot/1.0 (+https://my.test/bot)")
	if body := p.get("/api/site?domain=b.test").body; strings.Contains(p.String(), warning) || !strings.Contains(body, `"robots_token":"MyBot"`) {
		t.Errorf("an owner is told %s", body)
	}
}
