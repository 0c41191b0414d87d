package crawler_test

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
)

// A choice is a site, and the order in which a visit must ask for its pages.
type choice struct {
	name      string
	routes    routes // what they leave out is a page without links
	seed      string
	budget    int
	languages []string
	rank      func(crawler.Candidate) (int, bool)
	asked     string // but for robots.txt
}

func checkChoices(t *testing.T, choices []choice) {
	for _, c := range choices {
		t.Run(c.name, func(t *testing.T) {
			all := routes{"*/*": page(), "/sitemap.xml": http.NotFoundHandler()}
			maps.Copy(all, c.routes)
			inWorld(t, all, func(w *world) {
				w.cfg.Budget, w.cfg.Languages, w.cfg.Rank = c.budget, c.languages, c.rank
				w.run(cmp.Or(c.seed, "https://a.test/"))
				var asked []string
				for _, r := range w.Requests() {
					if r.Path != "/robots.txt" {
						asked = append(asked, short(r.URL))
					}
				}
				w.want("asked", strings.Join(asked, " "), c.asked)
			})
		})
	}
}

// titled serves markup under a title of its own. In it, [/a] is a link, and [/a Text] one with a text.
func titled(markup string) http.Handler {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(markup, "[")
		b.WriteString(before)
		if !found {
			break
		}
		var link string
		link, markup, _ = strings.Cut(rest, "]")
		href, text, _ := strings.Cut(link, " ")
		fmt.Fprintf(&b, `<a href="%s">%s</a> `, href, cmp.Or(text, "Page"))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		html(b.String()+"<title>"+r.Host+r.RequestURI+"</title>").ServeHTTP(w, r)
	})
}

var longText = "<p>" + strings.Repeat("Plenty to read. ", 50) + "</p>"

func urlSet(paths ...string) http.Handler {
	return reply(200, "<urlset><url><loc>"+strings.Join(paths, "</loc></url><url><loc>")+"</loc></url></urlset>", "Content-Type: text/xml")
}

