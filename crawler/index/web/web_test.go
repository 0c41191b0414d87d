package web

import (
	"bytes"
	"encoding/xml"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index"
)

func TestNewNamesTheFieldThatItRefuses(t *testing.T) {
	for field, cfg := range map[string]Config{
		"Index":     {UserAgent: "MyBot"},
		"UserAgent": {Index: canned{}},
		"Contact":   {Index: canned{}, UserAgent: "MyBot", Contact: "nobody"},
	} {
		_, err := New(cfg)
		if bad, ok := errors.AsType[*crawler.ConfigError](err); !ok || bad.Field != field {
			t.Errorf("want an error of %s, got %v", field, err)
		}
	}
}

func TestEveryPageHasTheCallersName(t *testing.T) {
	v := serve(t, Config{Index: canned{}, Name: "Tom & <Jerry>"})
	for _, path := range []string{"/", "/?q=tea", "/site", "/missing", "/opensearch.xml"} {
		v.get(path).shows("Tom &amp; &lt;Jerry&gt;<").lacks("lohibot")
	}
	serve(t, Config{Index: canned{}}).speaking("sk").get("/").shows("<title>Vyhľadávanie</title>")
}

func TestLinksStayUnderThePrefix(t *testing.T) {
	v := teaRoom(t)
	for _, path := range []string{"/", "/search?q=cake", "/search/?q=tea&page=2", "/site", "/site/", "/site/?domain=a.test", "/site?domain=a", "/no/such/page/"} {
		page := v.get(path)
		links := regexp.MustCompile(`(?:href|action)=["']([^"':]*)["']`).FindAllStringSubmatch(page.body, -1)
		if len(links) < 10 {
			t.Errorf("%s has only the links %q", path, links)
		}
		for _, link := range links {
			if r := page.follow(link[1]); r.status != http.StatusOK {
				t.Errorf("%s links to %s, which gives %d", path, r.url, r.status)
			}
		}
	}
}

func TestOpenSearchLeadsToResults(t *testing.T) {
	r := teaRoom(t).get("/opensearch.xml?lang=cs")
	var description struct {
		XMLName xml.Name `xml:"http://a9.com/-/spec/opensearch/1.1/ OpenSearchDescription"`
		URLs    []struct {
			Template string `xml:"template,attr"`
		} `xml:"Url"`
	}
	must(t, xml.Unmarshal([]byte(r.body), &description))
	if !strings.HasPrefix(description.URLs[0].Template, r.origin) || r.header.Get("Content-Type") != "application/opensearchdescription+xml" {
		t.Errorf("got %v\n%s", r.header, r.body)
	}
	r.follow(strings.Replace(description.URLs[0].Template, "{searchTerms}", "nameless", 1)).shows("https://a.test/untitled", "1 výsledek")
}

func TestAbsoluteLinksAreThoseOfTheClient(t *testing.T) {
	pages, err := New(Config{Index: canned{found: index.Found{Total: 20, Hits: make([]index.Hit, perPage)}}, UserAgent: "MyBot"})
	must(t, err)
	for _, c := range []struct{ stripped, mounted, forwarded, want string }{
		{"", "", "", "/"},
		{"/find", "/find", "", "/find/"},
		{"/find/", "/find", "", "/find/"},
		{"/káva", "/k%C3%A1va", "", "/k%C3%A1va/"},
		{"", "", "/outer/", "/outer/"},
		{"/find", "/find", "/outer", "/outer/find/"},
	} {
		ask := func(path string) *httptest.ResponseRecorder {
			r, w := httptest.NewRequest(http.MethodGet, "https://engine.test"+c.mounted+path, nil), httptest.NewRecorder()
			r.Header.Set("X-Forwarded-Prefix", c.forwarded)
			http.StripPrefix(c.stripped, pages).ServeHTTP(w, r)
			return w
		}
		if got := ask("/api/search?q=tea").Header().Get("Link"); got != "<"+c.want+`api/search?q=tea&page=2>; rel="next"` {
			t.Errorf("%+v: the Link is %s", c, got)
		}
		if got := ask("/opensearch.xml").Body.String(); !strings.Contains(got, `"https://engine.test`+c.want+`?q={searchTerms}"`) {
			t.Errorf("%+v: got %s", c, got)
		}
		if got := ask("/site").Body.String(); !strings.Contains(got, `href="./style.css"`) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestEachProblemHasItsStatusAndItsTextInEachLanguage(t *testing.T) {
	var log bytes.Buffer
	broken := serve(t, Config{Index: canned{err: errors.New("secret cause")}, Logger: slog.New(slog.NewTextHandler(&log, nil))})
	busy, slow := serve(t, Config{Index: canned{err: errBusy}}), serve(t, Config{Index: canned{err: errTooSlow}})
	down, hung := serve(t, Config{Index: canned{err: errors.New("secret cause")}, Remote: true}), serve(t, Config{Index: canned{err: errTooSlow}, Remote: true})
	for _, c := range []struct {
		server  visitor
		request string
		status  int
		want    *problem
	}{
		{broken, "GET /search?q=100%", 400, errAddress},
		{broken, "GET /site?domain=%", 400, errAddress},
		{broken, "GET /search?q=tea&page=0", 400, errPage},
		{broken, "GET /search?q=tea&page=1001", 400, errPage},
		{broken, "GET /search?q=tea&page=1.5", 400, errPage},
		{broken, "GET /search?q=tea&page=99999999999999999999", 400, errPage},
		{broken, "GET /site?domain=two+words", 400, errNoDomain},
		{broken, "GET /pages/layout.html", 404, errMissing},
		{broken, "POST /search", 405, errMethod},
		{broken, "POST /site?domain=a.test", 405, errMethod},
		{broken, "GET /look-again?domain=a.test", 405, errNotPost},
		{broken, "GET /site?url=mailto:me@a.test", 400, errNoURL},
		{broken, "GET /site?domain=a.test&url=a.test/" + strings.Repeat("x", 3000), 400, errNoURL},
		{broken, "GET /search?q=tea", 500, errFailed},
		{broken, "GET /site?domain=a.test", 500, errFailed},
		{busy, "GET /search?q=tea", 503, errBusy},
		{slow, "GET /search?q=tea", 503, errTooSlow},
		{down, "GET /search?q=tea", 503, errFailed},
		{hung, "GET /search?q=tea", 503, errBusy},
	} {
		method, path, _ := strings.Cut(c.request, " ")
		replies := []reply{c.server.ask(method, c.server.origin+prefix+"/api"+path).shows(`{"error":"` + c.want.api + `"}`)}
		for _, l := range locales {
			replies = append(replies, c.server.speaking(l.Code).ask(method, c.server.origin+prefix+path).shows(`role="alert">`+l.plain(c.want.TextID), "<form"))
		}
		for _, r := range replies {
			policy := r.lacks("secret").header.Get("Content-Security-Policy")
			if r.status != c.status || (r.header.Get("Retry-After") != "") != (c.status == 503) || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
				t.Errorf("%s: got %d and %v", r.url, r.status, r.header)
			}
		}
	}
	if !strings.Contains(log.String(), "secret cause") {
		t.Errorf("the log has %q", &log)
	}
}
