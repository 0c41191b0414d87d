package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/internal/pause"
	"github.com/lohisoft/lohibot/politeness"
)

func budget(n int) func(*world) { return func(w *world) { w.cfg.Budget = n } }

func TestP1Budget(t *testing.T) {
	twenty := "/ " + strings.Join(numbered("/%d", 19), " ")
	tell(t, []story{
		{name: "twenty", routes: routes{"/*": page(numbered("/%d", 100)...)}, asked: "/R " + twenty, result: "completed replace " + twenty},
		{
			name: "redirects, errors, retries and sitemaps spend it", setUp: budget(6),
			routes: routes{
				"/robots.txt": rules("Sitemap: /map"), "/": page("/a", "/b"), "/a": found("/x"), "/b": once(reply(500, ""), page()),
				"/map": html("<url><loc>/c</loc></url>"), "/c": page(),
			},
			asked: "/R / /a /x /b 2s /b", result: "completed / /b gone:/a gone:/x",
		},
		{
			name: "hosts share it, and five origins are the most", setUp: budget(10),
			routes: routes{"*/*": page(numbered("//h%d.a.test/", 6)...)},
			asked:  "/R / h0.a.test/R h0.a.test/ h1.a.test/R h1.a.test/ h2.a.test/R h2.a.test/ h3.a.test/R h3.a.test/",
			result: "completed replace / h0.a.test/ h1.a.test/ h2.a.test/ h3.a.test/",
		},
		{
			name: "a robots.txt under another name spends it", setUp: budget(2),
			routes: routes{"/robots.txt": found("/rules"), "/rules": rules(""), "/*": page("/a")},
			asked:  "/R /rules /", result: "completed replace /",
		},
		{name: "its end cuts a redirect short", setUp: budget(1), routes: routes{"*/*": found("//www.a.test/")}, asked: "/R /", result: "completed"},
		{
			name:   "no link is free for being named robots.txt",
			routes: routes{"/": page("/1/robots.txt", "/a"), "/a": found("/2/robots.txt")},
			asked:  "/R / /a", result: "completed replace /",
		},
	})
}

func TestP1RedirectsOfOtherSitesRobotsSpendTheTargetsBudget(t *testing.T) {
	web := routes{"/robots.txt": rules(""), "/*": page(numbered("/%d", 30)...), "*/robots.txt": found("https://a.test/shared"), "*/*": page()}
	for _, seeds := range [][]string{{"a.test", "b.test", "c.test"}, {"b.test", "c.test", "a.test"}} {
		inWorld(t, web, func(w *world) {
			w.cfg.Concurrency = 1
			for _, r := range w.run(seeds...) {
				if r.Site == "a.test" && r.Replace != (seeds[0] == "a.test") {
					w.Errorf("seeds %v: Replace is %t", seeds, r.Replace)
				}
			}
			spent := 0
			for _, r := range w.Requests() {
				if r.Host == "a.test" && r.Path != "/robots.txt" {
					spent++
				}
			}
			w.want("requests to a.test", fmt.Sprint(spent), "20")
		})
	}
}

