//go:build unix

package opensearch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/find"
	"github.com/lohisoft/lohibot/examples/opensearchtest"
)

func TestMain(m *testing.M) { os.Exit(opensearchtest.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A fixture is an open index and its log.
type fixture struct {
	*Index
	t *testing.T

	mu     sync.Mutex
	output bytes.Buffer
}

func open(t *testing.T, cfg Config) *fixture {
	t.Helper()
	if cfg.URLs == nil {
		cfg.URLs = []string{opensearchtest.Index(t)}
	}
	f := &fixture{t: t}
	cfg.Logger = slog.New(slog.NewTextHandler(f, nil))
	var err error
	f.Index, err = Open(t.Context(), cfg)
	must(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

func at(urls ...string) Config { return Config{URLs: urls} }

func (f *fixture) Write(p []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.output.Write(p)
}

func (f *fixture) logged() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.output.String()
}

// do sends a request about the index, past the package's own verbs.
func (f *fixture) do(method, path, body string) {
	f.t.Helper()
	var err error
	if body == "" {
		err = f.call(f.t.Context(), method, f.name+path, nil, nil)
	} else {
		err = f.call(f.t.Context(), method, f.name+path, json.RawMessage(body), nil)
	}
	if err != nil {
		f.t.Error(err)
	}
}

// fillDisks sets or lifts the block that the engine puts on an index when a disk is full.
func (f *fixture) fillDisks(full bool) {
	f.do(http.MethodPut, "/_settings", fmt.Sprintf(`{"index.blocks.read_only_allow_delete": %t}`, full))
}

func (f *fixture) put(results ...*crawler.Result) {
	f.t.Helper()
	for _, r := range results {
		must(f.t, f.Put(f.t.Context(), r))
	}
	f.do(http.MethodPost, "/_refresh", "")
}

// stored returns all the pages, site by site.
func (f *fixture) stored() (all []crawler.Record, err error) {
	f.do(http.MethodPost, "/_refresh", "")
	a, err := f.search(f.t.Context(), "", object{"size": 0, "aggs": within(commonest("site", mostHits))})
	for _, site := range a.Aggregations.buckets() {
		pages, err := f.Pages(f.t.Context(), site.Key)
		must(f.t, err)
		all = append(all, pages...)
	}
	return all, err
}

// wantPages compares all that is stored with lines such as "a.test/1 title anchor".
func (f *fixture) wantPages(want ...string) {
	f.t.Helper()
	pages, err := f.stored()
	must(f.t, err)
	if got := describe(pages); !slices.Equal(got, want) {
		f.t.Errorf("the index holds %q, want %q", got, want)
	}
}

func describe(pages []crawler.Record) (described []string) {
	for _, p := range pages {
		described = append(described, strings.Join(append([]string{short(p.URL), p.Title}, slices.Sorted(slices.Values(p.Anchors))...), " "))
	}
	slices.Sort(described)
	return described
}

func short(url string) string { return strings.TrimPrefix(url, "https://") }

func (f *fixture) find(q find.Query) (found find.Found, urls []string) {
	f.t.Helper()
	found, err := f.Find(f.t.Context(), q)
	must(f.t, err)
	for _, hit := range found.Hits {
		urls = append(urls, short(hit.URL))
	}
	return found, urls
}

func (f *fixture) urls(text string) []string {
	f.t.Helper()
	_, urls := f.find(find.Query{Text: text})
	return urls
}

func record(address, title string, anchors ...string) crawler.Record {
	return crawler.Record{URL: "https://" + address, Title: title, Anchors: anchors}
}

func second(n int) time.Time { return time.Date(2026, 1, 1, 0, 0, n, 0, time.UTC) }

// visit returns the result of a whole visit of the first page's site.
func visit(started int, pages ...crawler.Record) *crawler.Result {
	return &crawler.Result{Site: crawler.SiteOf(pages[0].URL), Started: second(started), Outcome: crawler.Completed, Replace: true, Records: pages}
}

func linking(r *crawler.Result, to, text string) *crawler.Result {
	r.Links = append(r.Links, crawler.Link{From: r.Records[0].URL, To: "https://" + to, Text: text})
	return r
}

func optOut(started int, domain string) *crawler.Result {
	return &crawler.Result{Site: crawler.SiteOf(domain), Started: second(started), Outcome: crawler.OptedOut, Purge: []string{domain}}
}

// inFront returns an unstarted server that passes requests on to the cluster of an index, through a handler.
func inFront(t *testing.T, index string, handle func(w http.ResponseWriter, r *http.Request, engine http.Handler)) *httptest.Server {
	t.Helper()
	u, err := url.Parse(index)
	must(t, err)
	engine := &httputil.ReverseProxy{ErrorLog: slog.NewLogLogger(slog.DiscardHandler, 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: u.Scheme, Host: u.Host})
		r.Out.Header.Del("Authorization")
		if password, has := u.User.Password(); has {
			r.Out.SetBasicAuth(u.User.Username(), password)
		}
	}}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, engine) }))
	server.Config.ErrorLog = engine.ErrorLog
	t.Cleanup(server.Close)
	return server
}

// through returns the URL of an index behind such a server.
func through(t *testing.T, index string, handle func(w http.ResponseWriter, r *http.Request, engine http.Handler)) string {
	t.Helper()
	server := inFront(t, index, handle)
	server.Start()
	return server.URL + pathOf(index)
}

func pathOf(index string) string { return index[strings.LastIndex(index, "/"):] }

func isBulk(r *http.Request) bool { return strings.HasSuffix(r.URL.Path, "/_bulk") }

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain until ", what)
		}
	}
}
