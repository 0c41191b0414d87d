package main

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/lohisoft/lohibot/examples/internal/browsertest"
)

func TestInBrowser(t *testing.T) {
	t.Parallel()
	b := browsertest.Start(t, nil)
	expect := func(expression, want string) {
		t.Helper()
		if got := browsertest.Eval[string](b, "String("+expression+")"); got != want {
			t.Errorf("%s is %q, want %q", expression, got, want)
		}
	}
	tabTo := func(selector string) {
		t.Helper()
		for tabs := 0; !browsertest.Eval[bool](b, "document.activeElement.matches('"+selector+"')"); tabs++ {
			if b.Type(browsertest.Tab); tabs > 20 {
				t.Fatalf("the keyboard does not reach %s", selector)
			}
		}
		expect("getComputedStyle(document.activeElement).outlineWidth", "3px")
	}
	s := newSite(t)

	// By keyboard alone: search, and turn the page.
	b.Open(s.url)
	tabTo("input")
	expect("document.activeElement.labels[0].textContent", "Words to find")
	b.Follow("tea" + browsertest.Enter)
	tabTo("li a")
	expect("document.activeElement.href", "https://a.test/0")
	tabTo("a[rel=next]")
	b.Follow(browsertest.Enter)
	expect("document.querySelector('li a').href", "https://a.test/10")
	expect("document.querySelector('input').value", "tea")
	b.Screenshot("paging")

	// On a phone, with a title that is markup and words that never end.
	b.Phone()
	b.Open(s.url + "/?q=odd")
	titles := browsertest.Eval[[]string](b, "[...document.querySelectorAll('li a')].map(a => a.textContent)")
	if len(titles) != 3 || !slices.Contains(titles, markup) {
		t.Errorf("the titles are %q", titles)
	}
	expect("document.querySelectorAll('main :is(img, script, h1)').length", "0")
	expect("document.title", "odd – lohibot search")
	if b.Screenshot("phone"); b.Width() != 360 {
		t.Errorf("the page is %d pixels wide on a phone", b.Width())
	}

	// The picture in the manual.
	demo := start(t, emptyWeb(t).Network(), "-db", filepath.Join(t.TempDir(), "db"))
	demo.await(t, crawled)
	b.Desktop()
	b.Open(demo.url + "/?q=kava")
	expect("document.querySelector('li a').href", cafe)
	b.Screenshot("search")
}
