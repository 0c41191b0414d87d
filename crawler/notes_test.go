package crawler_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/crawler/internal/seen"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// told returns what an owner who types a URL, or a path of a.test, learns from a memory.
func told(memory crawler.Memory, typed string) string {
	if typed[0] == '/' {
		typed = "a.test" + typed
	}
	u, _, err := weburl.Typed(typed)
	if err != nil {
		return err.Error()
	}
	a := revisit.AccountOf(string(memory)).Answer(u)
	if a.Line > 0 {
		return fmt.Sprintf("%v %d %s", a.Fate, a.Line, a.Text)
	}
	return strings.TrimSpace(a.Fate.String() + " " + short(string(a.Page)))
}

// An owner asks of a.test after each visit.
type owner struct {
	*world
	crawler *crawler.Crawler
	memory  crawler.Memory
}

func asOwner(t *testing.T, r routes, test func(*owner)) {
	inWorld(t, r, func(w *world) { test(&owner{world: w, crawler: w.newCrawler()}) })
}

func (o *owner) visitAndAsk(answers map[string]string) {
	o.Helper()
	time.Sleep(25 * time.Hour)
	r, err := o.crawler.Visit(o.Context(), crawler.Seed{URL: "a.test", Memory: o.memory})
	if err != nil {
		o.Fatal(err)
	}
	o.memory = r.Memory
	for typed, want := range answers {
		o.want(typed, told(o.memory, typed), want)
	}
}

func (o *owner) notes() seen.Notes { return revisit.AccountOf(string(o.memory)).Notes }

func TestEachURLKeepsItsAnswerThroughRevisits(t *testing.T) {
	same := html("<title>Tea</title><h1>Tea</h1>")
	asOwner(t, routes{
		"/robots.txt": rules("# ours\nDisallow: /private/ # keep out\nAllow: /private/open\nContent-Signal: /paid search=no\nContent-Usage: /own search=n\nDisallow: /k\xe1va"),
		"/": html(`<title>Home</title><a rel=nofollow href=/shy>Shy</a><a href=/x.pdf>PDF</a>` + strings.Join(each(
			`<a href=%s>Link</a>`, "/tea", "/tea2", "/old", "/hidden", "/members", "/account", "/missing", "/broken", "/away", "/loop", "/teapot", "/data", "/private/", "//dead.a.test/",
		), "")),
		"/tea": same, "/tea2": same, "/old": moved("/new"), "/new": page(), "/hidden": html("<title>H</title><meta name=robots content=noindex>"),
		"/members": reply(403, ""), "/account": found("/login?next=/account"), "/broken": reply(500, ""), "/away": moved("https://b.test/there"),
		"/loop": moved("/loop"), "/teapot": reply(418, ""), "/data": reply(200, "{}", "Content-Type: application/json"),
	}, func(o *owner) {
		for range 7 {
			o.visitAndAsk(map[string]string{
				"/": "stored /", "/new": "stored /new", "/tea2": "duplicate /tea", "/old": "redirect /new", "/hidden": "noindex",
				"/members": "wall", "/account": "wall", "/missing": "gone", "/broken": "failed", "/away": "off-site", "/loop": "bad-redirect",
				"/teapot": "status", "/data": "not-html", "/shy": "nofollow", "/x.pdf": "file", "/cart": "action", "dead.a.test": "unreachable",
				"/private/": "robots 3 Disallow: /private/", "/private": "robots 3 Disallow: /private/", "/private/unlinked": "robots 3 Disallow: /private/",
				"/paid/x": "robots 5 Content-Signal: /paid search=no", "/own": "robots 6 Content-Usage: /own search=n", "/k%e1va": "robots 7 Disallow: /k%E1va",
				"/private/open": "never-seen", "/nowhere": "never-seen",

				"HTTP://WWW.A.test/hidden/?utm_source=x#top": "noindex", "www.a.test/private/x": "robots 3 Disallow: /private/",
			})
		}
	})
}

func each(format string, values ...string) (all []string) {
	for _, value := range values {
		all = append(all, fmt.Sprintf(format, value))
	}
	return all
}

