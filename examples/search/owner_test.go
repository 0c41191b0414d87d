//go:build unix

package main

import (
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/examples/pgtest"
)

func (s site) lookAgain(domain string, want int) {
	s.t.Helper()
	response, err := http.PostForm(s.url+"/look-again", url.Values{"domain": {domain}})
	must(s.t, err)
	defer response.Body.Close()
	if response.StatusCode != want {
		s.t.Errorf("the button gives %d, want %d", response.StatusCode, want)
	}
}

func TestTheDemoLooksAgainAndASearchThatOnlyServesDoesNotOfferIt(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	db := filepath.Join(t.TempDir(), "db")
	p := start(t, emptyWeb(t).Network(), "-db", db)
	p.await(t, crawled)
	const question = "/api/site?domain=privat-archiv.test"
	asked := regexp.MustCompile(`"asked":"(.*?)"`)
	before := asked.FindStringSubmatch(p.get(question).body)[1]
	eventually(t, "the next second", func() bool { return time.Now().UTC().Format(time.RFC3339) > before })
	p.lookAgain("privat-archiv.test", http.StatusAccepted)
	eventually(t, "the look", func() bool { return asked.FindStringSubmatch(p.get(question).body)[1] > before })
	p.stop()

	p = start(t, emptyWeb(t).Network(), "-db", db)
	p.lookAgain("kaviaren-luna.test", http.StatusForbidden)
}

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

	p.lookAgain("a.test", http.StatusForbidden)
	pgtest.Exec(t, server.URL, `GRANT INSERT (site) ON lohibot.looks TO search`)
	p.lookAgain("a.test", http.StatusAccepted)
	p.lookAgain("a.test", http.StatusTooManyRequests)
}
