// Package words cuts text into the words that the index holds, and knows their
// other spellings and forms.
//
// Pages and queries both pass through it, so a change to what it makes of a
// text needs a migration that rebuilds the index's entries.
package words

import (
	"iter"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// plainLetters respells the letters that Unicode does not take apart.
var plainLetters = strings.NewReplacer("œ", "oe", "æ", "ae", "ø", "o", "ł", "l", "đ", "d", "ð", "d", "þ", "th", "ħ", "h", "ı", "i")

// Split returns the words of text, without case or accents. They hold only
// letters, digits and marks. Text that is written without spaces gives each
// pair of neighbouring characters as a word, so that any part of it can be found.
func Split(text string) []string {
	text = strings.Map(wordsOnly, spellSigns(text)) // symbols go first, or ™ would become the last letters of its word
	if isASCII(text) {
		return strings.Fields(strings.ToLower(text))
	}
	var all []string
	for word := range strings.FieldsSeq(fold(text)) {
		if strings.ContainsFunc(word, IsUnspaced) {
			all = appendPairs(all, []rune(word))
		} else {
			all = append(all, word)
		}
	}
	return all
}

var (
	letterPlusPlus = regexp.MustCompile(`\b([A-Za-z])\+\+`)
	letterSharp    = regexp.MustCompile(`\b([A-Za-z])#\B`)
)

// spellSigns keeps C, C++ and C# apart, by writing out the signs after a single letter.
func spellSigns(text string) string {
	if !strings.ContainsAny(text, "+#") {
		return text
	}
	return letterSharp.ReplaceAllString(letterPlusPlus.ReplaceAllString(text, "${1}plusplus "), "${1}sharp ")
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

func fold(text string) string {
	text = strings.Map(wordsOnly, norm.NFKD.String(text))
	if isASCII(text) { // it had only accents
		return strings.ToLower(text)
	}
	return norm.NFC.String(plainLetters.Replace(cases.Fold().String(text)))
}

// wordsOnly drops accents and invisible signs, and makes a space of all else that is no part of a word.
func wordsOnly(r rune) rune {
	const softHyphen, wordJoiner = '\u00ad', '\u2060'
	switch {
	case unicode.IsLetter(r), unicode.IsNumber(r), unicode.Is(unicode.Mc, r):
		return r
	case r < utf8.RuneSelf: // the common case, which is in none of the tables below
		return ' '
	case unicode.Is(unicode.Mn, r) && IsUnspaced(r): // a vowel or a voicing mark, not an accent
		return r
	case unicode.In(r, unicode.Mn, unicode.Join_Control), r == softHyphen, r == wordJoiner:
		return -1
	}
	return ' '
}

// IsUnspaced reports whether r is of a script that does not set its words apart.
// Korean counts, because it joins particles to them.
func IsUnspaced(r rune) bool {
	const firstThai, kanaSigns = '\u0e00', "ー\u3099\u309a"
	return r >= firstThai && (strings.ContainsRune(kanaSigns, r) ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// appendPairs appends the pairs of characters in the unspaced runs of word, and its other runs whole.
func appendPairs(all []string, word []rune) []string {
	for len(word) > 0 {
		unspaced, end := IsUnspaced(word[0]), 1
		for end < len(word) && IsUnspaced(word[end]) == unspaced {
			end++
		}
		if unspaced && end > 1 {
			for i := range end - 1 {
				all = append(all, string(word[i:i+2]))
			}
		} else {
			all = append(all, string(word[:end]))
		}
		word = word[end:]
	}
	return all
}

// Runs yields where each run of letters and digits in text starts and ends. [Split]
// makes one word of most runs, and several of one that is written without spaces.
func Runs(text string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := -1
		for i, r := range text + " " {
			isPart := wordsOnly(r) != ' '
			if isPart && start < 0 {
				start = i
			} else if !isPart && start >= 0 {
				if !yield(start, i+signsAt(text, start, i)) {
					return
				}
				start = -1
			}
		}
	}
}

// signsAt returns the length of the signs that belong to a run, as in C++ and C#.
func signsAt(text string, start, end int) int {
	for _, signs := range []string{"++", "#"} {
		if end == start+1 && strings.HasPrefix(text[end:], signs) {
			return len(signs)
		}
	}
	return 0
}