func TestP2Robots(t *testing.T) {
	tell(t, []story{
		{name: "forbids all", routes: routes{"/robots.txt": rules("Disallow: /\nSitemap: /map")}, asked: "/R", result: "forbidden replace gone:/"},
		{
			name:   "forbids the home page only",
			routes: routes{"/robots.txt": rules("Disallow: /$\nSitemap: /map"), "/map": html("<url><loc>/a</loc></url>"), "/a": page()},
			asked:  "/R /map /a", result: "completed /a gone:/",
		},
		{
			name:   "is per origin, and holds for redirects",
			routes: routes{"/": page("//b.a.test/no", "/no", "/go"), "/no": page(), "/go": found("//b.a.test/not"), "b.a.test/robots.txt": rules("Disallow: /no")},
			asked:  "/R / /no /go b.a.test/R", result: "completed replace / /no gone:/go gone:b.a.test/no gone:b.a.test/not",
		},
		{
			name:   "forbids all where the home page leads",
			routes: routes{"/*": found("//www.a.test/"), "www.a.test/robots.txt": rules("Disallow: /")},
			asked:  "/R / www.a.test/R", result: "forbidden replace gone:/ gone:www.a.test/",
		},
		{
			name:   "forbids all on a detour",
			routes: routes{"/*": found("//repairs.a.test/"), "repairs.a.test/robots.txt": rules("Disallow: /\nCrawl-delay: 3600")},
			asked:  "/R / repairs.a.test/R", result: "forbidden gone:/ gone:repairs.a.test/",
		},
		{
			name:   "is the root of a host made for it",
			routes: routes{"/robots.txt": moved("//robots.b.test/"), "robots.b.test/": rules("Disallow: /")},
			asked:  "/R robots.b.test/", result: "forbidden replace gone:/",
		},
		{name: "403 allows all", routes: routes{"/robots.txt": reply(403, ""), "/": page()}, asked: "/R /", result: "completed replace /"},
		{name: "503", routes: routes{"/robots.txt": reply(503, ""), "/": page()}, asked: "/R", result: "unavailable until:10m0s"},
		{name: "429 says when", routes: routes{"/robots.txt": reply(429, "", "Retry-After: 7200")}, asked: "/R", result: "deferred until:2h0m0s"},
		{name: "stalls", routes: routes{"/robots.txt": stall}, seed: "a.test", asked: "/R", result: "unavailable until:10m31s"},
		{name: "breaks off", routes: routes{"/robots.txt": html("User-agent: *", "Content-Length: 99")}, asked: "/R", result: "unavailable until:10m0s"},
		{name: "is in an unknown encoding", routes: routes{"/robots.txt": html("?", "Content-Encoding: br")}, asked: "/R", result: "unavailable until:10m0s"},
		{name: "is zipped", routes: routes{"/robots.txt": html(zipped("User-agent: *\nDisallow: /"), "Content-Encoding: gzip")}, asked: "/R", result: "forbidden replace gone:/"},
		{name: "is a challenge", routes: routes{"/robots.txt": html(anubis)}, asked: "/R", result: "challenged until:10m0s"},
		{
			name:   "is on another site",
			routes: routes{"/robots.txt": moved("//cdn.test/a/robots.txt"), "cdn.test/a/robots.txt": rules("Disallow: /no"), "/*": page("/no")},
			asked:  "/R cdn.test/a/R /", result: "completed replace / gone:/no",
		},
		{
			name:   "fails on a second host",
			routes: routes{"/": page("//b.a.test/1", "//b.a.test/2"), "b.a.test/robots.txt": reply(500, "")},
			asked:  "/R / b.a.test/R", result: "completed /",
		},
		{name: "of a host that is no more", routes: routes{"/": page("//old.a.test/")}, asked: "/R /", result: "completed replace /"},
	})
}

func TestP3Pause(t *testing.T) {
	tell(t, []story{
		{name: "runs from the response's end", routes: routes{"/*": slow(5*time.Second, page("/a"))}, asked: "/R / /a", result: "completed replace / /a"},
		{
			name:   "is the longest Crawl-delay of the site's hosts",
			routes: routes{"/robots.txt": rules("Crawl-delay: 5"), "b.a.test/robots.txt": rules("Crawl-delay: 2"), "*/*": page("//b.a.test/")},
			asked:  "/R 5s / 5s b.a.test/R 5s b.a.test/", result: "completed replace / b.a.test/ until:25s",
		},
		{
			name:   "is slept through while the site timeout lasts",
			routes: routes{"/robots.txt": rules("Crawl-delay: 240"), "/*": page("/a", "/b")},
			asked:  "/R 4m0s / 4m0s /a", result: "timed-out / /a until:12m0s",
		},
		{
			name:   "comes before a request is sent again",
			routes: routes{"/": page("/a"), "/a": once(hangUp, page())},
			asked:  "/R / /a 2s /a", result: "completed / /a",
		},
	})
}

