package words

import (
	"slices"
	"strings"
)

// wishes are the few things that people ask of any site. Each has a line for
// English, German, French, and Slovak with Czech. "a+b" means the wish only if a query has both
// words. Either alone may mean something else, so neither finds a page unless it has a star.
var wishes = map[string]string{
	"prices": `
		price prices pricing pricelist fees rates cost costs
		preis preise preisliste kosten gebuhren gebuehren tarife
		prix tarif tarifs
		cena ceny cennik cenniky cenik ceniky poplatky`,
	"opening hours": `
		hours opening+hours opening+times openinghours
		offnungszeiten oeffnungszeiten offnungszeit sprechzeiten sprechstunden geoffnet
		horaires horaire horaires+ouverture heures+ouverture
		otvaracie otvaracie+hodiny otvaracia*+doba oteviraci oteviraci+doba oteviraci+hodiny ordinacne*+hodiny ordinacni*+hodiny`,
	"contact": `
		contact contacts phone telephone
		kontakt kontakte telefon telefonnummer impressum
		contacter contactez coordonnees
		kontakty kontaktujte`,
	"directions": `
		directions address location
		anfahrt anreise wegbeschreibung lageplan standort adresse
		acces itineraire
		adresa poloha kde+nas+najdete*`,
	"menu": `
		menu menus
		speisekarte speisen speiseplan mittagstisch
		carte
		jedalny*+listok jidelni*+listek jidelnicek`,
	"jobs": `
		job jobs career careers vacancies hiring
		stellen stellenangebote stellenanzeigen karriere
		emploi emplois recrutement carriere carrieres
		kariera praca prace zamestnanie zamestnani brigada volne+pozicie* volne+pozice* volna+mista volne+miesta`,
}

// Synonyms returns the words that answer the same wish as a word among the others of a query: "cennik" for "ceny".
func Synonyms(word string, among []string) []string {
	for _, phrase := range phrasesWith[word] {
		if !slices.ContainsFunc(phrase.asked, func(part string) bool { return !slices.Contains(among, part) }) {
			return answers[phrase.wish]
		}
	}
	return nil
}

// InLanguageOf returns those of a word's [Synonyms] that are in its own language.
func InLanguageOf(word string, synonyms []string) []string {
	return slices.DeleteFunc(slices.Clone(synonyms), func(synonym string) bool {
		return !slices.ContainsFunc(phrasesWith[synonym], func(p phrase) bool {
			return slices.ContainsFunc(phrasesWith[word], func(own phrase) bool { return own.language == p.language })
		})
	})
}

// MeansContact reports whether a word announces a site's contacts, or the way there.
func MeansContact(word string) bool {
	return slices.ContainsFunc(phrasesWith[word], func(p phrase) bool {
		return len(p.asked) == 1 && (p.wish == "contact" || p.wish == "directions")
	})
}

// A phrase is one way to ask for a wish.
type phrase struct {
	wish     string
	language int // the number of its line
	asked    []string
}

var phrasesWith, answers = readWishes()

func readWishes() (phrasesWith map[string][]phrase, answers map[string][]string) {
	phrasesWith, answers = map[string][]phrase{}, map[string][]string{}
	for wish, lines := range wishes {
		for language, line := range strings.Split(lines, "\n") {
			for entry := range strings.FieldsSeq(line) {
				asked := strings.Split(strings.ReplaceAll(entry, "*", ""), "+")
				for _, word := range asked {
					phrasesWith[word] = append(phrasesWith[word], phrase{wish, language, asked})
					if len(asked) == 1 || strings.Contains(entry, word+"*") {
						answers[wish] = append(answers[wish], word)
					}
				}
			}
		}
	}
	return phrasesWith, answers
}
