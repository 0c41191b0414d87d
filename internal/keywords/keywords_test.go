package keywords

import (
	"slices"
	"strings"
	"testing"
)

func FuzzAgreesWithContains(f *testing.F) {
	f.Add("domain doména 404", "a parked doména")
	f.Add("domain dominio", "domai domini")
	f.Add("404", "404")
	f.Add("404", "40")
	f.Add("aab aaa", "aaxaab")
	f.Add("维护", "网站维护中")
	f.Fuzz(func(t *testing.T, list, text string) {
		words := slices.DeleteFunc(strings.Fields(list), func(word string) bool { return len(word) < startLen })
		want := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
		if got := New(words...).In(text); got != want {
			t.Errorf("%q in %q: got %v, want %v", words, text, got, want)
		}
	})
}
