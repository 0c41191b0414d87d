package web

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/list"
	"github.com/lohisoft/lohibot/crawler/solo"
	"github.com/lohisoft/lohibot/politeness"
)

// crawled returns the configuration of pages over a real index and list, after one visit to each site.
func crawled(t *testing.T, web *crawlertest.Web, sites ...string) Config {
	t.Helper()
	file := filepath.Join(t.TempDir(), "db")
	x, err := index.Open(t.Context(), file, slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { must(t, x.Close()) })
	l, err := solo.Open(t.Context(), file)
	must(t, err)
	t.Cleanup(func() { must(t, l.Close()) })
	_, err = l.Add(t.Context(), crawler.Seeds(sites...))
	must(t, err)

	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	cfg := crawler.Config{UserAgent: "MyBot/1.0 (+https://bot.test/)", Network: web.Network(), Limits: politeness.Limits{Delay: time.Millisecond}}
	left := len(sites)
	must(t, l.Work(ctx, list.Config{Crawler: cfg}, crawler.SinkFunc(func(ctx context.Context, r *crawler.Result) error {
		err := x.Put(ctx, r)
		if left--; left == 0 {
			stop()
		}
		return err
	})))
	return Config{Index: x, List: l.List, UserAgent: cfg.UserAgent, Contact: "us@bot.test"}
}

func smallWeb(t *testing.T) *crawlertest.Web {
	web := crawlertest.NewMemoryWeb()
	t.Cleanup(web.Close)
	page := func(markup string) http.Handler { return crawlertest.Reply(http.StatusOK, markup) }
	web.Handle("a.test/", page(`<title>Home</title><meta name=description content="About us"><h2>News</h2><a href="https://shop.a.test/">Shop</a>`))
	web.Handle("shop.a.test/", page(`<title>Our shop</title><a href="https://a.test/">Front door</a>`))
	web.Handle("b.test/", page(`<title>B</title><a href="https://a.test/">Our friends</a>`))
	web.Handle("shut.test/robots.txt", crawlertest.Reply(http.StatusOK, "User-agent: *\nDisallow: /", "Content-Type: text/plain"))
	return web
}

const removal = `"removal":{"robots_token":"MyBot","email":"us@bot.test","url":"https://bot.test/"}}` + "\n"

func TestAnOwnerSeesWhatIsHeld(t *testing.T) {
	web := smallWeb(t)
	v := serve(t, crawled(t, web, "a.test", "b.test", "shut.test"))
	spent := 0
	for _, r := range web.Requests() {
		if strings.HasSuffix(r.Host, "a.test") && r.Path != "/robots.txt" {
			spent++
		}
	}
	const (
		home = `{"url":"https://a.test/","title":"Home","description":"About us","headings":[{"level":2,"text":"News"}],"anchors":["Front door","Our friends"]}`
		shop = `{"url":"https://shop.a.test/","title":"Our shop","description":"","headings":[],"anchors":["Shop"]}`
	)
	visit := fmt.Sprintf(`"last_visit":{"requests":%d,"outcome":"completed"},`, spent)
	const noFile = `{"url":"https://a.test/robots.txt","answer":"missing"},{"url":"https://shop.a.test/robots.txt","answer":"missing"}`
	for typed, want := range map[string]string{
		"a.test":                  `{"domain":"a.test","held":true,"pages":[` + home + "," + shop + `],` + visit + `"robots":[` + noFile + `],` + removal,
		"https://WWW.A.test/page": `{"domain":"a.test","held":true,"pages":[` + home + "," + shop + `],` + visit + `"robots":[` + noFile + `],"why":{"url":"https://www.a.test/page","fate":"never-seen","budget":20},` + removal,
		"shop.a.test":             `{"domain":"shop.a.test","held":true,"pages":[` + shop + `],` + visit + `"robots":[{"url":"https://shop.a.test/robots.txt","answer":"missing"}],` + removal,
		"shut.test":               `{"domain":"shut.test","held":true,"pages":[],"last_visit":{"requests":0,"outcome":"forbidden"},"robots":[{"url":"https://shut.test/robots.txt","answer":"read","status":200,"lines":1}],` + removal,
	} {
		body := v.get("/api/site?domain=" + url.QueryEscape(typed)).body
		if got := regexp.MustCompile(`"(started|asked|since)":"20[^"]+Z",`).ReplaceAllString(body, ""); got != want || got == body {
			t.Errorf("%q gives\n%s, want\n%s", typed, body, want)
		}
	}
	v.get("/site?domain=a.test").shows("2 pages of a.test", "About us", "News", "Our friends", "read the pages that it meant to", "mailto:us@bot.test", "User-agent: MyBot\n")
	for i, want := range []string{"0 requests,", "0 požiadaviek,", "0 požadavků,", "0 Anfragen,", "0 requête,"} {
		v.speaking(locales[i].Code).get("/site?domain=shut.test").shows(want, locales[i].plain("outcome_forbidden"), " UTC</time>")
	}
}

func TestAnOwnerSeesTheLinkTextsThatFindOtherSites(t *testing.T) {
	v := serve(t, crawled(t, smallWeb(t), "a.test", "b.test"))
	v.get("/?q=friends").shows("https://a.test/")
	v.get("/site?domain=b.test").shows("1 link to another site", "Our friends https://a.test")
	v.get("/api/site?domain=b.test").shows(`"links":[{"from":"https://b.test/","to":"https://a.test`, `"text":"Our friends"}]`)
	v.get("/site?domain=a.test").lacks("to another site", "to other sites")
}

