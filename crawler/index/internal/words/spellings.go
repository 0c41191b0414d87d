package words

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var withoutUmlauts = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "Ä", "ae", "Ö", "oe", "Ü", "ue")

// Respell returns the words of text as they are typed without umlauts: "muenchen"
// for München. They are as many as [Split] returns, and in the same order.
func Respell(text string) []string { return Split(withoutUmlauts.Replace(norm.NFC.String(text))) }

// Others returns the further words that text should be found by: those without
// umlauts, "eshop" for e-shop, and the single characters of unspaced text.
func Others(text string) []string {
	if isASCII(text) && !strings.Contains(text, "-") {
		return nil
	}
	others := Respell(text)
	for field := range strings.FieldsSeq(text) {
		if strings.ContainsAny(field, hyphens) {
			others = append(others, Split(withoutHyphens.Replace(field))...)
		}
	}
	plain := Split(text)
	for _, word := range plain {
		if strings.ContainsFunc(word, isUnspaced) {
			others = append(others, strings.Split(word, "")...)
		}
	}
	others = slices.DeleteFunc(others, func(word string) bool { return slices.Contains(plain, word) })
	slices.Sort(others)
	return slices.Compact(others)
}

const hyphens = "-\u2010\u2011"

var withoutHyphens = strings.NewReplacer("-", "", "\u2010", "", "\u2011", "")

var runTogether = regexp.MustCompile(`\p{Lu}?\p{Ll}+|\p{Lu}+|\d+`)

// Apart returns the words that an address runs together, as in "OpeningHours" and "pycon2026".
func Apart(text string) []string {
	plain := Split(text)
	parts := Split(strings.Join(runTogether.FindAllString(text, -1), " "))
	return slices.DeleteFunc(parts, func(part string) bool { return slices.Contains(plain, part) })
}
