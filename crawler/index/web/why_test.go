package web

import (
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
)

const cafe = "xn--kva-ela.test" // káva.test

func robotsFile(lines string) http.Handler {
	return crawlertest.Reply(http.StatusOK, "User-agent: *\n"+lines, "Content-Type: text/plain")
}

func movedTo(url string) http.Handler {
	return crawlertest.Reply(http.StatusMovedPermanently, "", "Location: "+url)
}

// cafeWeb has "secret" in each URL that the pages must not give away.
func cafeWeb(t *testing.T) *crawlertest.Web {
	web := crawlertest.NewMemoryWeb()
	t.Cleanup(web.Close)
	same := crawlertest.Reply(http.StatusOK, "<title>Tea</title><h1>Tea</h1>")
	hidden := crawlertest.Reply(http.StatusOK, "<title>Hidden</title><meta name=robots content=noindex>")
	for path, h := range map[string]http.Handler{
		"/robots.txt": robotsFile("Disallow: /tajné/\nDisallow: /secret-a\nContent-Signal: /x search=no, <b>"),
		"/": crawlertest.Page("/tea", "/tea2", "/čaj s mätou/", "/old", "/hidden", "/members", "/missing", "/to-hidden", "/to-forbidden", "/away", "/to-shop",
			"//secret."+cafe+"/"),
		"/tea": same, "/tea2": same, "/čaj s mätou/": crawlertest.Page(), "/old": movedTo("/new"), "/new": crawlertest.Page(),
		"/hidden": hidden, "/members": crawlertest.Reply(http.StatusUnauthorized, ""), "/to-hidden": movedTo("/secret-b"), "/secret-b": hidden,
		"/to-forbidden": movedTo("/secret-a"), "/away": movedTo("https://b.test/secret"), "/to-shop": movedTo("//shop." + cafe + "/"),
	} {
		web.Handle(cafe+path, h)
	}
	web.Handle("shop."+cafe+"/", crawlertest.Page())
	web.Handle("secret."+cafe+"/robots.txt", robotsFile("Disallow: /"))
	return web
}

func (v visitor) why(typed string) explanation {
	v.t.Helper()
	r := v.get("/api/site?url=" + url.QueryEscape(typed))
	var held holding
	if err := json.Unmarshal([]byte(r.body), &held); err != nil || held.Why == nil {
		v.t.Fatalf("%q gives %s", typed, r.body)
	}
	return *held.Why
}

func (v visitor) await(typed, fate string) {
	v.t.Helper()
	for start := time.Now(); v.why(typed).Fate != fate; time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			v.t.Fatalf("%s is still %+v", typed, v.why(typed))
		}
	}
}

func TestAnOwnerLearnsWhatBecameOfAPageAndOfNoOther(t *testing.T) {
	v := serve(t, crawled(t, cafeWeb(t), cafe))
	for path, want := range map[string]string{
		"/tea": "stored /tea", "/tea2": "duplicate /tea", "/old": "redirect /new", "/to-shop": "redirect https://shop." + cafe + "/",
		"/to-hidden": "redirect", "/to-forbidden": "redirect", "/away": "off-site", "/hidden": "noindex", "/members": "wall", "/missing": "gone",
		"/tajné/x": "robots /robots.txt 2 Disallow: /tajné/", "/x": "robots /robots.txt 4 Content-Signal: /x search=no, <b>",
		"/menu.pdf": "file", "/nowhere": "never-seen",
	} {
		e := v.why(cafe + path)
		got := strings.TrimSpace(e.Fate + " " + e.Page)
		if e.Line > 0 {
			got = fmt.Sprint(got, " ", e.Robots, " ", e.Line, " ", e.Text)
		}
		if got = strings.ReplaceAll(got, "https://"+cafe, ""); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
		v.get("/api/site?url=" + url.QueryEscape(cafe+path)).lacks("secret")
		for _, l := range locales {
			text, err := l.Say("why_"+e.Fate, "Since", "\x00")
			must(t, err)
			start, _, _ := strings.Cut(string(text), "\ufffd")
			r := v.speaking(l.Code).get("/site?url="+url.QueryEscape(cafe+path)).shows(start, "</html>").lacks("secret")
			if strings.Contains(r.body, "<b>") {
				t.Errorf("a line of robots.txt became markup:\n%s", r.body)
			}
		}
	}
	v.get("/site?url=secret."+cafe).shows("Line 2 of https://secret.káva.test/robots.txt", "Disallow: /</pre>")
	v.get("/site?domain=" + cafe + "&url=/tea2").click("Deutsch").shows("dieselbe Seite")
}

func TestAnAddressMatchesHoweverItIsPasted(t *testing.T) {
	v := serve(t, crawled(t, cafeWeb(t), cafe))
	for path, fate := range map[string]string{"/čaj s mätou": "stored", "/hidden": "noindex"} {
		escaped := strings.ToLower((&url.URL{Path: path}).EscapedPath())
		for _, typed := range []string{
			"káva.test" + path, " http://WWW.KÁVA.test" + path + "/\n", "https://" + cafe + ".:443" + escaped + "#top", "//káva.test" + path + "/index.html",
			"<https://káva.test" + escaped + ">,", "káva.test" + path + "?utm_source=mail&fbclid=" + strings.Repeat("x", 1500),
			"káva.test" + path + ".", "káva.test" + path + "/,", "„káva.test" + path + "“.", "(“https://káva.test" + path + "”)", "« káva.test" + path + " »",
		} {
			if got := v.why(typed); got.Fate != fate {
				t.Errorf("%.80q gives %+v", typed, got)
			}
			v.get("/api/site?domain=" + url.QueryEscape(typed)).shows(`"fate":"` + fate)
		}
	}
}

