package index

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/internal/hosts"
)

func TestAccentsDoNotMatter(t *testing.T) {
	x := newIndex(t)
	for _, spellings := range [][]string{
		{"káva", "kava", "KÁVA", "ka\u0301va", "ká\u00adva", "káva™"},
		{"ľadový stôl", "ladovy stol", "l\u030cadovy\u0301 sto\u0302l"},
		{"cœur", "coeur", "CŒUR"},
		{"Straße", "strasse", "STRAẞE"},
		{"Łódź", "lodz"},
		{"l’été", "l'ete"},
		{"ﬁlet", "filet", "ｆｉｌｅｔ"},
		{"İzmir", "izmir", "ızmır"},
		{"Καφές", "ΚΑΦΕΣ"},
	} {
		for _, stored := range spellings {
			x.store(home("a.test", stored))
			for _, asked := range spellings {
				x.expect(asked, "https://a.test/")
			}
		}
	}
}

func TestWordForms(t *testing.T) {
	x := newIndex(t)
	for _, c := range []struct{ stored, asked string }{
		{"Recipes", "recipe"}, {"Library", "libraries"}, {"Installing", "installation"}, {"Häuser", "haus"}, {"Chevaux", "cheval"},
		{"Otváracie hodiny", "otvaracich hodin"}, {"Lístok", "lístky"}, {"Praha", "v Praze"},
		{"München", "muenchen"}, {"Muenchen", "München"}, {"e-shop", "eshop"}, {"eshop", "e-shop"}, {"e-shop", "e-shop"},
		{"Kaviareň", "kavi"}, {"Hot chocolate", "hot choc"},
		{"東京都のラーメン店", "ラーメン"}, {"北京大学图书馆", "大学"}, {"北京大学图书馆", "馆"}, {"iPhone手机", "iphone"},
		{"ร้านกาแฟเชียงใหม่", "กาแฟ"}, {"서울에서 맛집", "서울"},
	} {
		x.store(home("a.test", c.stored))
		if found := x.search(c.asked, 0, 10); found.Total != 1 || found.Partial {
			t.Errorf("%q in %q: %+v", c.asked, c.stored, found)
		}
	}
	for _, c := range []struct{ stored, asked string }{
		{"Poet", "pot"}, {"Pot", "poet"}, {"Kaviareň", "k"}, {"Recipes", `"recipe"`}, {"パン", "バン"}, {"北京大学", "京北"}, {"Chocolate", "cho -x"},
	} {
		x.store(home("a.test", c.stored))
		if found := x.search(c.asked, 0, 10); found.Total != 0 && found.Corrected == "" {
			t.Errorf("%q finds %q", c.asked, c.stored)
		}
	}
}

func TestExactMatchesComeFirst(t *testing.T) {
	x := newIndex(t)
	x.store(home("longer.test", "red tealight"), home("form.test", "red teas"), home("exact.test", "red tea"),
		whole("weak.test", crawler.Record{URL: "https://weak.test/", Description: "we also have tea"}))
	x.expect("tea", "https://exact.test/", "https://weak.test/", "https://form.test/", "https://longer.test/")
	x.expect("red tea", "https://exact.test/", "https://form.test/", "https://longer.test/")
}

func TestExactMatchesComeFirstAmongSeveralWords(t *testing.T) {
	x := newIndex(t)
	x.store(home("form.test", "Garden tools"), titled("exact.test", "/", "", "/a/b/c", "A garden tool for each of the seasons"),
		whole("passing.test", crawler.Record{URL: "https://passing.test/"}, crawler.Record{URL: "https://passing.test/1", Description: "no tool left in the garden"}))
	x.expect("garden tool", "https://exact.test/a/b/c", "https://form.test/", "https://passing.test/1")

	// Another form in the title does not make a passing mention prominent.
	x.store(whole("passing.test", crawler.Record{URL: "https://passing.test/"},
		crawler.Record{URL: "https://passing.test/1", Title: "Old tools in a garden shed", Description: "no tool left"}), titled("exact.test", "/", ""))
	x.expect("garden tool", "https://form.test/", "https://passing.test/1")
}

