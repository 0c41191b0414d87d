package web

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/extract"
)

// teaRoom serves 23 pages about tea and cake, one with no text of its own, and another site about cake.
func teaRoom(t *testing.T) visitor {
	t.Helper()
	var records []crawler.Record
	for i := range 23 {
		records = append(records, crawler.Record{URL: fmt.Sprint("https://a.test/", i), Title: "tea & cake"})
	}
	records = append(records, crawler.Record{URL: "https://a.test/untitled", Anchors: []string{"nameless"}}, crawler.Record{URL: "https://b.test/", Description: "cake"})
	return serve(t, Config{Index: indexOf(t, records...)})
}

func TestWhatASearchAnswers(t *testing.T) {
	v := teaRoom(t)
	for path, want := range map[string]string{
		"/api/search?q=nameless":                `{"results":[{"url":"https://a.test/untitled","title":"","description":""`,
		"/api/search":                           `{"results":[]}`,
		"/api/search?q=coffee":                  `{"results":[]}`,
		"/api/search?q=tea&page=1000":           `{"results":[]}`,
		"/api/search?q=tea;cake":                "https://a.test/0",
		"/api/search?q=nameless+coffee":         `"next_best":true}],"partial":true}`,
		"/?q=coffee":                            "Nothing found for coffee.",
		"/?q=tea&page=3":                        "Results 21–23 of 23",
		"/search?q=tea&page=3":                  "Results 21–23 of 23",
		"/?q=" + strings.Repeat("tea+", 33):     "only its beginning",
		"/?q=" + strings.Repeat("%C3%A9", 1000): "only its beginning",
		"/?q=tea+coffee":                        "No page has all of your words",
	} {
		if r := v.get(path).shows(want); r.status != http.StatusOK {
			t.Errorf("%.60s gives status %d", path, r.status)
		}
	}
	v.get("/?q=tea&page=9").shows("The results end before page 9").click("Previous").shows("Results 21–23").lacks(`rel="next"`)
	v.get("/search?q=cake").click("More from this site").shows(`value="site:a.test cake"`, "of 23")
}

func TestNextLinksLeadThroughAllResults(t *testing.T) {
	var urls []string
	for r := teaRoom(t).get("/api/search?q=tea+%26+cake"); ; {
		for _, hit := range r.search().Results {
			urls = append(urls, hit.URL)
		}
		if r.header.Get("Link") == "" {
			break
		}
		r = r.follow(strings.TrimSuffix(strings.TrimPrefix(r.header.Get("Link"), "<"), `>; rel="next"`))
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(urls))); len(urls) != 23 || len(distinct) != 23 {
		t.Errorf("got %q", urls)
	}
}

func TestAQueryStaysText(t *testing.T) {
	v := teaRoom(t)
	for _, query := range []string{`"><script>`, `'><script>`, "{{.}}", "tea\r\nX-Injected: 1", "tea\x00\xff", strings.Repeat("tea ", 1e5), strings.Repeat("é", 1e5)} {
		v.get("/api/search?q=" + url.QueryEscape(query)).search()
		r := v.get("/?q=" + url.QueryEscape(query)).lacks("\x00")
		if r.status != http.StatusOK || strings.Contains(r.body, "<script") || !utf8.ValidString(r.body) || len(r.body) > 25_000 {
			t.Errorf("%.40q: status %d and %d bytes", query, r.status, len(r.body))
		}
	}
}

