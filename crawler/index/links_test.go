package index

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

func TestLinkTextFindsItsTargetInEitherOrder(t *testing.T) {
	for _, to := range []string{"https://www.b.test/", "http://b.test/"} {
		for first, page := range []string{"https://www.b.test/", "https://b.test/"} {
			x := newIndex(t)
			sites := []*crawler.Result{home("a.test", "a", to, "zrnková"), whole("b.test", crawler.Record{URL: page})}
			x.store(sites[first], sites[1-first])
			x.expect("zrnkova", page)
			x.store(home("a.test", "a"))
			x.expect("zrnkova")
		}
	}
}

func TestLinkTextOfOnePageIsBounded(t *testing.T) {
	x := newIndex(t)
	x.store(home("hub.test", "hub"))
	crowd := whole("crowd.test")
	for i := range 60 {
		url := fmt.Sprintf("https://crowd.test/%d", i)
		crowd.Records = append(crowd.Records, crawler.Record{URL: url})
		crowd.Links = append(crowd.Links, crawler.Link{From: url, To: "https://hub.test/", Text: "here"})
	}
	x.store(crowd, home("late.test", "late", "https://hub.test/", "rare"))
	x.expect("here rare", "https://hub.test/") // one text takes one place, however often it is used

	for i := range crowd.Links {
		crowd.Links[i].Text = fmt.Sprint("text", i)
	}
	x.store(crowd)
	held, err := x.Pages(t.Context(), "hub.test")
	must(t, err)
	if n := len(held[0].Anchors); n != 50 {
		t.Errorf("%d link texts are indexed, want 50", n)
	}
}

func TestLinksOfADomain(t *testing.T) {
	x := newIndex(t)
	x.store(home("a.test", "a", "http://www.b.test/x/", "bread"), home("b.test", "b", "https://a.test/", "back"))
	links, err := x.Links(t.Context(), "a.test")
	if want := []crawler.Link{{From: "https://a.test/", To: "https://b.test/x", Text: "bread"}}; err != nil || !slices.Equal(links, want) {
		t.Errorf("got %v, %v", links, err)
	}
}

// expectLinks checks the links from a domain, given as pairs of URL and text.
func (x testIndex) expectLinks(domain string, want ...string) {
	x.t.Helper()
	links, err := x.Links(x.t.Context(), domain)
	must(x.t, err)
	var got []string
	for _, l := range links {
		got = append(got, l.To, l.Text)
	}
	if !slices.Equal(got, want) {
		x.t.Errorf("%s has the links %q, want %q", domain, got, want)
	}
}

func TestLinksAreKeptOnceAndApart(t *testing.T) {
	x := newIndex(t)
	x.store(home("b.test", "b"), home("a.test", "a",
		"https://c.test/", "", "https://b.test/", "two\nlines", "http://www.b.test", "two\nlines", "https://b.test/", "other"))
	x.expectLinks("a.test", "https://b.test", "other", "https://b.test", "two lines", "https://c.test", "")
	x.expect("two lines other", "https://b.test/")
	x.expectInStep()
}

func TestAPurgeTakesOnlyTheLinksToItsDomain(t *testing.T) {
	for domain, left := range map[string][]string{
		"b.test":      {"https://bb.test", "alike"},
		"www.b.test":  {"https://b.test", "bare", "https://bb.test", "alike", "https://shop.b.test:8080/x", "shop"},
		"shop.b.test": {"https://b.test", "bare", "https://b.test", "www", "https://bb.test", "alike"},
	} {
		x := newIndex(t)
		x.store(home("a.test", "a", "https://b.test/", "bare", "https://www.b.test/", "www", "https://www.shop.b.test:8080/x", "shop", "https://bb.test/", "alike"))
		x.store(&crawler.Result{Site: "b.test", Started: time.Now(), Outcome: crawler.OptedOut, Purge: []string{domain}})
		x.expectLinks("a.test", left...)
		x.expectInStep()
	}
}

func TestANewPageDoesNotInheritTheLinksOfADroppedOne(t *testing.T) {
	x := newIndex(t)
	x.store(home("b.test", "b"), home("a.test", "a", "https://b.test/", "bread"), optOut("a.test"), home("c.test", "c"))
	x.expect("bread")
	x.expectLinks("c.test")
}