func TestLongerAndShorterWordsStandIn(t *testing.T) {
	x := newIndex(t)
	x.store(titled("luna.test", "/", "", "/1", "Configuration files", "/2", "Log files", "/3", "Intro", "/4", "Cardboard"))
	x.expect("luna config files", "https://luna.test/1")
	x.expectFirst("introduction to luna", "https://luna.test/3")
	if !x.search("introduction to luna", 0, 1).Partial {
		t.Error("a word's beginning counts as the word")
	}
	x.expect("car luna", "https://luna.test/")
}

func TestALetterWithSignsIsAWordOfItsOwn(t *testing.T) {
	const c, cpp, cs, notepad = "https://a.test/1", "https://a.test/2", "https://a.test/3", "https://a.test/4"
	x := newIndex(t)
	x.store(titled("a.test", "/", "", "/1", "Tips for C", "/2", "Tips for C++20", "/3", "C#: tips", "/4", "Notepad++ guide"))
	for query, want := range map[string]string{"c": c, "c++": cpp, "C++ 20 tips": cpp, "c#": cs, "c sharp": cs, "tips -c++ -c#": c, "notepad": notepad} {
		x.expect(query, want)
	}
}

func TestOperators(t *testing.T) {
	const a, shop, docs, b = "https://a.test/", "https://shop.a.test/", "https://a.test/docs/tea", "https://www.bä.example/"
	x := newIndex(t)
	x.store(
		whole("a.test",
			crawler.Record{URL: a, Title: "green tea", Description: "cake"},
			crawler.Record{URL: docs, Title: "tea, green or black"},
			crawler.Record{URL: shop, Title: "tea e-shop"}),
		whole("xn--b-0fa.example", crawler.Record{URL: "https://www.xn--b-0fa.example/", Title: "black", Anchors: []string{"so green", "tea time"}}))
	for query, want := range map[string][]string{
		`"green tea"`: {a}, `„green tea“`: {a}, `"tea green" black`: {docs}, `"tea cake"`: nil, `"green tea" nowhere`: {a},
		`tea -green`: {shop}, `tea -cake`: {docs, shop, b}, `green -"green tea"`: {docs, b}, `tea -e-shop -black`: {a}, `-tea`: nil,
		`tea –green`: {shop}, `tea −green`: {shop}, `green – black`: {docs, b}, `green–black`: {docs, b},
		`e-shop`: {shop}, `green - black`: {docs, b}, `green --black`: {docs, b}, `green-black`: {docs, b},
		`tea site:a.test`: {a, docs, shop}, `site:a.test`: {a, docs, shop}, `tea SITE:https://WWW.A.test/`: {a, docs, shop},
		`site:shop.a.test`: {shop}, `tea site:a.test/docs/`: {docs}, `tea site:.example`: {b}, `site:bä.example`: {b},
		`tea site: shop.a.test`: {shop}, `tea -site: a.test`: {b}, `site:shop.a.test OR site: bä.example`: {shop, b},
		`cake OR black`: {a, docs, b}, `cakes OR shops`: {a, shop}, `cake OR nowhere`: {a}, `cake OR black OR shop -time`: {a, docs, shop},
		`time cake OR black`: {b}, `"green tea" OR e-shop`: {a, shop}, `"tea green" OR "so green"`: {docs, b}, `green or black`: {docs, b}, `black OR`: {docs, b},
		`tea -site:a.test`: {b}, `tea site:shop.a.test site:example`: {shop, b}, `tea site:op.a.test`: nil, `black site:shop.a.test`: nil,
	} {
		got := each(x.find(query, 0, 10), strings.NewReplacer("xn--b-0fa", "bä").Replace)
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%s finds %q, want %q", query, got, want)
		}
	}
}