func TestP3WaitingForAnAddressCountsAgainstNoTimeout(t *testing.T) {
	inWorld(t, routes{"*/*": slow(time.Second, page("/a")), "*/robots.txt": slow(time.Second, rules(""))}, func(w *world) {
		w.SetHost("*", crawlertest.Host{Addrs: []netip.Addr{netip.MustParseAddr("127.0.0.9")}})
		w.cfg.RequestTimeout, w.cfg.SiteTimeout = 2*time.Second, 8*time.Second
		for _, r := range w.run(numbered("s%d.test", 40)...) {
			if r.Outcome != crawler.Completed || len(r.Records) != 2 {
				w.Errorf("%s: %s", r.Site, summary(r))
			}
		}
		requests := w.Requests()
		for i := 4; i < len(requests); i++ {
			if requests[i].Start.Before(requests[i-4].End) {
				w.Fatalf("five requests at once at %s", requests[i].URL)
			}
		}
	})
}

func TestP3NoRequestIsSentOnlyToBeDropped(t *testing.T) {
	answersLate := routes{"/": page("/a"), "/a": slow(100*time.Millisecond, page())}
	slowGuard := func(_ context.Context, r crawler.Request) error {
		if strings.HasSuffix(r.URL, "/a") {
			time.Sleep(time.Minute)
		}
		return nil
	}
	tell(t, []story{
		{
			name: "the site timeout ends just after the pause", routes: answersLate,
			setUp: func(w *world) { w.cfg.SiteTimeout = 2050 * time.Millisecond },
			asked: "/R /", result: "timed-out / until:2s",
		},
		{
			name: "the site timeout passes while the guard decides", routes: answersLate,
			setUp: func(w *world) { w.cfg.SiteTimeout, w.cfg.Guard = 10*time.Second, slowGuard },
			asked: "/R / 1m1s /a", result: "timed-out / /a",
		},
	})
}

func TestP4BackOff(t *testing.T) {
	tell(t, []story{
		{
			name:   "doubles, and four failures end the visit",
			routes: routes{"/": page(numbered("/%d", 9)...), "/*": reply(500, "")},
			asked:  "/R / /0 2s /1 4s /2 8s /3", result: "unavailable / until:10m16s",
		},
		{
			name:   "halves, and retries once at the back",
			routes: routes{"/*": page("/a", "/b", "/c", "/d"), "/a": reply(429, ""), "/b": once(reply(503, ""), page())},
			asked:  "/R / /a 2s /b 4s /c 2s /d /a 2s /b", result: "completed / /c /d /b",
		},
		{
			name:   "sits out a minute",
			routes: routes{"/*": page("/a"), "/a": once(reply(429, "", "Retry-After: 60"), page())},
			asked:  "/R / /a 1m0s /a", result: "completed / /a",
		},
		{
			name:   "leaves for longer",
			routes: routes{"/*": page("/a", "/b"), "/a": reply(503, "", "Retry-After: 61")},
			asked:  "/R / /a", result: "deferred / until:1m3s",
		},
		{
			name:   "leaves between two hops",
			routes: routes{"/": reply(302, "", "Location: /a", "Retry-After: 3599")},
			asked:  "/R /", result: "deferred until:1h0m0s",
		},
		{name: "home page down", routes: routes{"/robots.txt": rules("Sitemap: /map"), "/": reply(502, "")}, asked: "/R / 2s /", result: "unavailable until:10m3s"},
	})
}

func TestP4WaitOutlastsTheVisit(t *testing.T) {
	inWorld(t, routes{"/": once(reply(429, "", "Retry-After: 299"), page())}, func(w *world) {
		c, err := crawler.New(w.cfg)
		if err != nil {
			w.Fatal(err)
		}
		var results []*crawler.Result
		for _, after := range []time.Duration{0, 0, 299 * time.Second} {
			time.Sleep(after)
			r, err := c.Visit(w.Context(), crawler.Seed{URL: "a.test", Spent: len(results)})
			if err != nil {
				w.Fatal(err)
			}
			results = append(results, r)
		}
		w.want("asked", w.asked(), "/R / 4m59s /R /")
		w.want("results", summary(results...), "deferred until:5m0s | deferred until:4m59s | completed /")
	})
}

