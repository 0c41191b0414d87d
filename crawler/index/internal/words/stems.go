package words

import (
	"regexp"
	"slices"
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
)

// Longest is the most letters that a word with forms has. Anything longer is a code.
const Longest = 40

const shortestStem = 3

// Stems returns the stems of a word from [Split] in English, German, French,
// Slovak and Czech, as far as they differ from it. Neither a page nor a query
// says which language it is in, so two words count as forms of each other if
// one is a stem of the other, or if they share a stem.
func Stems(word string) []string {
	if !hasForms(word) {
		return nil
	}
	stems := append(slavicStems(word), snowball(english.Stem, word), snowball(german.Stem, word), snowball(french.Stem, word))
	stems = slices.DeleteFunc(stems, func(stem string) bool { return stem == word || len(stem) < shortestStem })
	slices.Sort(stems)
	return slices.Compact(stems)
}

func hasForms(word string) bool {
	return len(word) <= Longest && !strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' })
}

// The least lengths of a compound word and its parts, as in Zahn-arzt or Hof-laden.
const (
	ShortestPart     = 4 // that is looked for in a compound
	ShortestRest     = 3 // of the compound, beside that part
	ShortestCompound = ShortestPart + ShortestRest
)

// Ends returns the forms in which a word and a compound that ends with it are
// compared: itself and its German stem. So fahrrad meets Kinderfahrräder.
func Ends(word string) []string {
	if !hasForms(word) || len(word) < ShortestPart {
		return nil
	}
	if stem := snowball(german.Stem, word); stem != word && len(stem) >= ShortestPart {
		return []string{word, stem}
	}
	return []string{word}
}

func snowball(stem func(*snowballstem.Env) bool, word string) string {
	env := snowballstem.NewEnv(word)
	stem(env)
	return env.Current()
}

// SlavicEndings are those of Slovak and Czech nouns and adjectives, without accents, the longest first.
var SlavicEndings = strings.Fields(`
	iach iami ieho iemu ovia
	ach ami ech eho emi emu iam ich imi och ove ovi ych ymi
	am ej em ia ie ii im iu mi om ou ov um ym
	a e i o u y`)

// fleetingVowel finds the vowel that lístok loses in lístky, and zámek in zámku.
var fleetingVowel = regexp.MustCompile(`^(.{2,}[^aeiouy])(?:ie|e|o)([bcklnr])$`)

// slavicStems stands in for Snowball, whose Go stemmers cover neither language.
func slavicStems(word string) []string {
	stems := []string{fleetingVowel.ReplaceAllString(word, "$1$2")}
	for _, ending := range SlavicEndings {
		if stem, found := strings.CutSuffix(word, ending); found && len(stem) >= shortestStem {
			return append(stems, stem, hardened(stem, ending))
		}
	}
	return stems
}

// hardened undoes what an ending does to the consonant before it: Praze is from Praha, Slováci from Slovák.
func hardened(stem, ending string) string {
	if ending != "e" && ending != "i" && ending != "ich" {
		return stem
	}
	if rest, found := strings.CutSuffix(stem, "z"); found {
		return rest + "h"
	}
	if rest, found := strings.CutSuffix(stem, "c"); found {
		return rest + "k"
	}
	return stem
}
