package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/politeness"
	"github.com/lohisoft/lohibot/robots"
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

func TestClientCanCloseIdleConnectionsThroughBothParts(t *testing.T) {
	site := httptest.NewUnstartedServer(http.NotFoundHandler())
	closed := make(chan struct{}, 2)
	site.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateClosed {
			closed <- struct{}{}
		}
	}
	site.Start()
	defer site.Close()
	limiter, err := politeness.NewLimiter(politeness.Limits{Delay: time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	gate := &robots.Gate{Token: token}
	client := &http.Client{Transport: gate.Transport(limiter.Transport(new(http.Transport)))}
	if _, err := fetch(client, site.URL); err == nil || err.Error() != "status 404" {
		t.Fatal(err)
	}
	client.CloseIdleConnections()
	select {
	case <-closed:
	case <-time.After(time.Minute):
		t.Error("the connection is still open")
	}
}