func TestChoiceFollowsTheLayout(t *testing.T) {
	checkChoices(t, []choice{
		{
			name: "menu, submenu, content, sidebar, footer", budget: 8,
			routes: routes{"/": titled(`<footer>[/foot]</footer><aside>[/side]</aside>[/text]<h2>[/post]</h2>
				<nav><ul><li>[/one]<ul><li>[/sub]</ul><li>[/two]</ul></nav>`)},
			asked: "/ /one /two /sub /post /text /side /foot",
		},
		{
			name: "chapters before their sections", budget: 4,
			routes: routes{"/": titled(`<dl><dt>[/a]<dd><dl><dt>[/aa]<dt>[/ab]</dl><dt>[/b]<dt>[/c]</dl>`)},
			asked:  "/ /a /b /c",
		},
		{
			name: "each submenu gets a turn", budget: 5,
			routes: routes{"/": titled(`<nav><ul><li>[/a]<ul><li>[/aa]<li>[/ab]<li>[/ac]</ul><li>[/b]<ul><li>[/ba]</ul></ul></nav>`)},
			asked:  "/ /a /b /aa /ba",
		},
		{
			name: "links from many pages", budget: 4,
			routes: routes{"/": titled(`[/a][/b][/c][/d][/e]`), "/a": titled("[/e]")},
			asked:  "/ /a /e /b",
		},
		{
			name: "a section before what is in it, and a named link before a bare one", budget: 4,
			routes: routes{"/": titled(`[/x Next][/shop/a/mug][/y][/shop/][/shop/jug]`)},
			asked:  "/ /shop/ /y /shop/jug",
		},
		{
			name: "the contact page before the small print", budget: 3,
			routes: routes{"/": titled(`<h2>[/post]</h2><footer>[/datenschutz][/jobs][/kontakt]</footer>`)},
			asked:  "/ /kontakt /post",
		},
		{
			name: "a numbered series leaves room", budget: 4,
			routes: routes{"/": titled(`[/news-3.html][/news-2.html][/news-1.html][/guide.html][/tools.html]`)},
			asked:  "/ /news-3.html /guide.html /tools.html",
		},
		{
			name: "unless its pages have titles of their own", budget: 5,
			routes: routes{"/": titled(`<ul><li>[/ch1.html Clay]<ul><li>[/ch1s1.html Digging]</ul><li>[/ch2.html Wheels]<li>[/ch3.html Glazes]<li>[/ch4.html Kilns]</ul>`)},
			asked:  "/ /ch1.html /ch2.html /ch3.html /ch4.html",
		},
		{
			name: "a manual's Next is no menu", budget: 4,
			routes: routes{"/": titled(`<ul><li>[/a]<li>[/b]<li>[/c]</ul>`), "/a": titled("<nav>[/aa Next]</nav>")},
			asked:  "/ /a /b /c",
		},
		{
			name: "a link that only says Next is no vote", budget: 3,
			routes: routes{"/": titled(`[/a][/b][/c]`), "/a": titled("[/c Next]")},
			asked:  "/ /a /b",
		},
		{
			name: "the home page's sections may share a file name", budget: 5,
			routes: routes{"/": titled(`[/a/summary][/b/summary][/c/summary][/d/summary][/x/y]`)},
			asked:  "/ /a/summary /b/summary /c/summary /d/summary",
		},
		{
			name: "a blog's counted categories and its years are not its menu", budget: 4,
			routes: routes{"/": titled(`<nav>[/category/news News][/category/tea Tea (3)][/archives/2023/ 2023]</nav><h2>[/post]</h2>[/x]`)},
			asked:  "/ /category/news /post /x",
		},
		{
			name: "a pager is known by its numbers, whatever its URLs", budget: 6,
			routes: routes{"/": titled(`<nav>[/list2.html 2][/b/3 3][/room/7 7][/room/7 Rose room][/flat 12]</nav><footer>[/a]</footer>`), "/sitemap.xml": urlSet("/b")},
			asked:  "/ /flat /room/7 /a /sitemap.xml /b",
		},
		{
			name:   "archives and views come last, even from the menu, and after the sitemap",
			routes: routes{"/": titled(`<nav>[/?action=history][/tag/x][/page/2 2]</nav><footer>[/a]</footer>`), "/sitemap.xml": urlSet("/b")},
			asked:  "/ /a /sitemap.xml /b /page/2 /tag/x /?action=history",
		},
		{
			name: "a menu shows that a look-alike is a page", budget: 3,
			routes: routes{"/": titled(`[/a][/b]<nav>[/services/print Print][/?page=7 Our team]</nav>`)},
			asked:  "/ /services/print /?page=7",
		},
		{
			name: "a seed's folder has the budget", seed: "https://a.test/~ann", budget: 5,
			routes: routes{"/": titled(`<nav>[/~bob/][/~anna/]</nav>`), "/~ann": moved("/~ann/"), "/~ann/": titled("<footer>[cv.html]</footer>"), "/~ann/cv.html": titled("[old.html]")},
			asked:  "/ /~ann /~ann/ /~ann/cv.html /~ann/old.html",
		},
	})
}