const (
	anubis   = `<title>Wait</title><script id="anubis_challenge">{}</script><a href="/next">next</a>`
	password = `<title>Sign in</title><input type=password><a href="/forgot">Forgot?</a>`
)

func TestP5Walls(t *testing.T) {
	tell(t, []story{
		{
			name:   "three in a row",
			routes: routes{"/": page(numbered("/%d", 9)...), "/0": reply(401, "<a href=/x>x</a>"), "/1": page(), "/2": reply(402, ""), "/3": found("/y"), "/y": reply(403, ""), "/4": reply(451, "")},
			asked:  "/R / /0 /1 /2 /3 /y /4", result: "walled / /1 gone:/0 gone:/2 gone:/3 gone:/4 gone:/y",
		},
		{
			name:   "redirects to one that is known",
			routes: routes{"/": page(numbered("/%d", 9)...), "/*": found("/denied"), "/denied": reply(403, "")},
			asked:  "/R / /0 /denied /1 /2", result: "walled / gone:/0 gone:/1 gone:/2 gone:/denied",
		},
		{
			name:   "redirects to a form that was first reached by a link",
			routes: routes{"/": page("/members", "/0", "/1", "/2", "/3"), "/*": found("/members"), "/members": html("<input type=password>")},
			asked:  "/R / /members /0 /1 /2", result: "walled / /members gone:/0 gone:/1 gone:/2",
		},
		{name: "robots.txt leads to a sign-in path", routes: routes{"/robots.txt": found("/login"), "/": found("/login")}, asked: "/R /", result: "walled gone:/"},
		{
			name:   "robots.txt leads to rules in a sign-in folder",
			routes: routes{"/robots.txt": found("/auth/robots"), "/auth/robots": rules("Disallow: /")},
			asked:  "/R /auth/robots", result: "forbidden replace gone:/",
		},
		{
			name:   "robots.txt leads to rules at another site's root",
			routes: routes{"/robots.txt": found("//b.test/?robots=1"), "b.test/": rules("Disallow: /")},
			asked:  "/R b.test/?robots=1", result: "forbidden replace gone:/",
		},
		{
			name:   "robots.txt leads to a form",
			routes: routes{"/robots.txt": found("/gate?r"), "/": found("/gate?h"), "/gate": html(password)},
			asked:  "/R /gate?r /", result: "walled gone:/",
		},
		{name: "no sitemap round it", routes: routes{"/robots.txt": rules("Sitemap: /map"), "/": reply(403, "")}, asked: "/R /", result: "walled gone:/"},
		{
			name:   "a sign-in page known by its path",
			routes: routes{"/": page("/a", "/login"), "/a": found("/sk/prihlasenie?next=/a")},
			asked:  "/R / /a", result: "completed replace / gone:/a",
		},
		{
			name:   "a sign-in page known by its form is asked for once",
			routes: routes{"/": page("/a", "/b", "/gate?c"), "/a": found("/gate?a"), "/b": found("/gate?b"), "/gate": html(password)},
			asked:  "/R / /a /gate?a /b", result: "completed replace / gone:/a gone:/b gone:/gate?a",
		},
		{
			name:   "a page with a login box is none",
			routes: routes{"/": found("/a"), "/a": html("<input type=password>" + strings.Repeat("<p>Today's news.", 60))},
			asked:  "/R / /a", result: "completed replace /a",
		},
		{name: "another site's sign-in is no move", routes: routes{"/": moved("//accounts.b.test/start"), "*/*": page()}, asked: "/R /", result: "walled gone:/"},
		{
			name:   "a challenge by its header",
			routes: routes{"/": page("/a", "/b"), "/a": reply(202, "", "x-amzn-waf-action: challenge", "Content-Type: text/plain")},
			asked:  "/R / /a", result: "challenged / gone:/a until:10m2s",
		},
		{name: "a challenge in an error page", routes: routes{"/": reply(503, anubis)}, asked: "/R /", result: "challenged gone:/ until:10m1s"},
		{
			name:   "no cookie and no password is sent",
			routes: routes{"/": html(`<a href="//jo:secret@a.test/a">a</a>`, "Set-Cookie: id=1"), "/a": page()},
			asked:  "/R / /a", result: "completed replace / /a",
		},
	})
}

