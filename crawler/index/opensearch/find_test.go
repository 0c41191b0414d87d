//go:build unix

package opensearch

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/find"
	"github.com/lohisoft/lohibot/crawler/index/web"
	"github.com/lohisoft/lohibot/extract"
)

func smallWeb(t *testing.T) *fixture {
	x := open(t, Config{})
	team := record("kaviarenluna.test/tim", "Kaviareň Luna")
	team.Headings = []extract.Heading{{Level: 1, Text: "Naši baristi"}, {Level: 2, Text: "Majstri pražiarne"}}
	x.put(
		visit(1, record("kaviarenluna.test/", "Kaviareň Luna"), record("kaviarenluna.test/cennik", "Cenník", "čo stojí káva"), team),
		linking(visit(1, record("guide.test/", "City guide"), record("guide.test/docs/luna", "Luna, Luna and other green places"),
			record("guide.test/hotels", "Zoznam hotelov")), "www.baecker.test", "sourdough bread"),
		visit(1, record("baecker.test/", "Bäckerei München"), record("baecker.test/a", "Unsere Brote im E-Shop")),
		visit(1, record("code.test/", "Running C++ programs"), record("code.test/c", "Places green with C"), record("code.test/jp", "東京都の天気")),
	)
	return x
}

func TestFindReadsTheSharedSyntaxAndWordTables(t *testing.T) {
	x := smallWeb(t)
	for text, want := range map[string]string{
		"kaviaren luna website":             "kaviarenluna.test/",
		"kaviaren luna kava":                "kaviarenluna.test/cennik",
		"prices":                            "kaviarenluna.test/cennik",
		"muenchen":                          "baecker.test/",
		"eshop":                             "baecker.test/a",
		"brot":                              "baecker.test/a",
		"hotelmi":                           "guide.test/hotels",
		"the runs":                          "code.test/",
		"progr":                             "code.test/",
		"c++":                               "code.test/",
		"天気":                                "code.test/jp",
		"sourdough":                         "baecker.test/",
		`"green places"`:                    "guide.test/docs/luna",
		`green -"green places"`:             "code.test/c",
		"green -luna":                       "code.test/c",
		"green site:code.test":              "code.test/c",
		"green -site:code.test":             "guide.test/docs/luna",
		"site:guide.test/Docs":              "guide.test/docs/luna",
		"zoznam OR brote":                   "baecker.test/a guide.test/hotels",
		`"brot"`:                            "",
		`"baristi majstri"`:                 "",
		"sourdough -muenchen":               "",
		"-green":                            "",
		"":                                  "",
		`{"match_all":{}} * \ ~ site:`:      "",
		"site:" + strings.Repeat("a.", 400): "",
	} {
		if got := strings.Join(slices.Sorted(slices.Values(x.urls(text))), " "); got != want {
			t.Errorf("%q finds %q, want %q", text, got, want)
		}
	}
	for text, want := range map[string]string{"kaviaren luna": "kaviarenluna.test/", "https://guide.test/hotels": "guide.test/hotels"} {
		if got := x.urls(text); len(got) == 0 || got[0] != want {
			t.Errorf("%q finds %v, want %s first", text, got, want)
		}
	}
}

func TestFindForgivesTypingErrors(t *testing.T) {
	x := smallWeb(t)
	for text, want := range map[string][2]string{
		"kavairen luna":            {"kaviarenluna.test/", "kaviaren luna"},
		"zoznma site:guide.test":   {"guide.test/hotels", "zoznam site:guide.test"},
		"cty guide":                {"guide.test/", ""}, // too short to correct, but nearly a name
		"kaviaren luna baristi":    {"kaviarenluna.test/tim", ""},
		"backerei munchen":         {"baecker.test/", ""},
		"unsere brtoe im e-shop":   {"baecker.test/a", "unsere brote im e-shop"},
		"running programs -runing": {"code.test/", ""},
	} {
		if found, urls := x.find(find.Query{Text: text}); len(urls) == 0 || urls[0] != want[0] || found.Corrected != want[1] || found.Partial {
			t.Errorf("%q finds %v as %q, want %q", text, urls, found.Corrected, want)
		}
	}
	x.put(visit(1, record("other.test/", "Greek")))
	if found, _ := x.find(find.Query{Text: "other greek places"}); found.Corrected != "" || !found.Partial {
		t.Errorf("a word that a page has was corrected: %+v", found)
	}
	if found, urls := x.find(find.Query{Text: "zoznma", AsTyped: true}); urls != nil || found.Corrected != "" {
		t.Errorf("as typed, it finds %+v", found)
	}
}

func TestWithoutAPageThatHasEveryWordThoseWithMostComeFirst(t *testing.T) {
	found, urls := smallWeb(t).find(find.Query{Text: "other green xylophones"})
	if !found.Partial || !slices.Equal(urls, []string{"guide.test/docs/luna", "code.test/c"}) || !found.Hits[0].NextBest {
		t.Errorf("found %+v", found)
	}
}

