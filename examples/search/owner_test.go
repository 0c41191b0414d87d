package main

import (
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

var startedField = regexp.MustCompile(`"started":"20[^"]+Z",`)

func TestAnOwnerSeesWhatIsHeld(t *testing.T) {
	t.Parallel()
	web, dir := emptyWeb(t), t.TempDir()
	page := func(markup string) http.Handler { return crawlertest.Reply(http.StatusOK, markup) }
	web.Handle("a.test/", page(`<title>Home</title><meta name=description content="About us"><h2>News</h2><a href="https://shop.a.test/">Shop</a>`))
	web.Handle("shop.a.test/", page(`<title>Our shop</title><a href="https://a.test/">Front door</a>`))
	web.Handle("b.test/", page(`<title>B</title><a href="https://a.test/">Our friends</a>`))
	web.Handle("shut.test/robots.txt", crawlertest.Reply(http.StatusOK, "User-agent: *\nDisallow: /", "Content-Type: text/plain"))
	writeFile(t, dir+"/list", "gone.test\n")
	p := start(t, web.Network(), "-db", dir+"/db", "-exclude", dir+"/list", "-user-agent", "MyBot/1.0 (+https://bot.test/)", "-contact", "us@bot.test",
		"a.test", "b.test", "shut.test", "gone.test")
	p.await(t, crawled)

	spent := 0
	for _, r := range web.Requests() {
		if strings.HasSuffix(r.Host, "a.test") && r.Path != "/robots.txt" {
			spent++
		}
	}
	const (
		home    = `{"url":"https://a.test/","title":"Home","description":"About us","headings":[{"level":2,"text":"News"}],"anchors":["Front door","Our friends"]}`
		shop    = `{"url":"https://shop.a.test/","title":"Our shop","description":"","headings":[],"anchors":["Shop"]}`
		removal = `"removal":{"robots_token":"MyBot","email":"us@bot.test","url":"https://bot.test/"}}`
	)
	visit := fmt.Sprintf(`"last_visit":{"requests":%d,"outcome":"completed"},`, spent)
	for typed, want := range map[string]string{
		"a.test":                  `{"domain":"a.test","held":true,"pages":[` + home + "," + shop + `],` + visit + removal,
		"https://WWW.A.test/page": `{"domain":"a.test","held":true,"pages":[` + home + "," + shop + `],` + visit + removal,
		"shop.a.test":             `{"domain":"shop.a.test","held":true,"pages":[` + shop + `],` + visit + removal,
		"shut.test":               `{"domain":"shut.test","held":true,"pages":[],"last_visit":{"requests":0,"outcome":"forbidden"},` + removal,
	} {
		body := p.get("/api/site?domain=" + url.QueryEscape(typed)).body
		if got := startedField.ReplaceAllString(body, ""); got != want+"\n" || got == body {
			t.Errorf("%q gives\n%s, want\n%s", typed, body, want)
		}
	}
	body := p.get("/site?domain=a.test").body
	for _, text := range []string{"2 pages of a.test", "About us", "News", "Our friends", "completed", "mailto:us@bot.test", "User-agent: MyBot"} {
		if !strings.Contains(body, text) {
			t.Errorf("no %q in\n%s", text, body)
		}
	}
	for _, domain := range []string{"gone.test", "unknown.test", "other.a.test", "test", "co.uk"} {
		p.expectNothingHeld(domain)
	}
}

func TestAnOwnerSeesAVisitOfTheReleasedVersion(t *testing.T) {
	t.Parallel()
	db := filepath.Join(t.TempDir(), "db")
	releasedIndex(t, db, "")
	p := start(t, emptyWeb(t).Network(), "-db", db)
	const want = `"last_visit":{"started":"2020-01-01T00:00:01Z","requests":3,"outcome":"unrecorded"},"removal":{"robots_token":"LohiSoftBot","email":"message@lohisoft.com"`
	if body := p.get("/api/site?domain=b.test").body; !strings.Contains(body, want) {
		t.Errorf("got %s", body)
	}
}
