package words

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var withoutUmlauts = strings.NewReplacer(
	"ä", "ae", "ö", "oe", "ü", "ue", "ø", "oe", "å", "aa",
	"Ä", "ae", "Ö", "oe", "Ü", "ue", "Ø", "oe", "Å", "aa")

// Respell returns the words of text as they are typed without umlauts: "muenchen" for München
// and "aarhus" for Århus. They are as many as [Split] returns, and in the same order.
func Respell(text string) []string { return Split(respell(text)) }

func respell(text string) string {
	if isASCII(text) {
		return text
	}
	return withoutUmlauts.Replace(norm.NFC.String(text))
}

// Spellings returns the words of text, and then the other runs of words that it
// should be found by: all of it without umlauts, "eshop" for e-shop, and the
// single characters of unspaced text.
func Spellings(text string) [][]string {
	plain := Split(text)
	all := [][]string{plain}
	if respelled := respell(text); respelled != text {
		all = append(all, Split(respelled))
	}
	var singles []string
	for field := range strings.FieldsSeq(text) {
		if strings.ContainsFunc(field, isHyphen) {
			singles = append(singles, Split(withoutHyphens.Replace(field))...)
		}
	}
	for _, word := range plain {
		if strings.ContainsFunc(word, IsUnspaced) {
			singles = append(singles, strings.Split(word, "")...)
		}
	}
	singles = slices.DeleteFunc(singles, func(word string) bool { return slices.Contains(plain, word) })
	slices.Sort(singles)
	return slices.AppendSeq(all, slices.Chunk(slices.Compact(singles), 1))
}

func isHyphen(r rune) bool { return r == '-' || r == '\u2010' || r == '\u2011' }

var withoutHyphens = strings.NewReplacer("-", "", "\u2010", "", "\u2011", "")

// capitalized needs two small letters, or it would cut "URLs".
var capitalized = regexp.MustCompile(`^\p{Lu}\p{Ll}{2}`)

// Unglue puts spaces between the words that markup or an address has run together,
// as far as capitals and digits show them: "LunaUbytovanie", "LUNAUbytovanie", "pycon2026".
func Unglue(text string) string {
	var apart strings.Builder
	var last rune
	done := 0
	for i, r := range text {
		startsWord := unicode.IsUpper(r) && (unicode.IsLower(last) || unicode.IsUpper(last) && capitalized.MatchString(text[i:]))
		if startsWord || unicode.IsDigit(r) && unicode.IsLetter(last) || unicode.IsLetter(r) && unicode.IsDigit(last) {
			apart.WriteString(text[done:i] + " ")
			done = i
		}
		last = r
	}
	if done == 0 {
		return text
	}
	return apart.String() + text[done:]
}
