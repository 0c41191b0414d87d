package words

import (
	"slices"
	"unicode"
)

// Slips returns all that a word may have been meant to be, if one letter of it was
// dropped, added, swapped with the next or wrong. That is some hundreds of words, so
// an index can look them all up, and needs to store nothing for the purpose.
func Slips(word string) []string {
	letters := []rune(word)
	if len(letters) > Longest || slices.ContainsFunc(letters, IsUnspaced) || !slices.ContainsFunc(letters, unicode.IsLetter) {
		return nil
	}
	alphabet := alphabetOf(letters)
	slips := make([]string, 0, (2*len(letters)+1)*(len(alphabet)+1))
	for i := range len(letters) + 1 {
		before, rest, after := string(letters[:i]), string(letters[i:]), string(letters[min(i+1, len(letters)):])
		if rest != "" {
			slips = append(slips, before+after)
		}
		if after != "" && letters[i] != letters[i+1] {
			slips = append(slips, before+string([]rune{letters[i+1], letters[i]})+string(letters[i+2:]))
		}
		for _, r := range alphabet {
			if rest == "" || r != letters[i] { // inserting the same letter one place later gives the same word
				slips = append(slips, before+string(r)+rest)
			}
			if rest != "" && r != letters[i] && !unicode.IsDigit(letters[i]) {
				slips = append(slips, before+string(r)+after)
			}
		}
	}
	return slips
}

func alphabetOf(letters []rune) string {
	switch {
	case slices.ContainsFunc(letters, func(r rune) bool { return unicode.Is(unicode.Cyrillic, r) }):
		return "абвгдежзиклмнопрстуфхцчшщъыьэюяієјљњћђџ"
	case slices.ContainsFunc(letters, func(r rune) bool { return unicode.Is(unicode.Greek, r) }):
		return "αβγδεζηθικλμνξοπρστυφχψω"
	}
	return "abcdefghijklmnopqrstuvwxyz"
}

// Distance returns how many slips turn one word into another.
func Distance(from, to string) int {
	a, b := []rune(from), []rune(to)
	twoUp, up, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		twoUp, up, row = up, row, twoUp
		row[0] = i + 1
		for j := range b {
			row[j+1] = min(up[j+1], row[j], up[j]) + 1
			if a[i] == b[j] {
				row[j+1] = up[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], twoUp[j-1]+1)
			}
		}
	}
	return row[len(b)]
}

// OddsOfSlip compares how likely it is that someone who meant one word typed the other.
// There are few ways to swap, drop or double a letter, and many to hit a wrong one.
func OddsOfSlip(typed, meant string) float64 {
	a, b := []rune(typed), []rune(meant)
	isDoubled := slices.Equal(slices.Compact(slices.Clone(a)), slices.Compact(slices.Clone(b)))
	slices.Sort(a)
	slices.Sort(b)
	if isDoubled || len(a) < len(b) || slices.Equal(a, b) {
		return 10
	}
	return 1
}
