package web

import (
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/internal/browsertest"
)

const (
	box       = "document.querySelector('input').value"
	firstLink = "document.querySelector('.hits a').href"
	spoken    = "document.documentElement.lang"
)

func TestByKeyboardInABrowser(t *testing.T) {
	t.Parallel()
	b, root := browsertest.Start(t, "sk-SK,en"), teaRoom(t).origin+prefix

	// Search, turn the page, search again and go back.
	b.Open(root)
	b.TabTo("input")
	b.Expect("document.activeElement.labels[0].textContent", "Čo hľadáte?")
	b.Enter("input", "tea")
	b.TabTo(".hits a")
	b.Expect("document.activeElement.href", "https://a.test/0")
	b.Enter("a[rel=next]", "")
	b.Expect(firstLink, "https://a.test/10")
	b.Enter("input", "cake")
	b.Expect(box, "cake")
	b.Back()
	b.Expect(firstLink, "https://a.test/10")
	b.Expect(box, "tea")
	b.Back()
	b.Back()
	b.Expect(box, "")

	// From a wrong path, in another language, to more of one site and on to the page for its owner.
	b.Open(root + "/no/such/page")
	b.Enter("a[hreflang=fr]", "")
	b.Enter("input", "cake")
	b.Enter("a.more", "")
	b.Expect(box, "site:a.test cake")
	b.Enter("footer a", "")
	b.Enter("input", "b.test")
	b.Expect("document.querySelector('.page a').href", "https://b.test/")
	b.Expect(spoken, "fr")
}

func TestAnOwnerAsksWhyAndHasTheCrawlerLookAgainInABrowser(t *testing.T) {
	t.Parallel()
	b, web := browsertest.Start(t, "en"), cafeWeb(t)
	cfg := crawled(t, web, cafe)
	keepWorking(t, cfg, web)
	v := serve(t, cfg)
	const answer, notice = "document.querySelector('#why [role=status] p').textContent", "document.querySelector('main > [role=status]').textContent"

	b.Phone()
	for i, l := range locales {
		b.Open(v.origin + prefix + "/site?lang=" + l.Code)
		b.Enter("#domain", "https://www.káva.test/tajné/menu#top")
		b.Expect(answer, l.plain("why_robots"))
		b.Expect("document.querySelector('#why pre').textContent", "Disallow: /tajné/")
		b.ExpectToFitAPhone()
		b.Screenshot("why-" + l.Code)

		b.Open(v.origin + prefix + "/site?domain=káva.test&lang=" + l.Code)
		b.Enter("#url", "/old")
		b.Expect(answer, l.plain("why_redirect"))
		b.Expect("document.querySelector('#why a').href", "https://"+cafe+"/new")

		web.Handle(cafe+"/robots.txt", robotsFile("Disallow: /tajné/\nDisallow: /tea"))
		b.Enter(".again button", "")
		b.Expect(spoken, l.Code)
		b.Expect(box, "káva.test")
		if got, want := b.Eval(notice), l.plain([]string{"look_asked", "look_too_soon"}[min(i, 1)]); !strings.HasPrefix(got, want) {
			t.Errorf("the button gives %q, want %q", got, want)
		}
		b.ExpectToFitAPhone()
		b.Screenshot("again-" + l.Code)
	}
	v.await(cafe+"/tea", "robots")
	b.Desktop()
	b.Open(v.origin + prefix + "/site?url=káva.test/tea")
	b.Expect("document.querySelector('#why pre').textContent", "Disallow: /tea")
	b.Screenshot("why")
}

func TestOnAPhoneInEveryLanguage(t *testing.T) {
	t.Parallel()
	b := browsertest.Start(t, "en")
	const markup = `<img src=x onerror="document.title='ran'"><h1>odd`
	long := "https://a.test/" + strings.Repeat("long", 100)
	v := serve(t, Config{Name: "Our town’s search", Progress: func() (int, int) { return 1, 2 }, Index: canned{
		found: index.Found{Total: 30, Corrected: "odd", Hits: []index.Hit{
			{URL: "https://xn--bcher-kva.test/k%C3%A1va", Headline: index.Text{{Text: markup, Matched: true}}, Excerpt: index.Text{{Text: "</p><h1>large"}}, MoreOn: "a.test"},
			{URL: long, Headline: index.Text{{Text: strings.Repeat("W", 60)}}, Excerpt: index.Text{{Text: strings.Repeat("M", 60)}}, NextBest: true},
			{URL: "https://a.test/%D7%90%D7%91/%D7%92%D7%93", Headline: index.Text{{Text: "\u202eturned"}}, NextBest: true},
		}},
		pages: []crawler.Record{{URL: long, Title: markup, Anchors: []string{strings.Repeat("W", 60)}}},
		links: []crawler.Link{{To: long, Text: markup}},
	}})
	empty := serve(t, Config{Index: canned{}})

	b.Phone()
	for _, l := range locales {
		for picture, address := range map[string]string{
			"start":   empty.origin + prefix + "/?",
			"unknown": empty.origin + prefix + "/site?domain=" + strings.Repeat("w", 60) + ".test&",
			"error":   empty.origin + prefix + "/?page=0&",
			"results": v.origin + prefix + "/?q=old&page=2&",
			"owner":   v.origin + prefix + "/site/?domain=a.test&",
		} {
			b.Open(address + "lang=" + l.Code)
			b.Expect(spoken, l.Code)
			b.Expect("document.querySelectorAll('main :is(img, script, h1)').length", "0")
			b.Expect("getComputedStyle(document.querySelector('form')).display", "grid") // the style sheet has come
			b.ExpectToFitAPhone()
			b.Screenshot(picture + "-" + l.Code)
		}
	}
	b.Open(v.origin + prefix + "/?q=old")
	b.Expect("document.querySelector('.hits b').textContent", markup)
	b.Expect("document.querySelector('progress').position", "0.5")
}
