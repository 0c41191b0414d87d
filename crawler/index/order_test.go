package index

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/extract"
)

func TestANameOrAnAddressGivesItsPageFirst(t *testing.T) {
	const luna, wiki, bakery = "https://kaviaren-luna.test/", "https://sky.test/wiki/Main_Page", "https://hollowlane.test/"
	x := newIndex(t)
	x.store(
		titled("reviews.test", "/", "Reviews", "/kaviaren-luna", "Kaviareň Luna", "/stargazer-wiki", "Stargazer Wiki", "/hollow", "Hollow Lane manual"),
		titled("kaviaren-luna.test", "/o-nas", "O nás", "/", "Vitajte", "/menu", "Menu", "/menu?day=2", "Menu", "/%C4%8Daj", "Tea", "/OpeningHours.html", ""),
		titled("sky.test", "/wiki/Main_Page", "Main Page - Stargazer Wiki", "/a", "Stargazer - Stargazer Wiki", "/b", "Moon - Stargazer Wiki"),
		titled("hollowlane.test", "/", "The Old Bakery | Fresh bread", "/contact", "Contact"),
		titled("elsewhere.test", "/", "Elsewhere", "/contact", "Contact the staff", "/menu", "Menu"),
		titled("xn--bcher-kva.test", "/", "Start"),
	)
	for want, queries := range map[string][]string{
		luna: {"kaviaren luna", "Kaviareň Luna", "kaviarenluna", "kaviaren-luna", "luna", "kaviaren-luna.test", "WWW.Kaviaren-Luna.test.",
			"http://kaviaren-luna.test", "kaviaren luna official website", "https://kaviaren-luna.test/never/stored"},
		luna + "menu":                 {"luna menu", "kaviaren-luna.test menu", "kaviaren-luna.test/menu", "http://www.kaviaren-luna.test:80/menu/?utm_source=x#top"},
		luna + "menu?day=2":           {luna + "menu?day=2"},
		luna + "%C4%8Daj":             {luna + "čaj", luna + "%C4%8Daj", "luna caj"},
		luna + "OpeningHours.html":    {"opening hours"},
		wiki:                          {"sky", "sky.test", "https://sky.test/", "stargazer wiki", "stargazer"},
		bakery:                        {"hollow lane", "hollow lane manual", "old bakery", "the old bakery", "bakery"},
		bakery + "contact":            {"contact the bakery", "hollow lane contact"},
		"https://xn--bcher-kva.test/": {"bücher", "buecher", "bücher.test"},
	} {
		for _, query := range queries {
			x.expectFirst(query, want)
		}
	}
	x.expect("bread", bakery) // what the home page says does not find the other pages by itself
	x.expect("kaviaren luna -vitajte site:kaviaren-luna.test")
}

func TestAnAddressCopiedFromASentence(t *testing.T) {
	const luna = "https://luna.test/"
	x := newIndex(t)
	x.store(titled("luna.test", "/", "Welcome", "/menu", "Menu", "/Inc", "Inc", "/Inc.", "Inc"), titled("b.test", "/", "", "/menu", "Luna test menu"))
	for query, want := range map[string]string{
		`"luna.test"`: luna, "luna.test,": luna, "(luna.test)": luna, "(luna.test) menu": luna + "menu", "menu site:luna.test,": luna + "menu",
		"<" + luna + "menu>": luna + "menu", `"` + luna + `menu"`: luna + "menu", luna + "menu.": luna + "menu", luna + "menu/),": luna + "menu",
		luna + "Inc.": luna + "Inc.",
	} {
		x.expectFirst(query, want)
		if x.search(query, 0, 1).Partial {
			t.Errorf("%s is not found whole", query)
		}
	}
}

func TestALanguageHomeSpeaksForARootThatIsOnlyAChoice(t *testing.T) {
	x := newIndex(t)
	x.store(titled("a.test", "/", "Choose", "/en-GB/", "Moon Bakery", "/en-GB/contact", "Contact", "/en-GB/story", "The Moon Bakery story"))
	x.expect("moon bakery contact", "https://a.test/en-GB/contact")
	x.expect("moon bakery", "https://a.test/en-GB/", "https://a.test/en-GB/story")
}

func TestWordsThatDescribeASiteGiveItsHomePage(t *testing.T) {
	x := newIndex(t)
	x.store(whole("a.test",
		crawler.Record{URL: "https://a.test/", Title: "GoCon SK 2026", Description: "A conference for Slovak gophers"},
		crawler.Record{URL: "https://a.test/news/1", Title: "Photos of the Slovak gophers at their conference"}))
	x.expectFirst("slovak gophers conference", "https://a.test/")
	x.expectFirst("goconsk", "https://a.test/")
	x.expectFirst("gophers photos", "https://a.test/news/1")
}

