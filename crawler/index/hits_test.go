package index

import (
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/extract"
)

// starred writes a text with its matches between stars.
func starred(text Text) string {
	return strings.Join(each(text, func(s Span) string {
		if s.Matched {
			return "*" + s.Text + "*"
		}
		return s.Text
	}), "")
}

func headings(level int, texts ...string) []extract.Heading {
	return each(texts, func(text string) extract.Heading { return extract.Heading{Level: level, Text: text} })
}

func TestAHitTellsItsPageApart(t *testing.T) {
	const site, title, motto = "https://hill.test/", "Hill Village", "A place to live"
	logo := headings(1, title)
	x := newIndex(t)
	x.store(whole("hill.test",
		crawler.Record{URL: site, Title: title, Description: motto, Headings: append(logo, headings(2, "Welcome", "Fair")...)},
		crawler.Record{URL: site + "1", Title: title, Description: motto, Anchors: []string{"Waste"}, Headings: headings(1, "Waste collection days")},
		crawler.Record{URL: site + "2", Title: title, Description: motto, Anchors: []string{"More", "Office"}, Headings: append(logo, headings(2, "Mondays", "Forms", "Tax forms")...)},
		crawler.Record{URL: site + "3", Title: title, Anchors: []string{"More", "Fair"}, Headings: append(logo, headings(2, "Fair")...)},
		crawler.Record{URL: site + "4", Headings: headings(2, "Library", "Books", "Maps", "Games", "Films")},
		crawler.Record{URL: site + "5", Title: "School", Description: "Lessons for all", Headings: headings(1, "Our lessons")},
		crawler.Record{URL: site + "blank"},
	))
	for query, want := range map[string]string{
		"hill village": "*Hill* *Village* | A place to live",
		"waste":        "*Waste* collection days – Hill Village | A place to live",
		"form":         "Office – Hill Village | *Forms* · Tax *forms*",
		"office":       "*Office* – Hill Village | Mondays · Forms · Tax forms",
		"hill.test/3":  "Fair – *Hill* Village | ",
		"library":      "*Library* | Books · Maps · Games",
		"lessons":      "School | *Lessons* for all",
		"blank":        " | ",
	} {
		hit := x.search(query, 0, 1).Hits[0]
		if got := starred(hit.Headline) + " | " + starred(hit.Excerpt); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
}

func TestMatchedWordsAreMarked(t *testing.T) {
	x := newIndex(t)
	for query, want := range map[string]string{
		"kava the": "The *Ka\u0301vy*, *KÁVA*!", "muenchen": "In *München*", "eshop": "Our *e-shop* and *eshop*", "c++": "C and *C++*",
		"fahrrad": "*Kinderfahrrad*", "ceny": "*Cenník* izieb", "restuarant": "*Restaurant* <b>", "tea OR cake -pie": "*Tea*, *cake*",
		"ラーメン": "東京の*ラーメン*店", "iphone": "*iPhone*手机", "luna": "*Luna*Ubytovanie, *luna*",
	} {
		title := strings.ReplaceAll(want, "*", "")
		x.store(home("a.test", title))
		if hits := x.search(query, 0, 1).Hits; len(hits) != 1 || starred(hits[0].Headline) != want || hits[0].Headline.String() != title {
			t.Errorf("%s: got %+v, want %s", query, hits, want)
		}
	}
}

// naming makes each page of a site name a URL as canonical. A star in that stands for the page's path.
func naming(r *crawler.Result, original string) *crawler.Result {
	r.Originals = map[string]string{}
	for _, page := range r.Records {
		r.Originals[page.URL] = strings.Replace(original, "*", strings.TrimPrefix(page.URL, "https://"+r.Site), 1)
	}
	return r
}

func TestAMirrorYieldsToItsOriginal(t *testing.T) {
	const original, mirror = "https://knots.test/bowline", "https://app.test/bowline"
	site := func(name string) *crawler.Result {
		return titled(name, "/", "Knot atlas", "/bowline", "Tying a bowline")
	}
	x := newIndex(t)
	x.store(naming(site("app.test"), "http://www.knots.test*"))
	x.expect("tying", mirror)
	x.store(site("knots.test"))
	x.expect("tying", original)
	x.expect("knot atlas", "https://knots.test/")
	x.expect("knot altas", "https://knots.test/")
	x.expect("tying nowhere", original)
	x.expect("tying site:app.test", mirror)
	x.expectFirst(mirror, mirror)

	x.store(naming(site("knots.test"), "https://app.test*"))
	if got := x.find("tying", 0, 10); len(got) != 1 {
		t.Errorf("two that name each other give %q", got)
	}
	x.store(optOut("knots.test"))
	x.expect("tying", mirror)
}

func TestAWrongCanonicalLosesNoPage(t *testing.T) {
	x := newIndex(t)
	x.store(titled("theme.test", "/", "Shop", "/tea", "Demo tea"))
	x.store(naming(titled("a.test", "/", "Luna", "/tea", "Green tea"), "https://theme.test*"))
	x.expect("tea", "https://theme.test/tea", "https://a.test/tea")
	x.store(naming(titled("a.test", "/", "Shop", "/tea", "Shop"), "https://theme.test/"))
	x.expect("shop", "https://theme.test/", "https://a.test/", "https://a.test/tea")
}
