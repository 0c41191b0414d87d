package index

import (
	"fmt"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/extract"
)

// expectCorrected checks the query that is searched for, where "" stands for the typed one, and the first results.
func (x testIndex) expectCorrected(typed, corrected string, first ...string) {
	x.t.Helper()
	if got := x.search(typed, 0, 1).Corrected; got != corrected {
		x.t.Errorf("%q becomes %q, want %q", typed, got, corrected)
	}
	if len(first) > 0 {
		x.expectFirst(typed, first...)
	}
}

func TestTypos(t *testing.T) {
	const luna, oak = "https://kaviaren-luna.test/", "https://oak.test/"
	x := newIndex(t)
	x.store(
		titled("kaviaren-luna.test", "/", "Vitajte", "/a", "Reštaurácia", "/b", "Fahrrad und Flohmarkt", "/c", "Ubytovanie v Tatrách"),
		home("oak.test", "Old Oak Inn | Garden house 2026"), home("mill.test", "Horse riding"), home("ru.test", "Гостиница"))
	for _, c := range []struct{ typed, corrected, first string }{
		{"restaracia", "reštaurácia", luna + "a"}, {"restaurracia", "reštaurácia", luna + "a"},
		{"restuaracia", "reštaurácia", luna + "a"}, {"Destauracia", "reštaurácia", luna + "a"},
		{"restoracia", "reštaurácia", luna + "a"}, // two slips
		{"гостинца", "гостиница", "https://ru.test/"},
		{"kaviaren lnua", "kaviaren luna", luna}, {"kaviarenlnua", "kaviarenluna", luna}, {"old oka inn", "old oak inn", oak},
		{"kaviaern-luna.test", "kaviaren-luna.test", luna}, {"kaviaren-luna.tset", "kaviaren-luna.test", luna},
		{"https://www.kaviaren-lnua.test/b", "https://www.kaviaren-luna.test/b", luna + "b"},
		{"ubytovnie tatrahc", "ubytovanie tatrách", luna + "c"}, {"fahrradflohmarkt", "fahrrad flohmarkt", luna + "b"},
		{"garden hoose", "garden house", oak}, {"riding hoose", "riding horse", "https://mill.test/"},
		{`gadren -gadren "old oak" site:oak.test`, `garden -gadren "old oak" site:oak.test`, oak},
		{"kaviarenlnua xyz house", "kaviarenluna xyz house", luna},
	} {
		x.expectCorrected(c.typed, c.corrected, c.first)
		if found, err := x.Find(t.Context(), Query{Text: c.typed, AsTyped: true}); err != nil || found.Corrected != "" || !found.Partial && found.Total > 0 {
			t.Errorf("%q as typed gives %+v, %v", c.typed, found, err)
		}
	}
	for _, typed := range []string{`"gadren"`, "2025", "inx", "gadren site:mill.test", "vitajte mile", "house vitajte"} {
		x.expectCorrected(typed, "")
	}
}

func TestAWordThatExistsWins(t *testing.T) {
	x := newIndex(t)
	x.store(home("adafruit.test", "Electronics"), home("forum.test", "I ordered from adafriut"), home("a.test", "Horse"), home("b.test", "House"), home("c.test", "House"))
	x.expectCorrected("horse", "")
	x.expect("horse", "https://a.test/")
	x.expectCorrected("hoxse", "house") // the commoner

	x.expectCorrected("adafriut", "", "https://forum.test/", "https://adafruit.test/")
	for i := range enoughResults {
		x.store(home(siteName(i), "All about adafriut"))
	}
	if got := x.find("adafriut", 0, 100); len(got) != enoughResults+1 {
		t.Errorf("a common word finds %q", got)
	}
}

func TestAnotherPagesTypoDoesNotStandInTheWay(t *testing.T) {
	x := newIndex(t)
	hotels := titled("hotels.test", "/", "", "/brno", "Ubytovanie Brno")
	for i := range timesCommoner {
		hotels.Records = append(hotels.Records, crawler.Record{URL: fmt.Sprint("https://hotels.test/", i), Description: "ubytovanie"})
	}
	x.store(hotels, home("sloppy.test", "Ubytovnaie Praha"))
	x.expectCorrected("ubytovnaie brno", "ubytovanie brno", "https://hotels.test/brno")
	x.expectCorrected("ubytovnaie praha", "", "https://sloppy.test/")
}

func TestOnlyWhatIsIndexedNowIsSuggested(t *testing.T) {
	x := newLargeIndex(t, 1_000_000) // where the vocabulary lags behind
	x.stop()
	x.store(home("a.test", "marmalade"), home("quinces.test", "confidential"), home("b.test", "b", "https://quinces.test/", "gooseberry"))
	x.expectCorrected("marmelade", "marmalade")
	x.store(home("a.test", "jam"), optOut("quinces.test"))
	for _, typed := range []string{"marmelade", "confidental", "qiunces", "qiunces.test", "goosebery", "jam confidental"} {
		x.expectCorrected(typed, "")
	}
}

