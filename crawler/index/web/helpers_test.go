package web

import (
	"cmp"
	"context"
	"encoding/json"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// indexOf returns a real index that holds the records.
func indexOf(t *testing.T, records ...crawler.Record) *index.Index {
	t.Helper()
	x, err := index.Open(t.Context(), filepath.Join(t.TempDir(), "db"), slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { must(t, x.Close()) })
	bySite := map[string][]crawler.Record{}
	for _, r := range records {
		bySite[crawler.SiteOf(r.URL)] = append(bySite[crawler.SiteOf(r.URL)], r)
	}
	for site, records := range bySite {
		must(t, x.Put(t.Context(), &crawler.Result{Site: site, Records: records}))
	}
	return x
}

// A canned index gives one answer to everything.
type canned struct {
	found index.Found
	pages []crawler.Record
	links []crawler.Link
	err   error
}

func (c canned) Find(context.Context, index.Query) (index.Found, error)  { return c.found, c.err }
func (c canned) Pages(context.Context, string) ([]crawler.Record, error) { return c.pages, c.err }
func (c canned) Links(context.Context, string) ([]crawler.Link, error)   { return c.links, c.err }

// prefix is where the tests mount the pages, so that every test shows that they work under one.
const prefix = "/my/find"

// A visitor is a client of the pages.
type visitor struct {
	t        *testing.T
	origin   string
	language string // its Accept-Language
}

func serve(t *testing.T, cfg Config) visitor {
	t.Helper()
	cfg.UserAgent = cmp.Or(cfg.UserAgent, "TestBot/1.0 (+https://bot.test/)")
	pages, err := New(cfg)
	must(t, err)
	mux := http.NewServeMux()
	mux.Handle(prefix+"/", http.StripPrefix(prefix, pages))
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return visitor{t: t, origin: server.URL}
}

func (v visitor) speaking(language string) visitor {
	v.language = language
	return v
}

type reply struct {
	visitor
	url    *url.URL
	status int
	header http.Header
	body   string
}

func (v visitor) get(path string) reply {
	v.t.Helper()
	return v.ask(http.MethodGet, v.origin+prefix+path)
}

func (v visitor) ask(method, address string) reply {
	v.t.Helper()
	request, err := http.NewRequestWithContext(v.t.Context(), method, address, nil)
	must(v.t, err)
	return v.send(request)
}

func (v visitor) send(request *http.Request) reply {
	v.t.Helper()
	request.Header.Set("Accept-Language", v.language)
	response, err := http.DefaultClient.Do(request)
	must(v.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(v.t, err)
	return reply{v, response.Request.URL, response.StatusCode, response.Header, string(body)}
}

// follow goes where a link in the reply leads, which must be on the same server.
func (r reply) follow(link string) reply {
	r.t.Helper()
	to, err := r.url.Parse(html.UnescapeString(link))
	must(r.t, err)
	if to.Host != r.url.Host {
		r.t.Fatalf("%s leads away", link)
	}
	return r.ask(http.MethodGet, to.String())
}

// click follows the first link whose text starts with label.
func (r reply) click(label string) reply {
	r.t.Helper()
	m := regexp.MustCompile(`<a [^>]*href=["']([^"']*)["'][^>]*>(?:<bdi>)?` + regexp.QuoteMeta(label)).FindStringSubmatch(r.body)
	if m == nil {
		r.t.Fatalf("no link %q in\n%s", label, r.body)
	}
	return r.follow(m[1])
}

var tags = regexp.MustCompile(`<[^>]*>`)

// text returns the page's words, with one plain space between them.
func (r reply) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(r.body, ""))), " ")
}

// shows wants each text in the reply, as words or as markup.
func (r reply) shows(texts ...string) reply {
	r.t.Helper()
	for _, text := range texts {
		if !strings.Contains(r.text(), text) && !strings.Contains(r.body, text) {
			r.t.Errorf("%.100s lacks %q:\n%s", r.url, text, r.text())
		}
	}
	return r
}

func (r reply) lacks(texts ...string) reply {
	r.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.text(), text) || strings.Contains(r.body, text) {
			r.t.Errorf("%.100s has %q:\n%s", r.url, text, r.text())
		}
	}
	return r
}

func (r reply) search() (answer searchJSON) {
	r.t.Helper()
	must(r.t, json.Unmarshal([]byte(r.body), &answer))
	if r.status != http.StatusOK || answer.Results == nil {
		r.t.Fatalf("the API answers %d %s", r.status, r.body)
	}
	return answer
}
