package main

import (
	"encoding/xml"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index"
)

const markup = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script> odd`

// newSite serves 23 pages about tea and cake, three odd ones, and another site about cake.
func newSite(t *testing.T) site {
	t.Helper()
	db := filepath.Join(t.TempDir(), "db")
	x, err := index.Open(t.Context(), db, slog.New(slog.DiscardHandler))
	must(t, err)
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
	must(t, x.Put(t.Context(), &crawler.Result{Site: "b.test", Records: []crawler.Record{{URL: "https://b.test/", Description: "cake"}}}))
	must(t, x.SetCrawler(t.Context(), "TestBot/1.0 (+https://bot.test/)"))
	must(t, x.Close())
	return start(t, emptyWeb(t).Network(), "-db", db).site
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
		{"/?q=tea+coffee", 200, "No page has all of your words"},
		{"/api/search?q=nameless+coffee", 200, `"description":""}],"partial":true}`},
		{"/?q=cake", 200, `href="?q=site%3Aa.test&#43;cake">More from this site`},
		{"/pages/layout.html", 404, `<form role="search" action="./../"`},
		{"/api/other", 404, `{"error":`},
		{"/", 200, `<link rel="search" type="application/opensearchdescription+xml" title="lohibot search" href="./opensearch.xml">`},
		{"/site", 200, "Your domain"},
		{"/site?domain=two+words", 400, "a domain is needed"},
		{"/api/site", 400, "a domain is needed"},
		{"/api/site?domain=%", 400, "malformed"},
		{"/site?domain=a.test", 200, "User-agent: TestBot\n"},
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

func TestOpenSearchLeadsToResults(t *testing.T) {
	s := newSite(t)
	r := s.get("/opensearch.xml")
	var description struct {
		XMLName xml.Name `xml:"http://a9.com/-/spec/opensearch/1.1/ OpenSearchDescription"`
		URLs    []struct {
			Template string `xml:"template,attr"`
		} `xml:"Url"`
	}
	must(t, xml.Unmarshal([]byte(r.body), &description))
	path, isAbsolute := strings.CutPrefix(strings.Replace(description.URLs[0].Template, "{searchTerms}", "nameless", 1), s.url)
	if !isAbsolute || !strings.Contains(s.get(path).body, "https://a.test/untitled") || r.header.Get("Content-Type") != "application/opensearchdescription+xml" {
		t.Errorf("got %v\n%s", r.header, r.body)
	}
}