func TestANameWithOtherWords(t *testing.T) {
	const luna = "https://luna.test/"
	mention := func(path, title, heading string) crawler.Record {
		return crawler.Record{URL: luna + path, Title: title, Headings: []extract.Heading{{Level: 2, Text: heading}}}
	}
	x := newLargeIndex(t, 1_000_000) // where a name is rare
	x.store(whole("luna.test",
		mention("", "Luna", "Contact"),
		mention("1", "Contact", "Find us in Bratislava"),
		mention("2", "Menu", "Espresso"),
		mention("3", "Story", "Why Bratislava"),
		mention("4", "Jobs", "Contact"),
		mention("5", "Cakes", ""), mention("6", "Tables", ""),
	), home("luna.example", "Luna"))
	must(t, x.write(t.Context(), func(t *txn) {
		t.applyCounts()
		t.exec(`UPDATE vocabulary SET pages = 100000 WHERE word = 'contact'`)
	}))
	x.expect("luna contact", luna+"1", luna, luna+"4")    // a page is on the topic
	x.expect("luna bratislava", luna, luna+"3", luna+"1") // several only mention it
	x.expect("luna espresso", luna+"2")                   // one mentions it
	x.expect("luna bratislava -contact", luna+"3")
	x.expect("bratislava", luna+"3", luna+"1")
}

func TestAWordOfTheHomeTitleGivesTheHomePage(t *testing.T) {
	x := newIndex(t)
	x.store(whole("a.test",
		crawler.Record{URL: "https://a.test/", Title: "Portraits and weddings by Kovac, photographer in Vienna"},
		crawler.Record{URL: "https://a.test/kovac", Title: "Kovac", Anchors: []string{"Kovac"}, Headings: []extract.Heading{{Level: 1, Text: "Kovac"}}}))
	x.expect("kovac", "https://a.test/", "https://a.test/kovac")
}

func TestTheHomePageFollowsTheSite(t *testing.T) {
	x := newIndex(t)
	x.store(titled("luna.test", "/start", "Sun", "/contact", "Contact"))
	x.expect("sun contact", "https://luna.test/contact")
	x.store(titled("luna.test", "/begin", "Moon", "/contact", "Contact"))
	x.expect("luna", "https://luna.test/begin")
	x.expect("moon contact", "https://luna.test/contact")
	if !x.search("sun contact", 0, 10).Partial {
		t.Error("the old name is still inherited")
	}
}

func TestWhereAWordStandsCounts(t *testing.T) {
	x := newIndex(t)
	x.store(whole("a.test",
		crawler.Record{URL: "https://a.test/"},
		crawler.Record{URL: "https://a.test/description", Description: "tea"},
		crawler.Record{URL: "https://a.test/heading", Headings: []extract.Heading{{Level: 2, Text: "tea"}}},
		crawler.Record{URL: "https://a.test/anchor", Anchors: []string{"tea"}},
		crawler.Record{URL: "https://a.test/link"},
		crawler.Record{URL: "https://a.test/title", Title: "tea"},
	), home("b.test", "x", "https://a.test/link", "tea"))
	x.expect("tea", "https://a.test/title", "https://a.test/link", "https://a.test/anchor", "https://a.test/heading", "https://a.test/description")
}

func TestTheSiteCounts(t *testing.T) {
	x := newIndex(t)
	x.store(titled("a.test", "/", "", "/deep/down/page", "green tea", "/page", "green tea"), home("b.test", "green tea"))
	x.expect("tea", "https://b.test/", "https://a.test/page", "https://a.test/deep/down/page")

	x = newIndex(t)
	for _, trust := range [][2]float64{{0.001, 0.3}, {1, 0.3}} {
		x.store(trusted(home("a.test", "green tea"), trust[0]))
		x.store(trusted(home("b.test", "green tea"), trust[1]))
		x.expectFirst("tea", map[bool]string{true: "https://a.test/", false: "https://b.test/"}[trust[0] > trust[1]])
	}
}

func TestWordsOnEveryPageDoNotLiftThemAll(t *testing.T) {
	x := newIndex(t)
	site := titled("a.test", "/", "Welcome")
	for _, title := range []string{"Prices", "Team", "News", "Contact"} {
		site.Records = append(site.Records, crawler.Record{
			URL: "https://a.test/" + title[:1], Title: title + " | Best coffee", Headings: []extract.Heading{{Level: 2, Text: "Contact"}},
		})
	}
	x.store(site, whole("b.test", crawler.Record{URL: "https://b.test/"}, crawler.Record{URL: "https://b.test/1", Description: "Contact us for coffee"}))
	x.expectFirst("coffee", "https://a.test/", "https://b.test/1")
	x.expectFirst("contact", "https://a.test/C", "https://b.test/1")
}

