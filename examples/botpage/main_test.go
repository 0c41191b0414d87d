package main

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/verify"
)

func site(t *testing.T, bot verify.Bot) http.Handler {
	t.Helper()
	h, err := newSite(settings{bot: bot})
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func ask(h http.Handler, method, target string, acceptLanguage ...string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, target, nil)
	r.Header["Accept-Language"] = acceptLanguage
	w := httptest.NewRecorder()
	h.ServeHTTP(w, r)
	return w
}

func TestEveryLanguageIsMadeFromTheBot(t *testing.T) {
	h := site(t, verify.Bot{
		Token:      "OtherBot",
		UserAgents: []string{"OtherBot/2 (+new)", "OtherBot/1 (+old)"},
		Suffix:     ".crawl.example.org",
		Sources: []verify.Source{
			{Addr: netip.MustParseAddr("2001:db8::1"), Host: "one.crawl.example.org"},
			{Addr: netip.MustParseAddr("192.0.2.2"), Host: "two.crawl.example.org"},
		},
		Budget:   777,
		Operator: `Other "&" <script>`,
		Contact:  "stop@example.org",
		InfoURL:  "https://example.org/bot",
		ListURL:  "https://example.org/bot/ips.json",
	})
	for _, lang := range languages {
		page := ask(h, http.MethodGet, "/bot?lang="+lang.Code).Body.String()
		for _, fact := range []string{
			`<html lang="` + lang.Code + `">`, `Other "&" <script>`, " 777 ",
			"User-agent: OtherBot\nDisallow: /<", `"mailto:stop@example.org"`,
			"OtherBot/2 (+new)", "OtherBot/1 (+old)", "192.0.2.2", "two.crawl.example.org",
			">.crawl.example.org<", "dig +short -x 2001:db8::1\n", "dig +short one.crawl.example.org AAAA\n",
			`"https://example.org/bot/ips.json"`, `id="purpose"`, `id="stored"`, `id="etiquette"`,
			"nslookup 2001:db8::1\n", "nslookup one.crawl.example.org<", "-A OtherBot ", `id="also-stored"`, `id="removal"`, `id="revisits"`,
			"Content-Signal: search=no\n", "Content-Usage: search=n<", `id="questions"`, `id="memory"`, `id="answers"`, `id="requests"`,
			`<link rel="client-ranges" href="https://example.org/bot/ips.json">`,
		} {
			if !strings.Contains(html.UnescapeString(page), fact) {
				t.Errorf("%s lacks %q", lang.Code, fact)
			}
		}
		if strings.Contains(page, "<script") || strings.Contains(strings.ToLower(page), "lohisoft") {
			t.Errorf("%s holds markup from the Bot, or a fact that is not from it:\n%s", lang.Code, page)
		}
	}
}

func TestLanguageChoice(t *testing.T) {
	h := site(t, verify.LohiSoftBot())
	for _, test := range []struct{ query, accept, want string }{
		{"", "", "en"},
		{"", "DE-at", "de"},
		{"", "fr-CH, fr;q=0.9, en;q=0.8, *;q=0.5", "fr"},
		{"", "en;q=0.2, de; Q=0.8", "de"},
		{"", "de;q=0.5, fr-CA;q=0.6", "fr"},
		{"", "fr, de", "fr"},
		{"", "de;q=0", "en"},
		{"", "sk-SK, cs;q=0.9, de;q=0.1", "sk"},
		{"", "hu, cs;q=0.9, en;q=0.8", "cs"},
		{"", "de-AT, en", "de"},
		{"", "ja", "en"},
		{"", "*", "en"},
		{"", "xx-nonsense!, en;q=high, , fr;q=0.5", "fr"},
		{"", "en;q=0.1\nde", "de"}, // two headers
		{"?lang=fr", "de", "fr"},
		{"", strings.Repeat("ja,", 100) + "fr", "en"}, // only the beginning is read
		{"?lang=ja", "sk", "sk"},
		{"?lang=DE", "fr", "de"},
		{"?lang=%3Cb%3E", "de", "de"},
	} {
		w := ask(h, http.MethodGet, "/bot"+test.query, strings.Split(test.accept, "\n")...)
		if got := w.Header().Get("Content-Language"); got != test.want || !strings.Contains(w.Body.String(), `<html lang="`+test.want) {
			t.Errorf("%+v: got %s", test, got)
		}
		if w.Header().Get("Vary") != "Accept-Language" {
			t.Errorf("%+v: Vary is %q", test, w.Header().Get("Vary"))
		}
	}
}

func TestRoutes(t *testing.T) {
	h := site(t, verify.LohiSoftBot())
	for request, want := range map[string]int{
		"HEAD /bot": 200, "HEAD /bot/ips.json": 200, "GET /bot/": 200,
		"GET /": 302, "GET /bot/other": 404, "POST /bot": 405,
	} {
		method, path, _ := strings.Cut(request, " ")
		if w := ask(h, method, path); w.Code != want || method == http.MethodHead && w.Body.Len() > 0 {
			t.Errorf("%s: got %d and %d bytes, want %d", request, w.Code, w.Body.Len(), want)
		}
	}
}

func TestP10ListIsAtThePublishedURL(t *testing.T) {
	bot := verify.LohiSoftBot()
	w := ask(site(t, bot), http.MethodGet, bot.ListURL)
	list, err := verify.ParseList(w.Body.Bytes())
	if err != nil || w.Code != http.StatusOK || w.Header().Get("Content-Type") != "application/json" {
		t.Fatalf("got %d, %v, %v", w.Code, w.Header(), err)
	}
	if len(list.Prefixes) != 2 || !list.Contains(bot.Sources[0].Addr) || !list.Contains(bot.Sources[1].Addr) {
		t.Errorf("the list holds %v", list.Prefixes)
	}
	if got := ask(site(t, bot), http.MethodHead, bot.InfoURL).Header().Get("Link"); got != `<https://lohisoft.com/bot/ips.json>; rel="client-ranges"` {
		t.Errorf("the page's Link header is %q", got)
	}
}

func TestNounsAgreeWithTheirNumbers(t *testing.T) {
	for n, wants := range map[int]map[string][2]string{
		1:  {"en": {"1 page a", "1 day."}, "sk": {"1 stránku", "do 1 dňa"}, "cs": {"1 stránku", "do 1 dne"}, "de": {"1 Seite ", "1 Tag."}, "fr": {"1 page ", "1 jour."}},
		3:  {"en": {"3 pages", "3 days"}, "sk": {"3 stránky", "do 3 dní"}, "cs": {"3 stránky", "do 3 dnů"}, "de": {"3 Seiten", "3 Tagen"}, "fr": {"3 pages", "3 jours"}},
		22: {"sk": {"22 stránok", "do 22 dní"}, "cs": {"22 stránek", "do 22 dnů"}},
	} {
		bot := verify.LohiSoftBot()
		bot.Budget = n
		h, err := newSite(settings{bot: bot, revisit: time.Duration(n) * 24 * time.Hour})
		if err != nil {
			t.Fatal(err)
		}
		for code, want := range wants {
			if page := ask(h, http.MethodGet, "/bot?lang="+code).Body.String(); !strings.Contains(page, want[0]) || !strings.Contains(page, want[1]) {
				t.Errorf("%s lacks one of %q", code, want)
			}
		}
	}
}