func TestChoiceLearns(t *testing.T) {
	noIndex := html("<meta name=robots content=noindex>")
	checkChoices(t, []choice{
		{
			name: "a folder of noindex pages", budget: 5,
			routes: routes{"/": titled(`<h2>[/u/a][/u/b][/u/c][/u/d]</h2><footer>[/x][/y]</footer>`), "/u/a": noIndex, "/u/b": noIndex},
			asked:  "/ /u/a /u/b /x /y",
		},
		{
			name: "one noindex page is an exception", budget: 3,
			routes: routes{"/": titled(`<h2>[/u/a][/u/b]</h2><footer>[/x]</footer>`), "/u/a": noIndex},
			asked:  "/ /u/a /u/b",
		},
		{
			name: "a parameter that chooses nothing", budget: 5,
			routes: routes{"/": titled(`<nav>[/a][/b]</nav><h2>[/a?from=top][/b?from=top]</h2><footer>[/x]</footer>`), "/a": html("A"), "/b": html("B")},
			asked:  "/ /a /b /a?from=top /x",
		},
		{
			name:   "the final slash",
			routes: routes{"/": page("/a", "/b", "/c.html"), "/a": moved("/a/")},
			asked:  "/ /a /a/ /b/ /c.html /sitemap.xml",
		},
		{
			name:   "the final slash, wrongly",
			routes: routes{"/": page("/a", "/b", "/c"), "/a": moved("/a/"), "/b/": http.NotFoundHandler()},
			asked:  "/ /a /a/ /b/ /b /c /sitemap.xml",
		},
		{
			name:   "the final slash, sent back",
			routes: routes{"/": page("/a", "/b", "/c"), "/a": moved("/a/"), "/b/": moved("/b")},
			asked:  "/ /a /a/ /b/ /b /c /sitemap.xml",
		},
		{
			name:   "www, until it is wrong",
			routes: routes{"/": moved("//www.a.test/"), "www.a.test/": page("//a.test/a", "//a.test/b", "//a.test/c"), "www.a.test/b": http.NotFoundHandler()},
			asked:  "/ www.a.test/ www.a.test/a www.a.test/b /b /c www.a.test/sitemap.xml",
		},
		{
			name:   "one page has many spellings",
			routes: routes{"/": page("/news/", "/news/index.html", "/index.html", "//www.a.test/news", "/b", "/b/")},
			asked:  "/ /news/ /b/ /sitemap.xml",
		},
		{
			name:   "a second spelling, if the first is missing",
			routes: routes{"/": page("/news/", "/news/index.php"), "/news/": http.NotFoundHandler()},
			asked:  "/ /news/ /news/index.php /sitemap.xml",
		},
		{
			name:   "an index file behind a splash page",
			routes: routes{"/": titled("[/index.php Enter]"), "/index.php": page("/a")},
			asked:  "/ /index.php /a /sitemap.xml",
		},
	})
}

func TestChoiceOfVariant(t *testing.T) {
	var choices []choice
	for _, c := range []struct{ wanted, own, offered, want string }{ // an offer is hreflang=folder
		{"pt-BR", "en", "pt-PT=eu1 pt=br1", "/br1/"},
		{"pt-BR", "pt-PT", "pt-BR=br", "/br/"},
		{"pt-BR", "pt", "pt-BR=br", "/br/"},
		{"pt-BR", "pt-BR", "pt-PT=pt", "/a"},
		{"pt-BR", "en", "pt-PT=pt", "/pt/"},
		{"pt", "pt-PT", "pt=br", "/a"},
		{"zh-TW", "en", "zh-CN=cn zh-Hant=tw", "/tw/"},
		{"zh-TW", "zh-CN", "zh-HK=hk", "/hk/"},
		{"zh-TW", "en", "=zh-hans =zh-hant", "/zh-hant/"},
		{"zh-CN", "zh", "zh-TW=tw", "/a"},
		{"no", "en", "nb-NO=norge", "/norge/"},
		{"nb", "en", "no=no", "/no/"},
		{"sl", "en", "si=si", "/a"},
		{"si", "en", "sl=slo si=si", "/si/"},
		{"sl", "en", "sl=si", "/si/"},
		{"sv", "en", "se=se sv=sverige", "/sverige/"},
		{"sv", "en", "=de =fr =se", "/se/"},
		{"sk", "en", "cs=cz", "/a"},
	} {
		home := "<html lang=" + c.own + "><nav>[/a][/b][/c][/d]</nav>" + longText + "<footer>"
		for offer := range strings.FieldsSeq(c.offered) {
			tag, folder, _ := strings.Cut(offer, "=")
			home += fmt.Sprintf("<a hreflang=%q href=/%s/>Other</a>", tag, folder)
		}
		choices = append(choices, choice{name: fmt.Sprint(c), routes: routes{"/": titled(home)}, languages: []string{c.wanted}, budget: 2, asked: "/ " + c.want})
	}
	checkChoices(t, choices)
}

