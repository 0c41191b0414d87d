package main

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/examples/search/internal/index"
)

const markup = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script> odd`

// newSite serves 23 pages about tea, and three odd ones.
func newSite(t *testing.T) site {
	t.Helper()
	x, err := index.Open(t.Context(), filepath.Join(t.TempDir(), "db"), slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { x.Close() })
	var records []crawler.Record
	for i := range 23 {
		records = append(records, crawler.Record{URL: fmt.Sprint("https://a.test/", i), Title: "tea & cake"})
	}
	records = append(records, []crawler.Record{
		{URL: "https://a.test/markup?a=1&b=2", Title: markup, Description: "</p><h1>large"},
		{URL: "https://a.test/" + strings.Repeat("long", 100), Title: "odd " + strings.Repeat("W", 200), Description: strings.Repeat("M", 400)},
		{URL: "https://a.test/untitled", Anchors: []string{"odd", "nameless"}},
	}...)
	must(t, x.Put(t.Context(), &crawler.Result{Site: "a.test", Records: records}))
	server := httptest.NewServer(newHandler(x, slog.New(slog.NewTextHandler(t.Output(), nil))))
	t.Cleanup(server.Close)
	return site{t, server.URL}
}

func TestWhatEachAddressAnswers(t *testing.T) {
	s := newSite(t)
	for _, c := range []struct {
		path   string
		status int
		has    string
	}{
		{"/api/search?q=nameless", 200, `{"results":[{"url":"https://a.test/untitled","title":"","description":""}]}`},
		{"/api/search", 200, `{"results":[]}`},
		{"/api/search?q=coffee", 200, `{"results":[]}`},
		{"/api/search?q=tea&page=1000", 200, `{"results":[]}`},
		{"/api/search?q=tea;cake", 200, "https://a.test/0"},
		{"/api/search?q=100%", 400, "malformed"},
		{"/?q=nameless", 200, `<a href="https://a.test/untitled">https://a.test/untitled</a>`},
		{"/?q=coffee", 200, "Nothing found"},
		{"/?q=tea&page=3", 200, "Results 21–23 of 23"},
		{"/?q=tea&page=9", 200, `rel="prev" href="?q=tea&amp;page=3"`},
		{"/?q=" + strings.Repeat("tea+", 33), 200, "only its beginning"},
		{"/?q=" + strings.Repeat("%C3%A9", 1000), 200, "only its beginning"},
		{"/page.html", 404, ""},
	} {
		r := s.get(c.path)
		if r.status != c.status || !strings.Contains(r.body, c.has) {
			t.Errorf("%.60s: want %d and %s, got %d\n%s", c.path, c.status, c.has, r.status, r.body)
		}
		if policy := r.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
			t.Errorf("%.60s has the policy %q", c.path, policy)
		}
	}
}

func TestBadPageNumbers(t *testing.T) {
	s := newSite(t)
	for _, page := range []string{"0", "-1", "x", "1.5", "1001", "99999999999999999999"} {
		for _, path := range []string{"/", "/api/search"} {
			if r := s.get(path + "?q=tea&page=" + page); r.status != http.StatusBadRequest || !strings.Contains(r.body, "from 1 to 1000") {
				t.Errorf("%s, page %s: %d %s", path, page, r.status, r.body)
			}
		}
	}
}

func TestNextLinksLeadThroughAllResults(t *testing.T) {
	s := newSite(t)
	var urls []string
	for path := "/api/search?q=tea+%26+cake"; path != ""; {
		r := s.get(path)
		urls = append(urls, s.urls(r)...)
		path = strings.TrimSuffix(strings.TrimPrefix(r.header.Get("Link"), "<"), `>; rel="next"`)
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(urls))); len(urls) != 23 || len(distinct) != 23 {
		t.Errorf("got %q", urls)
	}
}

func TestAQueryStaysText(t *testing.T) {
	s := newSite(t)
	for _, query := range []string{`"><script>`, "tea\r\nX-Injected: 1", "tea\x00\xff", strings.Repeat("tea ", 1e5), strings.Repeat("é", 1e5)} {
		s.find(query)
		r := s.get("/?q=" + url.QueryEscape(query))
		if r.status != http.StatusOK || strings.Contains(r.body, "<script") || strings.Contains(r.body, "\x00") || !utf8.ValidString(r.body) || len(r.body) > 10_000 {
			t.Errorf("%.40q: %d\n%.2000s", query, r.status, r.body)
		}
	}
}