func TestAnExcludedDomainLooksLikeAnUnknownOneAndNothingUntrueIsSaid(t *testing.T) {
	cfg := crawled(t, smallWeb(t), "a.test", "b.test")
	v := serve(t, cfg)
	for site, domain := range map[string]string{"b.test": "b.test", "a.test": "shop.a.test"} {
		must(t, cfg.List.OptOut(t.Context(), domain))
		v.get("/site?domain=" + domain).shows("1 page of") // that is true until the purge has come
		purge := &crawler.Result{Site: site, Started: time.Now(), Outcome: crawler.OptedOut, Purge: []string{domain}}
		must(t, cfg.Index.(crawler.Sink).Put(t.Context(), purge))
	}
	unknown := v.get("/site?domain=unknown.test").shows("The index has no page of unknown.test", "may still know the domain",
		"Of an excluded domain it keeps the name", "Write to us@bot.test", "User-agent: MyBot\nDisallow: /<")
	expectUnknown := func(v visitor, domain string) {
		if got := v.get("/site?domain=" + domain).body; got != strings.ReplaceAll(unknown.body, "unknown.test", domain) {
			t.Errorf("%s gives\n%s", domain, got)
		}
		v.get("/api/site?domain=" + domain).shows(`{"domain":"` + domain + `","held":false,` + removal)
	}
	for _, domain := range []string{"unknown.test", "b.test", "x.b.test", "shop.a.test", "other.a.test"} {
		expectUnknown(v, domain)
	}
	v.get("/site?domain=a.test").shows("About us").lacks("Our shop")

	cfg.Index = canned{err: index.ErrOptedOut} // the index knows of it before the list
	expectUnknown(serve(t, cfg), "a.test")
}

func TestANameWithoutItsEndingIsNotCalledUnknown(t *testing.T) {
	v := serve(t, Config{Index: indexOf(t,
		crawler.Record{URL: "https://kaviaren-luna.test/", Title: "Vitajte"}, crawler.Record{URL: "https://www.kaviaren-luna.co.uk/", Title: "Welcome"},
		crawler.Record{URL: "https://guide.test/", Title: "Kaviaren Luna"}, crawler.Record{URL: "https://xn--bcher-kva.test/", Title: "Willkommen"},
		crawler.Record{URL: "http://localhost/", Title: "Local"},
	)})
	r := v.get("/site?domain=kaviaren-luna").shows("kaviaren-luna is not a whole domain", "Did you mean kaviaren-luna.co.uk?").lacks("has no page", "guide.test")
	r.click("kaviaren-luna.test").shows("1 page of kaviaren-luna.test")
	v.get("/site?domain=b%C3%BCcher").click("bücher.test").shows("1 page of bücher.test")
	v.get("/api/site?domain=b%C3%BCcher").shows(`{"domain":"xn--bcher-kva","held":false,"incomplete":true,"suggestions":["xn--bcher-kva.test"]}`)
	for _, ending := range []string{"test", "co.uk", "nowhere"} {
		v.get("/site?domain="+ending).shows("is not a whole domain").lacks("has no page", "Did you mean")
	}
	v.get("/site?domain=localhost").shows("1 page of localhost")
	v.get("/site?domain=192.0.2.1").shows("has no page of 192.0.2.1")
}

func TestTheOwnersPageWritesAddressesAsPeopleDo(t *testing.T) {
	v := serve(t, Config{Index: canned{
		pages: []crawler.Record{{URL: "https://xn--bcher-kva.test/k%C3%A1va"}},
		links: []crawler.Link{{To: "https://xn--pple-43d.test/%C4%8Daj", Text: "<b>Tea"}},
	}})
	v.get("/site?domain=B%C3%BCcher.test").shows("<title>bücher.test – ", "1 page of bücher.test",
		`<a href="https://xn--bcher-kva.test/k%C3%A1va">https://bücher.test/káva</a>`, "&lt;b&gt;Tea", "https://xn--pple-43d.test/čaj")
}

func TestOnlyAListCanSayThatThereWasNoVisit(t *testing.T) {
	cfg := crawled(t, smallWeb(t), "shut.test")
	cfg.Index = canned{pages: []crawler.Record{{URL: "https://a.test/"}}}
	serve(t, cfg).get("/site?domain=a.test").shows("No visit is on record")
	cfg.List = nil
	serve(t, cfg).get("/site?domain=a.test").shows("1 page of").lacks("Last visit", "No visit")
}

func TestTheOwnersPageStartsWithItsForm(t *testing.T) {
	v := serve(t, Config{Index: canned{}})
	for _, path := range []string{"/site", "/site/"} {
		if r := v.get(path).shows("Your domain").lacks(`role="alert"`); r.status != http.StatusOK {
			t.Errorf("%s gives %d", path, r.status)
		}
	}
	v.get("/api/site").shows("a domain is needed")
}

// downList is a list whose database takes each question and never answers.
type downList struct{ driver.Driver }

func (downList) Name() string { return "down" }

func (downList) Read(ctx context.Context, _ string, _ driver.Args, _ func(driver.Row) error) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestAnOwnerSeesThePagesWhileTheListIsDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		pages, err := New(Config{
			Index: canned{pages: []crawler.Record{{URL: "https://a.test/"}}}, List: list.New(downList{}),
			UserAgent: "MyBot/1.0 (+https://bot.test/)", Logger: slog.New(slog.NewTextHandler(&log, nil)),
		})
		must(t, err)
		for range 2 {
			w, start := httptest.NewRecorder(), time.Now()
			pages.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/site?domain=a.test", nil))
			if body := w.Body.String(); w.Code != http.StatusOK || time.Since(start) > time.Second || !strings.Contains(body, "1 page of") || strings.Contains(body, "No visit") {
				t.Errorf("after %v the answer is %d %s", time.Since(start), w.Code, body)
			}
		}
		if strings.Count(log.String(), "does not answer") != 1 {
			t.Errorf("it logged\n%s", &log)
		}
	})
}
