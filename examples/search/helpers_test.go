package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits for another goroutine or process. Its minute is only a guard against hanging.
func eventually(t testing.TB, what string, isSo func() bool) {
	t.Helper()
	for start := time.Now(); !isSo(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

func writeFile(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

// An output collects what a running program prints.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

func (o *output) await(t testing.TB, text string) {
	t.Helper()
	eventually(t, text, func() bool { return strings.Contains(o.String(), text) })
}

// site returns the server that the program says it runs.
func (o *output) site(t testing.TB) site {
	t.Helper()
	o.await(t, "Serving ")
	return site{t, regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(o.String())}
}

// A program is the command, running in this process.
type program struct {
	site
	*output
	stop func()
}

func start(t testing.TB, network crawler.Network, args ...string) program {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	out, exit := new(output), make(chan int, 1)
	if !slices.Contains(args, "-fleet") {
		args = append([]string{"-delay", "1ms"}, args...)
	}
	go func() { exit <- run(ctx, append([]string{"-listen", "127.0.0.1:0"}, args...), network, out, out) }()
	stop := sync.OnceFunc(func() {
		cancel()
		if code := <-exit; code != 0 || t.Failed() {
			t.Errorf("exit status %d after\n%s", code, out)
		}
	})
	t.Cleanup(stop)
	return program{out.site(t), out, stop}
}

// emptyWeb returns a web without hosts, so that no mistake can reach a real one.
func emptyWeb(t testing.TB) *crawlertest.Web {
	web := crawlertest.NewMemoryWeb()
	t.Cleanup(web.Close)
	return web
}

// A site is a client of a search server.
type site struct {
	t   testing.TB
	url string
}

type reply struct {
	status int
	header http.Header
	body   string
}

func (s site) get(path string) reply {
	s.t.Helper()
	response, err := http.Get(s.url + path)
	must(s.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(s.t, err)
	return reply{response.StatusCode, response.Header, string(body)}
}

func (s site) urls(r reply) (urls []string) {
	s.t.Helper()
	var body struct{ Results []struct{ URL string } }
	must(s.t, json.Unmarshal([]byte(r.body), &body))
	if r.status != http.StatusOK || body.Results == nil {
		s.t.Fatalf("the API answers %d %s", r.status, r.body)
	}
	for _, hit := range body.Results {
		urls = append(urls, hit.URL)
	}
	return urls
}

func (s site) find(query string) []string {
	s.t.Helper()
	return s.urls(s.get("/api/search?q=" + url.QueryEscape(query)))
}

func (s site) expect(query string, want ...string) {
	s.t.Helper()
	if got := s.find(query); !slices.Equal(got, want) {
		s.t.Errorf("%.60q finds %q, want %q", query, got, want)
	}
}

func (s site) expectNothingHeld(domain string) {
	s.t.Helper()
	if r := s.get("/api/site?domain=" + domain); !strings.HasPrefix(r.body, `{"domain":"`+domain+`","held":false,"removal":`) {
		s.t.Errorf("the API says %d %s", r.status, r.body)
	}
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it takes seconds")
	}
}