func TestChoiceOfLanguage(t *testing.T) {
	const alternates = `<link rel=alternate hreflang=de href=/de/><link rel=alternate hreflang=en href=/en/><link rel=alternate hreflang=cs href=/cz/>`
	versions := func(home string) routes {
		return routes{"/": titled(home), "/de/": titled("<nav>[/de/a]</nav>"), "/en/": titled("<nav>[/en/a]</nav>"), "/cz/": titled("<nav>[/cz/a]</nav>")}
	}
	slovak := "<html lang=sk>" + alternates + "<nav>[/en/b][/a]</nav><footer>[/b]</footer>" + longText
	checkChoices(t, []choice{
		{name: "the home page's, and the others' home pages", routes: versions(slovak), budget: 6, asked: "/ /a /de/ /en/ /cz/ /b"},
		{name: "the home page's is preferred", routes: versions(slovak), languages: []string{"sk", "en"}, budget: 2, asked: "/ /a"},
		{name: "another is preferred", routes: versions(slovak), languages: []string{"fr", "cs", "sk"}, budget: 3, asked: "/ /cz/ /cz/a"},
		{name: "an unknown one may be the preferred", routes: versions("[/en/]<nav>[/a]</nav>" + longText), languages: []string{"sk", "en"}, budget: 3, asked: "/ /a /en/"},
		{
			name: "hreflang corrects lang", languages: []string{"en"}, budget: 3, asked: "/ /en/ /en/a",
			routes: versions("<html lang=en><link rel=alternate hreflang=sk href=/>" + alternates + "<nav>[/a]</nav>" + longText),
		},
		{name: "the seed's", routes: versions(slovak), seed: "https://a.test/de/", budget: 3, asked: "/ /de/ /de/a"},
		{name: "a picker's English", routes: versions(alternates), budget: 3, asked: "/ /en/ /en/a"},
		{name: "a picker's default", routes: versions(alternates + "<link rel=alternate hreflang=x-default href=/de/>"), budget: 3, asked: "/ /de/ /de/a"},
		{name: "a picker without hreflang", routes: versions("[/cz/][/de/][/en/][/impressum]"), languages: []string{"de"}, budget: 3, asked: "/ /de/ /de/a"},
		{name: "a picker with a text and a link", routes: versions("[/cz/][/de/][/en/][/news]" + longText), budget: 3, asked: "/ /en/ /en/a"},
		{name: "a small site is no picker", routes: versions("<html lang=sk><nav>[/de/][/en/][/a]</nav>"), budget: 2, asked: "/ /a"},
		{name: "that of the home page's links", routes: versions("<nav>[/de/][/cz/x][/cz/y]</nav>"), budget: 3, asked: "/ /cz/x /cz/y"},
		{
			name: "translations without a mark", budget: 4,
			routes: routes{"/": titled(`<html lang=sk><nav>[/a]</nav><footer>[/b][/c]</footer>`), "/a": titled(`<nav><a hreflang=en href=/in-english>EN</a></nav>`)},
			asked:  "/ /a /b /c",
		},
		{
			name: "departments are no languages", budget: 5,
			routes: routes{"/": titled(`<html lang=en><nav>[/it/ IT][/hr/ HR][/it/help]</nav>[/id/5]<footer>[/a][/b]</footer>`)},
			asked:  "/ /it/ /hr/ /it/help /id/5",
		},
		{
			name: "nor is a folder whose page says so", budget: 4,
			routes: routes{"/": titled(`<html lang=en><nav>[/a][/de/][/de/spark]</nav><footer>[/b]</footer>`), "/de/": titled("<html lang=en>")},
			asked:  "/ /a /de/ /de/spark",
		},
		{
			name: "in a query or a subdomain", budget: 4,
			routes: routes{"/": titled(`<html lang=en><nav>[/a?lang=de][//fr.a.test/a][/a]</nav><footer>[/b][/c]</footer>`)},
			asked:  "/ /a /b /c",
		},
	})
}

