package main

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

// once runs the command to its end.
func once(t *testing.T, args ...string) (code int, said string) {
	var out output
	return run(t.Context(), args, emptyWeb(t).Network(), &out, &out), out.String()
}

func (s site) awaitMetrics(lines ...string) {
	s.t.Helper()
	for _, line := range lines {
		eventually(s.t, line, func() bool { return strings.Contains(s.get("/metrics").body, "\nlohibot_"+line+"\n") })
	}
}

func (s site) expectHealth(status int, text string) {
	s.t.Helper()
	if r := s.get("/healthz"); r.status != status || r.body != text+"\n" {
		s.t.Errorf("the health is %d %q, want %d %q", r.status, r.body, status, text)
	}
}

func TestMetricsTellOfTheCrawl(t *testing.T) {
	t.Parallel()
	web := emptyWeb(t)
	web.Handle("a.test/", crawlertest.Page())
	p := start(t, web.Network(), "-db", filepath.Join(t.TempDir(), "db"), "a.test")
	p.awaitMetrics("sites 1", `site_outcomes{outcome="completed"} 1`, `results_total{outcome="completed"} 1`,
		`requests_total{status="2xx"} 1`, "sites_due 0", "undelivered_results 0")
	p.expectHealth(http.StatusOK, "ok")
}

func TestMetricsCanBeKeptOffThePublicAddress(t *testing.T) {
	t.Parallel()
	web := emptyWeb(t)
	web.Handle("*/", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	p := start(t, web.Network(), "-db", filepath.Join(t.TempDir(), "db"), "-metrics", "127.0.0.1:0", "-concurrency", "1", "a.test", "b.test", "c.test")
	p.await(t, "serving metrics")
	private := site{t, regexp.MustCompile(`url=(\S+)/metrics`).FindStringSubmatch(p.String())[1]}
	private.awaitMetrics("sites_due 2")
	private.expectHealth(http.StatusOK, "ok")
	for path, s := range map[string]site{"/metrics": p.site, "/healthz": p.site, "/": private} {
		if r := s.get(path); r.status != http.StatusNotFound {
			t.Errorf("%s%s gives %d", s.url, path, r.status)
		}
	}
}

func TestABackupOfARunningSearchHasItsPagesAndItsBudgets(t *testing.T) {
	t.Parallel()
	web, dir := emptyWeb(t), t.TempDir()
	web.Handle("a.test/", crawlertest.Page())
	live := start(t, web.Network(), "-db", dir+"/db", "a.test")
	live.await(t, crawled)
	if code, said := once(t, "-db", dir+"/db", "-backup", dir+"/backup"); code != 0 {
		t.Fatalf("exit status %d after\n%s", code, said)
	}
	live.expect("site:test", "https://a.test/")
	requests := len(web.Requests())

	restored := start(t, web.Network(), "-db", dir+"/backup", "a.test")
	restored.await(t, crawled)
	restored.expect("site:test", "https://a.test/")
	if len(web.Requests()) != requests || strings.Contains(restored.String(), "WARN") {
		t.Errorf("it sent %d more requests, and printed\n%s", len(web.Requests())-requests, restored)
	}
	if code, said := once(t, "-db", dir+"/typo", "-backup", dir+"/other"); code != 1 || !strings.Contains(said, "typo") {
		t.Errorf("exit status %d after\n%s", code, said)
	}
}

func TestAPlainCopyOfALiveFileDoesNotBecomeTheDemo(t *testing.T) {
	t.Parallel()
	web, dir := emptyWeb(t), t.TempDir()
	web.Handle("a.test/", crawlertest.Page())
	start(t, web.Network(), "-db", dir+"/db", "a.test").await(t, crawled)
	copied, err := os.ReadFile(dir + "/db")
	must(t, err)
	writeFile(t, dir+"/copy", string(copied))
	for range 2 {
		if code, said := once(t, "-listen", "127.0.0.1:0", "-db", dir+"/copy"); code != 1 || !strings.Contains(said, "make copies with -backup") {
			t.Errorf("exit status %d after\n%s", code, said)
		}
	}
	start(t, web.Network(), "-db", dir+"/copy", "a.test").await(t, "make copies with -backup")
}

func TestTheDemoStillComesAfterAFailedStartAndIntoAFileWithoutBytes(t *testing.T) {
	t.Parallel()
	db := filepath.Join(t.TempDir(), "db")
	writeFile(t, db, "")
	for _, mistake := range []string{"-delay 0s a.test", "-seeds missing", "-listen 127.0.0.1", "-delay 0s"} {
		if code, said := once(t, append([]string{"-listen", "127.0.0.1:0", "-db", db}, strings.Fields(mistake)...)...); code == 0 || strings.Contains(said, "plain copy") {
			t.Fatalf("%s: exit status %d after\n%s", mistake, code, said)
		}
	}
	start(t, emptyWeb(t).Network(), "-db", db).await(t, "indexing the built-in demo web")
}