func TestAnswersFollowTheSite(t *testing.T) {
	asOwner(t, routes{"/robots.txt": rules("Disallow: /later"), "/": page("/a", "/b", "/c", "/d", "/e", "/f", "/later"), "/*": page()}, func(o *owner) {
		o.visitAndAsk(map[string]string{"/a": "stored /a", "/later": "robots 2 Disallow: /later"})
		o.Handle("a.test/robots.txt", rules("\nDisallow: /b"))
		o.visitAndAsk(map[string]string{"/b": "robots 3 Disallow: /b"})
		if got := told(o.memory, "/later"); got != "not-chosen" && got != "stored /later" {
			o.Errorf("a page that robots.txt has let in is %s", got)
		}
		o.Handle("a.test/a", reply(410, ""))
		o.Handle("a.test/", page("/a", "/d", "/e", "/f", "/later"))
		o.visitAndAsk(map[string]string{"/a": "gone"})
		o.Handle("a.test/", page("/d", "/e", "/f", "/later"))
		for range 6 {
			o.visitAndAsk(map[string]string{"/a": "gone"})
		}
		o.visitAndAsk(map[string]string{"/c": "dropped", "/later": "stored /later"})

		o.Handle("a.test/robots.txt", reply(503, ""))
		o.visitAndAsk(map[string]string{"/a": "gone", "/d": "stored /d", "/new": "robots-unavailable"})
		o.Handle("a.test/robots.txt", reply(403, ""))
		o.Handle("a.test/", moved("https://b.test/welcome"))
		o.visitAndAsk(map[string]string{"/": "off-site"})
		o.want("status and move", fmt.Sprint(o.notes().Robots[0].Status, " ", o.notes().MovedTo), "403 https://b.test/")
		o.Handle("a.test/", page())
		o.visitAndAsk(map[string]string{"/": "stored /"})
		o.want("move", string(o.notes().MovedTo), "")
	})
}

func TestNoLinkOfALargeSiteIsCalledNeverSeen(t *testing.T) {
	skipIfShort(t)
	for links, unlinked := range map[int]string{900: "never-seen", 4000: "unknown"} {
		paths := numbered("/káva/%d?a=č", links)
		asOwner(t, routes{"/": page("/shop"), "/shop": page(paths...), "/*": page()}, func(o *owner) {
			for range 3 { // the later ones read /shop only in its turn
				o.visitAndAsk(map[string]string{"/nowhere": unlinked})
				account := revisit.AccountOf(string(o.memory))
				for i := 0; i < links; i += links / 150 {
					path := paths[i]
					u, _, _ := weburl.Typed("a.test" + strings.Replace(path, "č", "%c4%8d", 1))
					if f := account.Answer(u).Fate; f != seen.Stored && f != seen.NotChosen && (links < 2000 || f == seen.NeverSeen) {
						o.Fatalf("%s is %v", path, f)
					}
				}
			}
			if most := 2000 + 6*min(links, 2000); len(o.memory) > most {
				o.Errorf("the memory has %d bytes for %d links", len(o.memory), links)
			}
		})
	}
}

func TestOfALongRobotsFileOnlyTheLinesThatForbadeAreKept(t *testing.T) {
	long := strings.Join(numbered("Disallow: /%d/\n", 3000), "")
	asOwner(t, routes{"/robots.txt": rules(long + "Allow: /7/open"), "/": page("/a", "/b", "/c"), "/c": page("/7/x"), "/*": page()}, func(o *owner) {
		for range 3 {
			o.visitAndAsk(map[string]string{"/7/x": "robots 9 Disallow: /7/", "/7/open": "never-seen"})
		}
		o.want("kept and omitted", fmt.Sprint(len(o.notes().Robots[0].Lines), o.notes().Robots[0].Omitted), "1 3000")
	})
}

func TestRobotsIsDatedByItsRequestAndNotByTheEndOfTheVisit(t *testing.T) {
	asOwner(t, routes{"/robots.txt": rules("Crawl-delay: 50"), "/*": page("/a", "/b")}, func(o *owner) {
		o.visitAndAsk(nil)
		o.want("asked", o.notes().Robots[0].Asked.String(), o.notes().Since.String())
	})
}

func TestAFirstVisitThatFailsAtRobotsSaysSo(t *testing.T) {
	asOwner(t, routes{"/robots.txt": reply(500, ""), "/": page()}, func(o *owner) {
		o.visitAndAsk(map[string]string{"/": "robots-unavailable", "/x": "robots-unavailable"})
		o.want("status", fmt.Sprint(o.notes().Robots[0].Status), "500")
		o.Handle("a.test/robots.txt", rules(""))
		o.visitAndAsk(map[string]string{"/": "stored /", "/x": "never-seen"})
	})
}

func TestAnOptOutErasesTheNotesOfItsHost(t *testing.T) {
	asOwner(t, routes{"/": page("//shop.a.test/x", "/missing"), "shop.a.test/robots.txt": rules("Disallow: /x")}, func(o *owner) {
		o.visitAndAsk(map[string]string{"shop.a.test/x": "robots 2 Disallow: /x"})
		if !slices.Contains(revisit.Hosts(string(o.memory)), "shop.a.test") {
			o.Error("an opt-out would not find the memory")
		}
		o.memory = crawler.Memory(revisit.WithoutHosts(string(o.memory), func(host string) bool { return host == "shop.a.test" }))
		o.want("what is left", fmt.Sprint(revisit.Hosts(string(o.memory)), told(o.memory, "/missing")), "[a.test]gone")
	})
}