func TestChoiceOfVersion(t *testing.T) {
	const footer = "<footer>[/x]</footer>"
	checkChoices(t, []choice{
		{
			name: "the pages without a number", budget: 4, asked: "/ /docs/intro /docs/api /x",
			routes: routes{"/": titled(`<nav>[/docs/intro][/docs/next/intro][/docs/2.1/intro][/docs/2.1/old]</nav>[/docs/api]` + footer)},
		},
		{
			name: "the highest number, wherever it stands", budget: 4, asked: "/ /docs /docs/v2.10/ /x",
			routes: routes{"/": titled(`<nav>[/docs][/docs/v1.x/][/docs/v2.9/][/docs/dev/][/docs/v2.10/]</nav>` + footer)},
		},
		{name: "the stable one", budget: 3, asked: "/ /stable/ /x", routes: routes{"/": titled(`<nav>[/3.0/][/stable/]</nav>` + footer)}},
		{
			name: "the one that the home page is in", budget: 4, asked: "/ /1.4/ /1.4/a /x",
			routes: routes{"/": moved("/1.4/"), "/1.4/": titled(`<nav>[/2.0/a][/1.4/a]</nav>` + footer)},
		},
		{
			name: "the one that it leads to", budget: 4, asked: "/ /1.4/ /1.4/a /x",
			routes: routes{"/": titled("[/1.4/ Enter]"), "/1.4/": titled(`<nav>[/2.0/a][/1.4/a]</nav>` + footer)},
		},
		{
			name: "the seed's", seed: "https://a.test/1.4/", budget: 3, asked: "/ /1.4/ /1.4/a",
			routes: routes{"/": titled(`<nav>[/2.0/][/2.0/a]</nav>`), "/1.4/": titled(`[/1.4/a]`)},
		},
		{name: "the others, if there is room", asked: "/ /2.0/ /sitemap.xml /1.0/", routes: routes{"/": titled(`[/1.0/][/2.0/]`)}},
		{
			name: "two products have two versions", budget: 3, asked: "/ /saw/1.0/ /drill/2.0/",
			routes: routes{"/": titled(`<nav>[/saw/1.0/][/drill/2.0/]</nav>` + footer)},
		},
		{
			name: "words and plain numbers are no versions", budget: 5, asked: "/ /study/master/ /study/current/ /node/1 /node/2",
			routes: routes{"/": titled(`<nav>[/study/master/][/study/current/]</nav><h2>[/node/1 Clay][/node/2 Kilns]</h2>` + footer)},
		},
	})
}