func TestP6OnlyWhatAPageAllowsIsKept(t *testing.T) {
	const head = `<meta name=description content="Žltý kôň"><h1>H</h1><p>PROSE</p>`
	inWorld(t, routes{
		"/": html(head + `<a href=/short>one</a><a href=/none>two</a><a href=/paid>three</a><a href=/hidden>four</a><a href=/expired>five</a>
			<a href=/old>via redirect</a><a href=/copy>via copy</a><a href=/#top>self</a><a href=/maze rel=ugc>no</a><a href="//b.test/x?utm_id=1#y">out</a>`),
		"/short":   html(head+`<a href=/back>self by redirect</a><a href=/>home</a>`, "X-Robots-Tag: max-snippet:5"),
		"/back":    found("/short"),
		"/none":    html(head + `<meta name=lohisoftbot content="nosnippet,nofollow"><a href=/>unfollowed</a><a href=//b.test/>unfollowed</a>`),
		"/paid":    html(head + `<script type=application/ld+json>{"isAccessibleForFree":false}</script>`),
		"/copy":    html(head + `<script type=application/ld+json>{"isAccessibleForFree":false}</script>`),
		"/hidden":  html(head+`<a href=/>from hidden</a><a href=//b.test/>from hidden</a>`, "X-Robots-Tag: noindex"),
		"/expired": html(head, "X-Robots-Tag: unavailable_after: 1999-01-01"),
		"/old":     html(`<meta http-equiv=refresh content="0;url=/none">`),
	}, func(w *world) {
		r := w.run("a.test")[0]
		w.want("records", strings.ReplaceAll(fmt.Sprint(r.Records), "https://a.test", ""),
			"[{/  Žltý kôň [{1 H}] [home from hidden]} {/short  Žltý [{1 H}] [one]} {/none   [{1 H}] [two via redirect]} {/paid  Žltý kôň [] [three via copy]}]")
		w.want("links", fmt.Sprint(r.Links), "[{https://a.test/ https://b.test/x out}]")
		w.want("skips", strings.ReplaceAll(fmt.Sprint(r.Skips), "https://a.test", ""), "[{/hidden noindex} {/expired noindex} {/copy duplicate} {/maze nofollow}]")
	})
}

// optOutAt adds a domain to the list some time into the crawl.
func optOutAt(after time.Duration, domain string) func(*world) {
	return func(w *world) {
		w.cfg.OptOut = new(politeness.OptOut)
		add := func() {
			if err := w.cfg.OptOut.Add(domain); err != nil {
				w.Error(err)
			}
		}
		if after == 0 {
			add()
		} else {
			time.AfterFunc(after, add)
		}
	}
}

