package words

import (
	"slices"
	"strings"
	"testing"
)

// An index holds what these functions return, so it must not change without a migration.
func TestWhatATextGives(t *testing.T) {
	spellings := func(text string) []string { return slices.Concat(Spellings(text)[1:]...) }
	apart := func(text string) []string { return Split(Unglue(text)) }
	for _, c := range []struct {
		of         func(string) []string
		text, want string
	}{
		{Split, "L’Été à Łódź, 3.11™", "l ete a lodz 3 11"},
		{Split, "東京タワー333m 駅", "東京 京タ タワ ワー 333m 駅"},
		{Split, "ｶﾞｽ ガス", "ガス ガス"},
		{Split, "C++20, F#. a+b x/a#top", "cplusplus 20 fsharp a b x a top"},
		{spellings, "plain words", ""},
		{spellings, "Mu\u0308nchen E‑Shop - 東京", "muenchen e shop 東京 eshop 京 東"},
		{spellings, "Århus Sø", "aarhus soe"},
		{apart, "OpeningHours_pycon2026-faq LUNAÚvod URLs", "opening hours pycon 2026 faq luna uvod urls"},
		{Ends, "fahrrader", "fahrrader fahrrad"},
		{Stems, "libraries", "librar librari"},
		{Stems, "listok", "listk"},
		{Stems, "praze", "prah praz"},
		{Stems, "tea", ""},
		{Stems, "mp3s", ""},
	} {
		if got := strings.Join(c.of(c.text), " "); got != c.want {
			t.Errorf("%q gives %q, want %q", c.text, got, c.want)
		}
	}
}

func areForms(a, b string) bool {
	a, b = Split(a)[0], Split(b)[0]
	return slices.ContainsFunc(append(Stems(a), a), func(stem string) bool { return stem == b || slices.Contains(Stems(b), stem) })
}

func TestFormsOfAWord(t *testing.T) {
	for _, line := range []string{
		"class classes", "city cities", "bake baking baked", "box boxes", "configure configuration",
		"Buch Bücher Büchern", "Öffnungszeit Öffnungszeiten", "Kurs Kurse Kursen", "frisch frische frisches", "Auto Autos",
		"vélo vélos", "journal journaux", "gâteau gâteaux", "réparer réparation réparations", "ouvert ouverte ouvertes",
		"káva kávy kávu kávou", "kaviareň kaviarne kaviarni kaviarňach", "lístok lístky lístkov", "horská horské horských", "služba služby služieb",
		"zámek zámku zámcích", "město města městech", "program programy programem", "ubytování ubytováním", "Slovák Slováci",
	} {
		forms := strings.Fields(line)
		for _, a := range forms {
			for _, b := range forms {
				if !areForms(a, b) {
					t.Errorf("%s is no form of %s", a, b)
				}
			}
		}
	}
	for _, pair := range [][2]string{{"tea", "team"}, {"car", "card"}, {"bread", "break"}, {"Haus", "Haut"}, {"káva", "kaviareň"}} {
		if areForms(pair[0], pair[1]) {
			t.Errorf("%q count as forms of one word", pair)
		}
	}
}

func FuzzRespellKeepsTheWords(f *testing.F) {
	f.Add("Grüße, u\u0308ber ǖ 東ü京 ¨a")
	f.Fuzz(func(t *testing.T, text string) {
		if plain, respelled := Split(text), Respell(text); len(plain) != len(respelled) {
			t.Errorf("%q and %q", plain, respelled)
		}
	})
}

func TestSlipsAreAllTheWordsAtDistanceOne(t *testing.T) {
	for _, word := range []string{"kava", "zoo", "сок"} {
		slips := Slips(word)
		for _, slip := range slips {
			if d := Distance(word, slip); d != 1 {
				t.Errorf("%s is %d from %s", slip, d, word)
			}
			if !slices.Contains(Slips(slip), word) {
				t.Errorf("%s does not lead back to %s", slip, word)
			}
		}
		if len(slips) < 50*len([]rune(word)) {
			t.Errorf("%s has only %d slips", word, len(slips))
		}
	}
	for _, word := range []string{"2026", "東京", strings.Repeat("a", Longest+1)} {
		if Slips(word) != nil {
			t.Errorf("%s has slips", word)
		}
	}
}

func TestEachWishIsSpelledAsTheIndexSpells(t *testing.T) {
	for word := range phrasesWith {
		if split := Split(word); len(split) != 1 || split[0] != word {
			t.Errorf("%s would be %q", word, split)
		}
	}
}