func TestAllElseIsJustText(t *testing.T) {
	x := newIndex(t)
	x.store(home("a.test", "tea and cake near title site"), home("b.test", "tea, no more"))
	for _, query := range []string{
		`"cake`, `cake"" tea`, "tea AND cake", "NEAR(tea cake)", "cake*", "title:cake", "{title}: cake", "^cake", "tea + cake", "cake site:", "site: cake",
		"tea\x00cake", "\xffcake\xc3", "cake'; --", "＂cake", "cake -", "cake | _ = @", "the cake", strings.Repeat("cake ", 1e5),
	} {
		x.expect(query, "https://a.test/")
		if x.search(query, 0, 1).Partial {
			t.Errorf("%.60q is not found whole", query)
		}
	}
	for _, query := range []string{"", " ", `"`, `""`, "*", "-", "|", "\x00", "\u0301", "http://", "the", strings.Repeat("é", 1e6)} {
		x.expect(query)
	}
}

func FuzzSearch(f *testing.F) {
	for _, seed := range []string{`"a" OR (b* ½`, `-site:a.test/x "ü e-shop" -"b c" 東京ü`, "https://www.a.test:443/?q#x", "u\u0308\u0301 ǖ"} {
		f.Add(seed)
	}
	x := newIndex(f)
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, " ")
		must(t, x.Put(t.Context(), home("a.test", text)))
		if found, err := x.Find(t.Context(), Query{Text: text}); err != nil || found.Hits == nil {
			t.Errorf("got %v, %v", found, err)
		}
	})
}

func TestTheNextBestFollowFewResults(t *testing.T) {
	x := newIndex(t)
	x.store(home("one.test", "rye"), home("two.test", "fresh bread"), home("three.test", "fresh rye bread"))
	marks := func(query string) string {
		found := x.search(query, 0, 10)
		return fmt.Sprint(found.Partial, each(found.Hits, func(h Hit) string { return hosts.Of(h.URL) + map[bool]string{true: "?"}[h.NextBest] }))
	}
	for query, want := range map[string]string{
		"fresh rye bread":                 "false [three.test two.test? one.test?]",
		"the fresh bread of rye":          "false [three.test two.test? one.test?]",
		"cheap fresh rye bread":           "true [three.test? two.test? one.test?]",
		"fresh bread today -rye":          "true [two.test?]",
		"fresh bread today site:one.test": "false []",
		"nothing known":                   "false []",
	} {
		if got := marks(query); got != want {
			t.Errorf("%s: got %s, want %s", query, got, want)
		}
	}
	for _, c := range []struct{ site, want string }{
		{"b.test", "false [three.test b.test two.test?]"},
		{"c.test", "false [three.test b.test c.test]"},
	} {
		x.store(whole(c.site, crawler.Record{URL: "https://" + c.site + "/", Description: "rye bread, always fresh"}))
		if got := marks("fresh rye bread"); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestAQuerysBounds(t *testing.T) {
	x := newIndex(t)
	x.store(home("a.test", "tea"))
	if _, err := x.Find(t.Context(), Query{Text: "tea", Offset: -1}); err == nil || !strings.Contains(err.Error(), "Offset") {
		t.Errorf("a negative offset gives %v", err)
	}
	if found := x.search("tea", math.MaxInt, math.MaxInt); found.Total != 1 || len(found.Hits) != 0 {
		t.Errorf("the largest offset gives %+v", found)
	}
}

func TestASearchEndsWithItsContext(t *testing.T) {
	x := newIndex(t)
	x.store(home("a.test", "tea"))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := x.Find(ended, Query{Text: "tea"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPagingIsStableAcrossRevisits(t *testing.T) {
	x := newIndex(t)
	site := home("a.test", "same")
	want, got := []string{"https://a.test/"}, []string{}
	for i := range 20 {
		want = append(want, fmt.Sprint("https://a.test/", i))
		site.Records = append(site.Records, crawler.Record{URL: want[i+1], Title: "same"})
	}
	for offset := 0; offset < 30; offset += 7 {
		x.store(site)
		got = append(got, x.find("same", offset, 7)...)
		slices.Reverse(site.Records[1:])
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