func TestOneSiteDoesNotFillTheFirstPage(t *testing.T) {
	x := newIndex(t)
	big := titled("big.test", "/", "")
	for i := range 30 {
		big.Records = append(big.Records, crawler.Record{URL: fmt.Sprint("https://big.test/", i), Title: []string{"tea", "cake"}[i%2]})
	}
	x.store(big)
	if hits := x.search("tea", 0, 10).Hits; slices.ContainsFunc(hits, func(h Hit) bool { return h.MoreOn != "" }) {
		t.Errorf("a site that is alone makes way: %v", hits)
	}
	x.store(whole("small.test", crawler.Record{URL: "https://small.test/", Description: "tea and much else"}))
	found := x.search("tea", 0, 10)
	if found.Total != 16 || found.Hits[perSite].URL != "https://small.test/" || found.Hits[perSite-1].MoreOn != "big.test" {
		t.Errorf("got %+v", found)
	}
}

func TestTheBestOfVeryManyMatchesIsFound(t *testing.T) {
	slow(t)
	const sites = mostCounted/2 + 20
	x := newIndex(t)
	must(t, x.write(t.Context(), func(t *txn) {
		for n := range sites {
			url := "https://" + siteName(n)
			t.store(whole(siteName(n), crawler.Record{URL: url + "/", Description: "teas"}, crawler.Record{URL: url + "/1", Description: "tea"}), nil)
		}
		t.reindex()
	}))
	x.store(trusted(titled("last.test", "/", "", "/1", "Tea"), 1e-9))
	x.store(home("tea.test", ""))
	x.expectFirst("tea", "https://tea.test/", "https://last.test/1", "https://site0.test/1")

	if found := x.search("tea", 0, 10); found.Total != mostCounted || !found.Uncounted {
		t.Errorf("%d results, and more: %v", found.Total, found.Uncounted)
	}
	var all []string
	for offset := 0; offset < 3*sites; offset += 250 {
		all = append(all, x.find("tea", offset, 250)...)
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(all))); len(all) != 2*sites+2 || len(distinct) != len(all) {
		t.Errorf("paging gives %d results, %d of them distinct", len(all), len(distinct))
	}
}

func TestANameWithItsTown(t *testing.T) {
	const dojo = "https://dojo.test/"
	x := newIndex(t)
	x.store(whole("dojo.test",
		crawler.Record{URL: dojo, Title: "Welcome"},
		crawler.Record{URL: dojo + "1", Title: "Kontakt – Bratislava", Anchors: []string{"Dojo, Bratislava"}, Headings: headings(2, "Karate school")},
		crawler.Record{URL: dojo + "2", Title: "Summer camp"}))
	x.expect("dojo bratislava", dojo, dojo+"1")
	x.expectFirst("dojo karate", dojo)
	x.expectFirst("dojo bratislava kontakt", dojo+"1")
	x.expectFirst("dojo camp", dojo+"2")
}

func TestAPartOfANameOrATradeWithItsTown(t *testing.T) {
	const site = "https://zubarka-dvorakova.test/"
	x := newIndex(t)
	x.store(titled("zubarka-dvorakova.test", "/", "MUDr. Jana Dvořáková, zubní ordinace", "/1", "Kontakty Brno", "/2", "Ceník"))
	for _, query := range []string{"dvorakova brno", "brno dvorakova", "zubni ordinace brno"} {
		x.expect(query, site, site+"1")
	}
	x.expect("dvorakova brno kontakt", site+"1")
}

func TestASiteComesBeforeOthersThatSpeakOfIt(t *testing.T) {
	x := newIndex(t)
	x.store(titled("penzionjavor.test", "/", "Penzión Javor", "/1", "Kontakt, Terchová", "/2", "Sauna a bazén"),
		titled("blog.test", "/", "Blog", "/1", "Penzión Javor Terchová", "/2", "Penzión Javor: sauna", "/3", "Apple pie"),
		home("xbox.test", "Consoles"), home("apple.test", "Phones"), home("cia.test", "Agency"), home("atlas.test", "World factbook"),
		home("libbyapp.test", "Libby"), home("overdrive.test", "Borrow books"),
		whole("keys.test", crawler.Record{URL: "https://keys.test/", Title: "Keys", Description: "Steam and Xbox Live cards"}))
	x.expectFirst("penzion javor terchova", "https://penzionjavor.test/")
	x.expectFirst("xbox live", "https://xbox.test/", "https://keys.test/")
	x.expectFirst("cia world factbook", "https://cia.test/", "https://atlas.test/")
	x.expectFirst("libby by overdrive", "https://libbyapp.test/")

	// A page that is about the query, or that has words which were asked for exactly, stays first.
	x.expect("apple pie", "https://blog.test/3")
	x.expect(`"xbox live"`, "https://keys.test/")
	x.expect("xbox live -consoles", "https://keys.test/")
}

