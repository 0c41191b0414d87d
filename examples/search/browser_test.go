package main

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/examples/internal/browsertest"
)

// A visitor is a browser that runs no scripts of the page.
type visitor struct {
	*browsertest.Browser
	t *testing.T
}

func (v visitor) eval(expression string) string {
	v.t.Helper()
	return browsertest.Eval[string](v.Browser, "String("+expression+")")
}

func (v visitor) expect(expression, want string) {
	v.t.Helper()
	if got := v.eval(expression); got != want {
		v.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

func (v visitor) tabTo(selector string) {
	v.t.Helper()
	for tabs := 0; v.eval("document.activeElement.matches('"+selector+"')") != "true"; tabs++ {
		if tabs > 20 {
			v.t.Fatalf("the keyboard does not reach %s", selector)
		}
		v.Type(browsertest.Tab)
	}
	v.expect("getComputedStyle(document.activeElement).outlineWidth", "3px")
}

func (v visitor) expectToFitAPhone(picture string) {
	v.t.Helper()
	v.Screenshot(picture)
	if v.Width() != 360 {
		v.t.Errorf("%s is %d pixels wide on a phone", picture, v.Width())
	}
}

const (
	box       = "document.querySelector('input').value"
	firstLink = "document.querySelector('li a').href"
)

func TestInBrowser(t *testing.T) {
	t.Parallel()
	v := visitor{browsertest.Start(t, map[string]string{"blink-settings": "scriptEnabled=false"}), t}
	s := newSite(t)

	// By keyboard alone: search, turn the page, search again and go back.
	v.Open(s.url)
	v.tabTo("input")
	v.expect("document.activeElement.labels[0].textContent", "Words to find")
	v.Follow("tea" + browsertest.Enter)
	v.tabTo("li a")
	v.expect("document.activeElement.href", "https://a.test/0")
	v.tabTo("a[rel=next]")
	v.Follow(browsertest.Enter)
	v.expect(firstLink, "https://a.test/10")
	v.tabTo("input")
	v.Follow("cake" + browsertest.Enter)
	v.expect(box, "cake")
	v.Screenshot("more")
	v.Back()
	v.expect(firstLink, "https://a.test/10")
	v.expect(box, "tea")
	v.Back()
	v.Back()
	v.expect(box, "")

	// From a wrong path to more of one site, and on to the page for its owner.
	v.Open(s.url + "/no/such/page")
	v.tabTo("input")
	v.Follow("cake" + browsertest.Enter)
	v.tabTo("a.more")
	v.Follow(browsertest.Enter)
	v.expect(box, "site:a.test cake")
	v.tabTo("footer a")
	v.Follow(browsertest.Enter)
	v.tabTo("input")
	v.Follow("b.test" + browsertest.Enter)
	v.expect("document.querySelector('.page a').href", "https://b.test/")

	// On a phone, with a title that is markup and words that never end.
	v.Phone()
	v.Open(s.url + "/?q=odd")
	titles := browsertest.Eval[[]string](v.Browser, "[...document.querySelectorAll('li a')].map(a => a.textContent)")
	if len(titles) != 3 || !slices.Contains(titles, markup) {
		t.Errorf("the titles are %q", titles)
	}
	v.expect("document.title", "odd – lohibot search")
	for picture, path := range map[string]string{"phone": "/?q=odd", "phone-owner": "/site?domain=a.test", "phone-long": "/site?domain=" + strings.Repeat("w", 60) + ".test"} {
		v.Open(s.url + path)
		v.expect("document.querySelectorAll('main :is(img, script, h1)').length", "0")
		v.expectToFitAPhone(picture)
	}

	// While the first crawl runs.
	web := emptyWeb(t)
	web.Handle("quick.test/", crawlertest.Page())
	web.Handle("slow.test/", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	crawling := start(t, web.Network(), "-db", filepath.Join(t.TempDir(), "db"), "-timeout", "1h", "quick.test", "slow.test")
	eventually(t, "the progress", func() bool { return strings.Contains(crawling.get("/").body, "1 of 2") })
	v.Open(crawling.url)
	v.expect("document.querySelector('progress').position", "0.5")
	v.expectToFitAPhone("phone-progress")

	// The picture in the manual.
	demo := start(t, emptyWeb(t).Network(), "-db", filepath.Join(t.TempDir(), "db"))
	demo.await(t, crawled)
	v.Desktop()
	v.Open(demo.url + "/site?domain=kaviaren-luna.test")
	v.Screenshot("owner")
	v.Open(demo.url + "/?q=kaviaren+luna")
	v.expect(firstLink, cafe)
	v.Screenshot("search")
}
