package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestDemo(t *testing.T) {
	var out strings.Builder
	if err := run(nil, time.Millisecond, &out); err != nil {
		t.Fatal(err)
	}
	const want = `/: "Café Lohi", 2 links
/old-menu: "Menu", 1 links
/staff: skipped: robots.txt says "Disallow: /staff"
/draft: skipped: marked noindex
`
	if got := regexp.MustCompile(`http://[\d.:]+`).ReplaceAllString(out.String(), ""); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestCrawlDelayReachesTheLimiter(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/robots.txt" {
			t.Errorf("%s was asked for before the Crawl-delay was over", r.URL)
		}
		fmt.Fprint(w, "User-agent: *\nCrawl-delay: 3600")
	}))
	defer site.Close()
	var out strings.Builder
	if err := run([]string{site.URL}, time.Millisecond, &out); err != nil || !strings.Contains(out.String(), "may not be asked before") {
		t.Errorf("printed %q, %v", &out, err)
	}
}