func TestAnOrdinaryWordIsNoNameAtTheStartOfAQuery(t *testing.T) {
	x := newIndex(t)
	x.store(home("hotel.test", "Booking"), whole("luna.test", crawler.Record{URL: "https://luna.test/", Description: "A hotel in Terchová"}))
	must(t, x.write(t.Context(), func(t *txn) { t.exec(`UPDATE vocabulary SET pages = 1000 WHERE word = 'hotel'`) }))
	x.expect("hotel terchova", "https://luna.test/")
}

func TestANameAfterItsTrade(t *testing.T) {
	x := newIndex(t)
	x.store(home("wiki.test", "Wiki"), home("mods.test", "Cheats | Maps"), home("zulip.test", "Chat"), home("canva.test", "Design"))
	for n := range 10 {
		x.store(home(siteName(n), "A fan wiki"))
	}
	x.expectFirst("wiki zulip", "https://zulip.test/") // the rarer by far
	x.expectFirst("maps canva", "https://canva.test/") // a domain before a name in a title
	x.expectFirst("canva zulip", "https://canva.test/")
}

func TestANameIsNotTakenForAnotherWord(t *testing.T) {
	x := newIndex(t)
	x.store(home("gamespot.test", "Reviews"), home("stock.test", "Images for games"), home("creality.test", "Printers"),
		home("openemu.test", "Emulator"), home("games.test", "Games"))
	for n := range timesCommoner {
		x.store(home(siteName(n), "Reality forum"))
	}
	must(t, x.write(t.Context(), func(t *txn) { t.exec(`INSERT INTO vocabulary VALUES ('open', 1000)`) }))
	x.expectFirst("gamespot images", "https://gamespot.test/")
	x.expectFirst("openemu games", "https://openemu.test/") // although its stem is an ordinary word
	x.expectCorrected("creality forum", "", "https://creality.test/")
	x.expectCorrected("forum creality", "", "https://creality.test/")
}

func TestTheDomainThatIsClosestToTheQueryWins(t *testing.T) {
	x := newIndex(t)
	x.store(home("canal.test", "Canal"), home("canalplus.test", "Films"), home("sun.test", "The Sun"), home("thesun.test", "Daily"))
	x.expectFirst("Canal+", "https://canalplus.test/")
	x.expectFirst("canal", "https://canal.test/")
	x.expectFirst("the sun", "https://thesun.test/")
}

func TestANameWithAWordThatNoPageHas(t *testing.T) {
	x := newIndex(t)
	x.store(titled("news.test", "/", "Life", "/xbox", "Xbox", "/blue-moon", "Blue Moon"), titled("xbox.test", "/", "Consoles", "/help", "Xbox help"),
		home("bm.test", "Blue Moon | Jazz and drinks until late at night"))
	x.expectCorrected("xbox online24", "", "https://xbox.test/")
	x.expectCorrected("xbox live", "", "https://xbox.test/")
	x.expectCorrected("xbox hlep", "xbox help", "https://xbox.test/help")
	x.expectFirst("blue moon zilina", "https://bm.test/")
	x.store(home("store.test", "Store"), home("blender.test", "Welcome"))
	x.expectFirst("blender store", "https://blender.test/", "https://store.test/")
}

func TestADomainThatIsTheQueryComesFirst(t *testing.T) {
	x := newIndex(t)
	x.store(home("apple-fans.test", "Apple | Apple news"), home("applesauce.test", "Apple"), trusted(home("apple.test", "Welcome"), 0.001),
		home("apple.co", "Apple"), home("apple.com", "Apple"), home("apple.github.io", "Apple"))
	x.expectFirst("apple.co", "https://apple.co/")
	if got := x.find("apple", 0, 3); !slices.Contains(got, "https://apple.test/") {
		t.Errorf("got %q", got)
	}
}

func TestAWordInManyTitlesIsNoName(t *testing.T) {
	x := newIndex(t)
	for n := range mostNamesakes + 1 {
		x.store(home(siteName(n), "The band that plays every night | News"))
	}
	x.store(home("daily-news.test", "World news"))
	x.expectFirst("news", "https://daily-news.test/")
}
