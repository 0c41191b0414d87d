package index

import (
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// plainLetters respells the letters that Unicode does not take apart.
var plainLetters = strings.NewReplacer("œ", "oe", "æ", "ae", "ø", "o", "ł", "l", "đ", "d", "ð", "d", "þ", "th", "ħ", "h", "ı", "i")

// words cuts text into words without case or accents. Pages and queries both
// pass through it, so a change needs a migration that rebuilds the table terms.
func words(text string) []string {
	// Symbols go first, or ™ would become the last letters of its word.
	text = norm.NFKD.String(strings.Map(wordsOnly, text))
	text = plainLetters.Replace(cases.Fold().String(strings.Map(wordsOnly, text)))
	return strings.Fields(text)
}

func wordsOnly(r rune) rune {
	const softHyphen, wordJoiner = '\u00ad', '\u2060'
	switch {
	case unicode.IsLetter(r), unicode.IsNumber(r), unicode.Is(unicode.Mc, r):
		return r
	case unicode.In(r, unicode.Mn, unicode.Join_Control), r == softHyphen, r == wordJoiner:
		return -1
	}
	return ' '
}
