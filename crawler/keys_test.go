package crawler_test

import (
	"testing"

	"github.com/lohisoft/lohibot/crawler"
)

func TestSiteOfAndPageKey(t *testing.T) {
	for url, want := range map[string][2]string{
		"https://www.example.co.uk/a/":  {"example.co.uk", "example.co.uk/a"},
		"http://example.co.uk/a":        {"example.co.uk", "example.co.uk/a"},
		"https://shop.example.com/?a=1": {"example.com", "shop.example.com/?a=1"},
		"https://ann.github.io/":        {"ann.github.io", "ann.github.io"},
		"http://127.0.0.1:8080/":        {"127.0.0.1", "127.0.0.1:8080"},
		"not a site":                    {},
	} {
		if got := [2]string{crawler.SiteOf(url), crawler.PageKey(url)}; got != want {
			t.Errorf("%s: got %q, want %q", url, got, want)
		}
	}
}