func TestAHitShowsWhatTellsItApartAndWhatMatched(t *testing.T) {
	v := serve(t, Config{Index: canned{found: index.Found{Total: 2, Hits: []index.Hit{
		{
			URL: "https://xn--bcher-kva.test/k%C3%A1va", Title: "Luna",
			Headline: index.Text{{Text: "<i>Káva</i>", Matched: true}, {Text: " – Luna"}},
			Excerpt:  index.Text{{Text: "Dobrá & "}, {Text: "káva", Matched: true}},
		},
		{URL: "https://a.test/%C4%8Daj"},
	}}}})
	v.get("/?q=kava").shows(
		`<a href="https://xn--bcher-kva.test/k%C3%A1va"><b>&lt;i&gt;Káva&lt;/i&gt;</b> – Luna</a>`, "Dobrá &amp; <b>káva</b>",
		">https://bücher.test/káva</cite>", `<a href="https://a.test/%C4%8Daj">https://a.test/čaj</a>`)
	want := []hitJSON{
		{URL: "https://xn--bcher-kva.test/k%C3%A1va", Title: "Luna", Headline: "<i>Káva</i> – Luna", Excerpt: "Dobrá & káva"},
		{URL: "https://a.test/%C4%8Daj"},
	}
	if got := v.get("/api/search?q=kava").search().Results; !slices.Equal(got, want) {
		t.Errorf("the API gives %+v", got)
	}
}

func TestTheNextBestAreMarkedWhereTheyBegin(t *testing.T) {
	hit := func(name string, isNextBest bool) index.Hit {
		return index.Hit{URL: "https://a.test/", Headline: index.Text{{Text: name}}, NextBest: isNextBest}
	}
	const mark = "Next best: these lack some of your words"
	page := func(found index.Found, path string) reply {
		return serve(t, Config{Index: canned{found: found}}).get(path)
	}

	mixed := index.Found{Total: 3, Hits: []index.Hit{hit("whole", false), hit("near", true), hit("far", true)}}
	page(mixed, "/?q=a+b").shows("3 results whole https://a.test/ " + mark + " near https://a.test/ far")
	if got := page(mixed, "/api/search?q=a+b").search(); got.Partial || got.Results[0].NextBest || !got.Results[1].NextBest {
		t.Errorf("the API gives %+v", got)
	}
	page(index.Found{Total: 11, Hits: mixed.Hits[2:]}, "/?q=a+b&page=2").shows(mark + " far")
	page(index.Found{Total: 2, Hits: mixed.Hits[1:], Partial: true}, "/?q=a+b").shows("No page has all").lacks(mark)
	page(index.Found{Total: 1, Hits: mixed.Hits[:1]}, "/?q=a+b").lacks(mark, "No page has all")
}

func TestAMistypedQueryIsCorrectedAndCanBeSearchedAsTyped(t *testing.T) {
	var records []crawler.Record
	for i := range 12 {
		records = append(records, crawler.Record{URL: fmt.Sprintf("https://oak%d.test/", i), Title: "Restaurant by the oak"})
	}
	v := serve(t, Config{Index: indexOf(t, records...)})

	r := v.get("/?q=restuarant").shows("Showing results for restaurant", "Search instead for restuarant", `value="restuarant"`, "<b>Restaurant</b> by the oak")
	r.click("Next").shows("Showing results for restaurant", "Results 11–12")
	r.click("restuarant").shows("Nothing found for restuarant").lacks("Showing results").click("Deutsch").shows("Zu restuarant wurde nichts gefunden")
	v.get("/?q=restaurant").lacks("Showing results")

	r = v.get("/api/search?q=restuarant")
	if got := r.search(); got.Corrected != "restaurant" || len(got.Results) != perPage || r.follow(got.AsTyped).body != `{"results":[]}`+"\n" {
		t.Errorf("the API says %s", r.body)
	}
}

func TestPagesOfOneTitleAreToldApartAndTheNextBestFollow(t *testing.T) {
	page := func(path, heading string) crawler.Record {
		return crawler.Record{URL: "https://hill.test/" + path, Title: "Hill Village", Headings: []extract.Heading{{Level: 1, Text: heading}}}
	}
	v := serve(t, Config{Index: indexOf(t,
		page("", "Welcome"), page("?id=2", "Waste collection days"), page("?id=3", "Office hours"),
		crawler.Record{URL: "https://museum.test/", Title: "Our collection"},
	)})
	v.get("/?q=waste+collection").shows("Waste collection days", "<b>Waste", "lack some of your words Our collection")
}