func TestChoiceFindsPagesWithoutLinks(t *testing.T) {
	const feed = `<link rel=alternate type=application/rss+xml href=/feed.xml>`
	calendar := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		page(r.URL.Path+"1").ServeHTTP(w, r)
	})
	checkChoices(t, []choice{
		{
			name: "frames are the home page", budget: 4,
			routes: routes{"/": titled("<frame src=/nav><frame src=/main>"), "/nav": titled("<map><area href=/a></map>")},
			asked:  "/ /nav /main /a",
		},
		{name: "an iframe beside content", routes: routes{"/": titled("<iframe src=/map></iframe>[/a]" + longText)}, budget: 3, asked: "/ /a /map"},
		{name: "noscript", routes: routes{"/": titled("<noscript>[/a]</noscript>")}, budget: 2, asked: "/ /a"},
		{
			name: "a refresh on a full page", budget: 3,
			routes: routes{"/": titled(`<meta http-equiv=refresh content="5;url=/new/">[/a]` + longText)},
			asked:  "/ /new/ /a",
		},
		{
			name:   "nofollow forbids them all",
			routes: routes{"/": titled(`<meta name=robots content=nofollow><iframe src=/a></iframe>` + feed)},
			asked:  "/",
		},
		{
			name:   "a feed, if there is little else",
			routes: routes{"/": titled(feed), "/feed.xml": reply(200, "<rss><item><link>/a</link></item></rss>", "Content-Type: text/xml")},
			asked:  "/ /sitemap.xml /feed.xml /a",
		},
		{name: "no feed, if there is more", routes: routes{"/": titled(feed + "[/a][/b][/c]")}, asked: "/ /a /b /c /sitemap.xml"},
		{
			name: "an index's sitemap of pages first, and no guess",
			routes: routes{
				"/robots.txt": rules("Sitemap: /index.xml"), "/page-sitemap.xml": urlSet("/a"), "/post-sitemap.xml": urlSet("/b"),
				"/index.xml": reply(200, "<sitemap><loc>/tag-sitemap.xml</loc></sitemap><sitemap><loc>/post-sitemap.xml</loc></sitemap><sitemap><loc>/page-sitemap.xml</loc></sitemap>"),
			},
			asked: "/ /index.xml /page-sitemap.xml /a /post-sitemap.xml /b /tag-sitemap.xml",
		},
		{
			name: "a month's grid of days does not starve the sitemap", budget: 3, asked: "/ /sitemap.xml /a",
			routes: routes{"/": titled(strings.Join(numbered("[/cal.php?t=17%02d %[1]d]", 31), "")), "/sitemap.xml": urlSet("/a")},
		},
		{
			name: "nor does an endless series", budget: 7,
			routes: routes{"/": titled("[/e/1]" + longText), "/*": calendar, "/sitemap.xml": urlSet("/a"), "/a": page()},
			asked:  "/ /e/1 /e/11 /e/111 /sitemap.xml /a /e/1111",
		},
	})
}

func TestMissingGuessIsNoSkip(t *testing.T) {
	inWorld(t, routes{"/": page()}, func(w *world) {
		if r := w.run("a.test")[0]; len(r.Skips) > 0 || len(r.Gone) > 0 || !r.Replace || r.Spent != 2 {
			t.Errorf("got %+v", r)
		}
	})
}

func TestRankHook(t *testing.T) {
	site := routes{"/": titled("<nav>[/a][/b][/shop/x]</nav><footer>[/p Careers][/tag/jobs]</footer>")}
	checkChoices(t, []choice{{
		name: "raises, lowers and skips", routes: site, asked: "/ /p /tag/jobs /b /sitemap.xml /a",
		rank: func(c crawler.Candidate) (int, bool) {
			switch {
			case c.Text == "Careers", strings.HasSuffix(c.URL, "/jobs"):
				return c.Rank + 1000, true
			case strings.HasSuffix(c.URL, "/a"):
				return -1, true
			}
			return c.Rank, !strings.Contains(c.URL, "/shop/")
		},
	}})
	inWorld(t, site, func(w *world) {
		var first crawler.Candidate
		w.cfg.Rank = func(c crawler.Candidate) (int, bool) {
			first = cmp.Or(first, c)
			return 0, false
		}
		r := w.run("a.test")[0]
		if want := (crawler.Candidate{Site: "a.test", URL: "https://a.test/a", Text: "Page", Rank: 100}); first != want {
			t.Errorf("the hook was shown %+v, want %+v", first, want)
		}
		if len(r.Skips) != 5 || !slices.Contains(r.Skips, crawler.Skip{URL: "https://a.test/a", Reason: crawler.ReasonVeto}) {
			t.Errorf("the skips are %v", r.Skips)
		}
	})
	inWorld(t, site, func(w *world) {
		w.cfg.Rank = func(crawler.Candidate) (int, bool) { panic("oops") }
		if got := w.run("a.test")[0].Outcome; got != crawler.Panicked {
			t.Errorf("after a panic the outcome is %s", got)
		}
	})
}