func TestP7OptOut(t *testing.T) {
	tell(t, []story{
		{name: "before the visit", routes: routes{"*/*": page()}, seed: "www.a.test", setUp: optOutAt(0, "a.test"), result: "opted-out purge:a.test"},
		{name: "during a pause", routes: routes{"/*": page("/a")}, setUp: optOutAt(1500*time.Millisecond, "a.test"), asked: "/R /", result: "opted-out purge:a.test"},
		{name: "during the last request", routes: routes{"/": slow(time.Second, page())}, setUp: optOutAt(1500*time.Millisecond, "a.test"), asked: "/R /", result: "opted-out purge:a.test"},
		{name: "of a subdomain", routes: routes{"*/*": page("//shop.a.test/")}, setUp: optOutAt(0, "shop.a.test"), asked: "/R /", result: "completed replace / purge:shop.a.test"},
		{name: "by the guard", routes: routes{"*/*": page("//shop.a.test/", "//m.shop.a.test/")}, asked: "/R /", result: "completed replace / purge:shop.a.test", setUp: func(w *world) {
			w.cfg.Guard = func(_ context.Context, r crawler.Request) error {
				return map[string]error{"https://shop.a.test/robots.txt": &crawler.OptOutError{Domain: "shop.a.test"}}[r.URL]
			}
		}},
		{name: "of a public suffix, by the guard", routes: routes{"a.co.uk/": page()}, seed: "a.co.uk", result: "opted-out purge:a.co.uk", setUp: func(w *world) {
			w.cfg.Guard = func(context.Context, crawler.Request) error { return &crawler.OptOutError{Domain: "co.uk"} }
		}},
		{name: "while connecting", routes: routes{"/": page()}, result: "opted-out purge:a.test", setUp: func(w *world) {
			optOutAt(time.Second, "a.test")(w)
			w.failDials(func(ctx context.Context, _ netip.AddrPort) error { return pause.For(ctx, 5*time.Second) })
		}},
		{name: "where robots.txt leads", routes: routes{"*/robots.txt": found("//b.test/robots.txt")}, setUp: optOutAt(0, "b.test"), asked: "/R", result: "unavailable until:10m0s"},
		{name: "where the site moved", routes: routes{"*/*": moved("//b.test/")}, setUp: optOutAt(0, "b.test"), asked: "/R /", result: "moved replace gone:/ to:b.test/ | opted-out purge:b.test"},
	})
}

func TestP7SeedOnAnOptedOutSubdomainLeavesTheSiteItsVisit(t *testing.T) {
	inWorld(t, routes{"*/*": page()}, func(w *world) {
		optOutAt(0, "shop.a.test")(w)
		w.want("results", summary(w.run("shop.a.test", "m.shop.a.test", "a.test")...), "opted-out purge:shop.a.test | completed replace /")
	})
}

func TestP7ResultsAreCheckedJustBeforePut(t *testing.T) {
	inWorld(t, routes{"first.test/": page(), "/": page("//shop.a.test/", "//b.test/", "//c.test/"), "shop.a.test/": page("//a.test/", "//d.test/")}, func(w *world) {
		w.cfg.OptOut = new(politeness.OptOut)
		err := crawler.Run(w.Context(), w.cfg, crawler.Seeds("first.test", "a.test"), crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
			if r.Site == "first.test" {
				time.Sleep(time.Hour) // a.test is done and waits
				return errors.Join(w.cfg.OptOut.Add("shop.a.test"), w.cfg.OptOut.Add("b.test"))
			}
			w.want("result", fmt.Sprint(summary(r), r.Records[0].Anchors, r.Links), "completed replace / purge:shop.a.test[] [{https://a.test/ https://c.test/ to //c.test/}]")
			return nil
		}))
		if err != nil {
			w.Error(err)
		}
	})
}

func TestP7UnreadableListStopsTheCrawl(t *testing.T) {
	path := filepath.Join(t.TempDir(), "exclude.txt")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	inWorld(t, routes{"/*": page("/a"), "/": http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		os.Remove(path)
		page("/a").ServeHTTP(out, r)
	})}, func(w *world) {
		var err error
		if w.cfg.OptOut, err = politeness.OpenOptOut(path); err != nil {
			w.Fatal(err)
		}
		err = crawler.Run(w.Context(), w.cfg, crawler.Seeds("a.test"), crawler.SinkFunc(func(_ context.Context, r *crawler.Result) error {
			w.Errorf("the sink got %s, which nothing had checked", summary(r))
			return nil
		}))
		if !errors.Is(err, os.ErrNotExist) {
			w.Errorf("Run returned %v", err)
		}
		w.want("asked", w.asked(), "/R /")
	})
}