func TestAnAddressMayEndAsASentenceDoes(t *testing.T) {
	web := smallWeb(t)
	web.Handle("firm.test/*", crawlertest.Page("/Inc", "/Inc.", "/Tea_(drink)"))
	v := serve(t, crawled(t, web, "firm.test"))
	for typed, want := range map[string]string{"firm.test/Inc.": "/Inc.", "firm.test/Tea_(drink)": "/Tea_(drink)", "(firm.test/Tea_(drink)).": "/Tea_(drink)"} {
		if got := v.why(typed).Page; got != "https://firm.test"+want {
			t.Errorf("%s is taken for %q", typed, got)
		}
	}
}

func TestTheOwnerOfASiteThatWasNotReadIsNotToldToAddALink(t *testing.T) {
	web := smallWeb(t)
	web.Handle("old.test/", movedTo("https://a.test/"))
	web.Handle("walled.test/", crawlertest.Reply(http.StatusForbidden, ""))
	v := serve(t, crawled(t, web, "a.test", "old.test", "walled.test", "nowhere.test"))
	for domain, outcome := range map[string]string{"old.test": "moved", "walled.test": "walled", "nowhere.test": "unreachable"} {
		for _, l := range locales {
			page := v.speaking(l.Code).get("/site?url=" + domain + "/menu").body
			if _, answer, _ := strings.Cut(page, `id="why"`); !strings.Contains(strings.Split(answer, "<form")[0], template.HTMLEscapeString(l.plain("outcome_"+outcome))) {
				t.Errorf("%s in %s: %s", domain, l.Code, answer)
			}
		}
		v.get("/site?url=" + domain + "/menu").lacks("A link from the home page")
	}
	v.get("/site?url=a.test/menu").shows("A link from the home page")
}

func TestAPageBeyondTheBudgetIsNotCalledNeverSeen(t *testing.T) {
	web := smallWeb(t)
	var links []string
	for i := range 300 {
		links = append(links, fmt.Sprint("/page-", i))
	}
	web.Handle("big.test/*", crawlertest.Page(links...))
	cfg := crawled(t, web, "big.test")
	serve(t, cfg).get("/site?url=big.test/page-299").shows("knows this address", "20 pages at most")

	cfg.Index = canned{} // as that of a search which is behind its fleet
	serve(t, cfg).get("/site?url=big.test").shows("has not reached this index yet")
	cfg.Index, cfg.List = canned{pages: []crawler.Record{{URL: "https://big.test/"}}}, nil
	serve(t, cfg).get("/site?url=big.test/page-299").shows("no note of why").lacks("Look again")
}

func TestAnOwnerLearnsWhatRobotsAnsweredAndWhereTheSiteMoved(t *testing.T) {
	web := smallWeb(t)
	web.Handle("a.test/robots.txt", crawlertest.Reply(http.StatusForbidden, ""))
	web.Handle("b.test/robots.txt", crawlertest.Reply(http.StatusServiceUnavailable, ""))
	web.Handle("old.test/", movedTo("https://a.test/secret"))
	v := serve(t, crawled(t, web, "a.test", "b.test", "shut.test", "old.test"))
	for domain, want := range map[string]string{
		"a.test":    "status 403. By the standard, RFC 9309, that allows every page",
		"b.test":    "status 503. The file could not be read",
		"shut.test": "apply to this crawler: 1.",
		"old.test":  "no such file",
	} {
		v.get("/site?domain=" + domain).shows(want)
		for _, l := range locales {
			v.speaking(l.Code).get("/site?domain="+domain).shows(l.plain("robots_title"), "</html>")
		}
	}
	v.get("/site?domain=old.test").shows("Moved to").lacks("secret").click("https://a.test/").shows("2 pages of a.test")
	v.get("/api/site?domain=old.test").shows(`"moved_to":"https://a.test/"`)
}

func TestAfterAnOptOutAnAddressGetsTheAnswerOfAnUnknownDomain(t *testing.T) {
	cfg := crawled(t, cafeWeb(t), cafe)
	v := serve(t, cfg)
	for _, domain := range []string{"secret." + cafe, "shop." + cafe, cafe} {
		must(t, cfg.List.OptOut(t.Context(), domain))
		must(t, cfg.Index.(crawler.Sink).Put(t.Context(), &crawler.Result{Site: cafe, Started: time.Now(), Outcome: crawler.OptedOut, Purge: []string{domain}}))
		for _, ask := range []func(domain string) reply{
			func(domain string) reply { return v.get("/api/site?url=" + domain + "/hidden") },
			func(domain string) reply { return v.post("/api/look-again", domain) },
		} {
			if got, want := ask(domain), ask("other."+cafe); got.status != want.status || got.body != strings.ReplaceAll(want.body, "other."+cafe, domain) {
				t.Errorf("%s gives %s, and an unknown host %s", domain, got.body, want.body)
			}
		}
		if memory, err := cfg.List.Memory(t.Context(), cafe); err != nil || slices.Contains(revisit.Hosts(string(memory)), domain) {
			t.Errorf("the notes on %s are still there, or %v", domain, err)
		}
		if domain == "shop."+cafe {
			v.get("/site?url="+cafe+"/to-shop").shows("redirected to another address").lacks("shop.k", "shop.xn")
		}
	}
}