func TestCompounds(t *testing.T) {
	x := newIndex(t)
	for _, c := range []struct{ stored, asked string }{
		{"Kinderfahrrad", "fahrrad"}, {"Kinderfahrräder", "fahrrad"}, {"Kinderfahrrad", "Fahrräder"},
		{"Praxisöffnungszeiten", "öffnungszeiten"}, {"Praxisöffnungszeiten", "oeffnungszeiten"},
		{"Zahnarzt in Ulm", "arzt ulm"}, {"Fahrradverleih in Ulm", "fahrrad ulm"},
	} {
		x.store(home("a.test", c.stored))
		if found := x.search(c.asked, 0, 10); found.Total != 1 || found.Partial || found.Corrected != "" {
			t.Errorf("%q in %q: %+v", c.asked, c.stored, found)
		}
	}
	x.store(home("a.test", "Kinderfahrrad"), home("b.test", "Flight"), whole("c.test", crawler.Record{URL: "https://c.test/", Description: "Ein Fahrrad"}))
	x.expect("fahrrad", "https://c.test/", "https://a.test/")
	x.expect(`"fahrrad"`, "https://c.test/")
	x.expect("rad")
	x.store(titled("site12.test", "/", "", "/1", "Ulm"))
	if found, err := x.Find(t.Context(), Query{Text: "site1 ulm", AsTyped: true}); err != nil || !found.Partial {
		t.Errorf("a domain is taken for a compound: %+v, %v", found, err)
	}
	x.expectCorrected("light", "flight") // a slip, and no compound
}

func TestATypoInTheEndOfACompound(t *testing.T) {
	x := newIndex(t)
	x.store(home("a.test", "Kinderfahrrad"), home("b.test", "Praxisöffnungszeiten in Ulm"))
	x.expectCorrected("fahrad", "fahrrad", "https://a.test/")
	x.expectCorrected("offnungzeiten ulm", "offnungszeiten ulm", "https://b.test/")
	x.expectCorrected("xrfahrrad", "")
}

func TestTheVisitorsOwnWordComesBeforeATranslation(t *testing.T) {
	x := newIndex(t)
	x.store(home("fr.test", "Horaires, tarifs"), home("de.test", "Unsere Praxisöffnungszeiten, Ulm"), home("sk.test", "Cenník izieb a jedál"),
		home("shop.test", "Fahrradreparatur"), home("kids.test", "Kinderfahrrad kaufen"), home("order.test", "Bestellen"))
	x.expect("öffnungszeiten", "https://de.test/", "https://fr.test/")
	x.expectFirst("ulm opening hours", "https://de.test/")
	x.expect("ceny", "https://sk.test/", "https://fr.test/")
	x.expect("prix", "https://fr.test/", "https://sk.test/")
	x.expect("fahrrad", "https://kids.test/", "https://shop.test/")
	x.expect("karriere")
}

func TestWhatPeopleAskOfAnySite(t *testing.T) {
	slow(t)
	x := newIndex(t)
	for _, wish := range [][]string{
		{"Prices", "Preise", "Tarifs", "prix", "Cenník", "ceny", "Ceník"},
		{"Opening hours", "Öffnungszeiten", "Horaires d'ouverture", "Otváracie hodiny", "Otevírací doba"},
		{"Contact", "Kontakt", "Nous contacter", "Kontakty"},
		{"Directions", "Anfahrt", "Accès", "Kde nás nájdete", "adresa"},
		{"Menu", "Speisekarte", "La carte", "Jedálny lístok", "Jídelní lístek"},
		{"Jobs", "Stellenangebote", "Recrutement", "Kariéra", "Volné pozice"},
	} {
		for _, title := range wish {
			x.store(titled("luna.test", "/", "Luna", "/1", "Story", "/2", title))
			for _, asked := range wish {
				x.expectFirst("luna "+asked, "https://luna.test/2")
			}
		}
	}
	x.store(titled("luna.test", "/", "Luna", "/1", "Cenník", "/2", "Ceny", "/3", "Hodiny klavíra", "/4", "Speisekarte"))
	x.expect("ceny", "https://luna.test/2", "https://luna.test/1")
	x.expect(`"ceny"`, "https://luna.test/2")
	x.expect("öffnungszeiten")
	x.expect("lístok")
}

func TestSpellingsInPhrasesAndAfterAMinus(t *testing.T) {
	x := newIndex(t)
	for _, spellings := range [][]string{{"Bäcker in Köln", "Baecker in Koeln"}, {"Smørrebrød på Ærø", "smoerrebroed paa aeroe"}, {"Århus", "Aarhus"}} {
		for _, stored := range spellings {
			x.store(home("a.test", "shop: "+stored))
			for _, asked := range spellings {
				x.expect(asked, "https://a.test/")
				x.expect(`"`+asked+`"`, "https://a.test/")
				x.expect(`shop -"` + asked + `"`)
			}
		}
	}
	x.expect("shop -århus")
}

func TestGluedWords(t *testing.T) {
	x := newIndex(t)
	for heading, queries := range map[string][]string{
		"Penzion LunaUbytovanie": {"luna", "ubytovanie", `"penzion luna"`}, "Penzion Lunaubytovanie": {"luna penzion", "ubytovanie"},
		"SPABarGrill": {"spa", "bar", "grill"}, "LohiSoft": {"lohisoft", `"LohiSoft"`, "lohi soft"},
	} {
		x.store(whole("a.test", crawler.Record{URL: "https://a.test/", Headings: []extract.Heading{{Level: 1, Text: heading}}}))
		for _, query := range queries {
			if found := x.search(query, 0, 10); found.Total != 1 || found.Partial || found.Corrected != "" {
				t.Errorf("%q in %q: %+v", query, heading, found)
			}
		}
	}
}
