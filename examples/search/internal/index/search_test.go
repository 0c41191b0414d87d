package index

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/extract"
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

func TestAQueryIsJustText(t *testing.T) {
	x := newIndex(t)
	x.store(home("a.test", "tea and cake near title"), home("b.test", "tea, no more"))
	for _, query := range []string{
		`"cake`, `cake"" tea`, "tea AND cake", "NEAR(tea cake)", "cake*", "tea -cake", "title:cake", "{title}: cake", "^cake", "tea + cake",
		"tea\x00cake", "\xffcake\xc3", "cake'; --", "＂cake", strings.Repeat("cake ", 1e5),
	} {
		x.expect(query, "https://a.test/")
	}
	for _, query := range []string{"", " ", `"`, "*", "\x00", "\u0301", "cak*", "cake OR more", "tea NOT cake", strings.Repeat("é", 1e6)} {
		x.expect(query)
	}
}

func FuzzSearch(f *testing.F) {
	f.Add(`"a" OR (b* ½`)
	x := newIndex(f)
	f.Fuzz(func(t *testing.T, query string) {
		if found, err := x.Search(t.Context(), query, 0, 10); err != nil || found.Hits == nil {
			t.Errorf("got %v, %v", found, err)
		}
	})
}

func TestRanking(t *testing.T) {
	x := newIndex(t)
	page := func(path, title, anchor, heading, description string) crawler.Record {
		return crawler.Record{
			URL: "https://a.test/" + path, Title: title, Description: description,
			Anchors: []string{anchor}, Headings: []extract.Heading{{Level: 1, Text: heading}},
		}
	}
	x.store(whole("a.test",
		page("description", "x", "x", "x", "tea"),
		page("heading", "x", "x", "tea", "x"),
		page("anchor", "x", "tea", "x", "x"),
		page("link", "x", "", "x", "x"),
		page("title", "tea", "x", "x", "x"),
	), home("b.test", "x", "https://a.test/link", "tea"))
	x.expect("tea", "https://a.test/title", "https://a.test/anchor", "https://a.test/link", "https://a.test/heading", "https://a.test/description")
}

func TestPagingIsStableAcrossRevisits(t *testing.T) {
	x := newIndex(t)
	site := whole("a.test")
	var want, got []string
	for i := range 20 {
		want = append(want, fmt.Sprint("https://a.test/", i))
		site.Records = append(site.Records, crawler.Record{URL: want[i], Title: "same"})
	}
	for offset := 0; offset < 30; offset += 7 {
		x.store(site)
		got = append(got, x.find("same", offset, 7)...)
		slices.Reverse(site.Records)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