func TestTheLongestQueriesStayWithinTheEnginesLimits(t *testing.T) {
	x := open(t, Config{})
	var stems, alike []string
	for _, a := range "abcdefghijklmnopqrstuvwxyz" {
		stems = append(stems, fmt.Sprintf("%[1]c%[1]c%[1]cationales", a), fmt.Sprintf("%[1]c%[1]c%[1]cüßenesses", a))
		for _, b := range "abcdefghijklmnopqrstuvwxyz" {
			alike = append(alike, fmt.Sprintf("%[1]c%[1]c%[1]cation%[2]cles", a, b))
		}
	}
	x.put(visit(1, record("a.test/", strings.Join(alike, " "))))
	for _, text := range []string{
		strings.Join(stems, " "), strings.Join(stems, " OR "), strings.Join(stems[:mostForgiven], " "),
		strings.Join(alike[:mostForgiven-1], " ") + " xylophones", strings.Join(alike[:31], " OR ") + " xylophones",
	} {
		if found, _ := x.find(find.Query{Text: text}); found.Total != 1 || found.Shortened != (strings.Count(text, "ü") > 20) {
			t.Errorf("%.50q finds %d, and is shortened: %t", text, found.Total, found.Shortened)
		}
	}
}

func TestManyHitsAreCollapsedBySiteAndPagedInOneOrder(t *testing.T) {
	x := open(t, Config{Shards: 2})
	large := visit(1, record("large.test/", "coffee"))
	for n := range 15 {
		large.Records = append(large.Records, record(fmt.Sprint("large.test/", n), "coffee"))
		x.put(visit(1, record(fmt.Sprint("small", n, ".test/"), "coffee")))
	}
	x.put(large)
	found, all := x.find(find.Query{Text: "coffee", Limit: 100})
	if len(all) != 16 || found.Total != 16 || found.Uncounted {
		t.Fatalf("found %d: %v", found.Total, all)
	}
	for _, hit := range found.Hits {
		if (hit.MoreOn == "large.test") != (hit.URL == "https://large.test/") {
			t.Errorf("%s has more on %q", hit.URL, hit.MoreOn)
		}
	}
	if _, rest := x.find(find.Query{Text: "coffee", Offset: 10}); !slices.Equal(append(x.urls("coffee"), rest...), all) {
		t.Errorf("the second page is %v of %v", rest, all)
	}
	if found, _ := x.find(find.Query{Text: "site:large.test coffee"}); found.Total != 16 || len(found.Hits) != 10 {
		t.Errorf("on one site it finds %+v", found)
	}
	if found, urls := x.find(find.Query{Text: "coffee", Offset: 1 << 30, Limit: 1 << 30}); urls != nil || found.Total != 16 {
		t.Errorf("past the end it finds %+v", found)
	}
	if _, err := x.Find(t.Context(), find.Query{Text: "coffee", Offset: -1}); err == nil {
		t.Error("a negative offset was taken")
	}
}

func TestTrustRanks(t *testing.T) {
	x := open(t, Config{})
	discovered := visit(1, record("a.test/", "coffee"))
	discovered.Trust = 0.01
	x.put(discovered, visit(1, record("b.test/", "coffee")))
	if got := x.urls("coffee"); !slices.Equal(got, []string{"b.test/", "a.test/"}) {
		t.Errorf("found %v", got)
	}
}

func TestAMergeKeepsTheHomePageAndTellsItsPagesApart(t *testing.T) {
	x := open(t, Config{})
	later := visit(2, record("a.test/sk/tea", "Luna", "Green tea"))
	later.Replace = false
	x.put(visit(1, record("a.test/sk/", "Luna")), later)
	found, urls := x.find(find.Query{Text: "luna"})
	if !slices.Equal(urls, []string{"a.test/sk/", "a.test/sk/tea"}) || found.Hits[1].Headline.String() != "Green tea – Luna" {
		t.Errorf("found %+v", found)
	}
}

func TestServesTheSamePagesAndAPI(t *testing.T) {
	x := smallWeb(t)
	found, _ := x.find(find.Query{Text: "barista"})
	want := find.Text{{Text: "Naši "}, {Text: "baristi", Matched: true}, {Text: " – Kaviareň Luna"}}
	if len(found.Hits) != 1 || !slices.Equal(found.Hits[0].Headline, want) || found.Hits[0].Excerpt.String() != "Majstri pražiarne" {
		t.Errorf("found %+v", found)
	}
	links, err := x.Links(t.Context(), "guide.test")
	if !slices.Equal(links, []crawler.Link{{From: "https://guide.test/", To: "https://baecker.test", Text: "sourdough bread"}}) {
		t.Errorf("links %v, %v", links, err)
	}

	pages, err := web.New(web.Config{Index: x.Index, UserAgent: "TestBot/1.0 (+https://bot.test/)"})
	must(t, err)
	for path, want := range map[string]string{
		"/?q=barista":                   "https://kaviarenluna.test/tim",
		"/api/search?q=kavairen+luna":   `"corrected":"kaviaren luna"`,
		"/site?domain=baecker.test":     "sourdough bread",
		"/api/site?domain=unknown.test": `"held":false`,
	} {
		w := httptest.NewRecorder()
		pages.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		if !strings.Contains(w.Body.String(), want) {
			t.Errorf("%s lacks %s: %d %s", path, want, w.Code, w.Body)
		}
	}
}
