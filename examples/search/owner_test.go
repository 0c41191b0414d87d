package main

import (
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/examples/pgtest"
)

func TestAFollowerThatMayOnlyReadAnswersOwnersAndLooksAgainOnceItMayAsk(t *testing.T) {
	t.Parallel()
	server := pgtest.Start(t, "-c fsync=off")
	crawledFleet(t, server.URL, "a.test")
	pgtest.Exec(t, server.URL, `CREATE ROLE search LOGIN; GRANT USAGE ON SCHEMA lohibot, pages TO search; GRANT SELECT ON ALL TABLES IN SCHEMA lohibot, pages TO search`)
	p := start(t, emptyWeb(t).Network(), "-db", filepath.Join(t.TempDir(), "db"), "-fleet", strings.Replace(server.URL, "postgres@", "search:"+password+"@", 1))
	p.awaitPages(1)
	for typed, want := range map[string]string{"www.a.test": `"fate":"stored"`, "a.test/nowhere": `"fate":"never-seen"`, "a.test/": `"answer":"missing"`} {
		if body := p.get("/api/site?url=" + typed).body; !strings.Contains(body, want) {
			t.Errorf("%s gives %s", typed, body)
		}
	}

	press := func(want int) {
		t.Helper()
		response, err := http.PostForm(p.url+"/look-again", url.Values{"domain": {"a.test"}})
		must(t, err)
		defer response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("the button gives %d, want %d", response.StatusCode, want)
		}
	}
	press(http.StatusForbidden)
	pgtest.Exec(t, server.URL, `GRANT INSERT (site) ON lohibot.looks TO search`)
	press(http.StatusAccepted)
	press(http.StatusTooManyRequests)
}
