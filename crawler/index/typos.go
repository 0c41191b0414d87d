package index

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

const (
	shortestMistyped = 4 // letters; a shorter word is one slip from too many others
	longWord         = 8 // letters, from which a word is seldom like another by chance, and may have two slips
	mostCorrected    = 4 // words of a query
	mostGuesses      = 8 // for each word

	// A word on up to rarePages pages may be those pages' own typo, if a similar word is timesCommoner as frequent.
	rarePages, timesCommoner = 3, 20
)

// A guess is a word or name of the index that may have been meant.
type guess struct {
	text     string
	pages    int
	odds     float64
	compound string // the longer word that ends in text, if text is no word by itself
}

func (g guess) match() match {
	return allOf(each(strings.Fields(cmp.Or(g.compound, g.text)), func(word string) match { return phrase(word) }))
}

// A suspect is a word of the query that may be mistyped.
type suspect struct {
	term    int
	isKnown bool // some pages have it as it is
	guesses []guess
}

// corrections returns what some of the query's words were probably meant to be. Each correction is
// on a page that the index holds now.
func (s *search) corrections(near []nearName) map[string]string {
	if len(near) > 0 && len(s.terms) > 1 { // the other words confirm the name
		return near[0].corrections
	}
	known := map[int]match{} // by term
	var suspects []suspect
	for i, t := range s.terms {
		typed, isKnown := s.query.Terms[i], t.Pages >= mostCounted || s.exists(forms(t)) // the counts may lag behind
		if isKnown && !t.Optional {
			known[i] = forms(t)
		}
		if mayBeMistyped(typed) && len(suspects) < mostCorrected && (!isKnown || t.Pages <= rarePages && !s.isDomain(typed.Word)) {
			suspects = append(suspects, suspect{i, isKnown, s.guesses(typed.Word, isKnown, t.Pages)})
		}
	}
	// The strongest kind of evidence is tried first. A corrected word may confirm another, so each one starts this over.
	corrections := map[string]string{}
	for by := withAllOthers; by <= byItself; by++ {
		for i, word := range suspects {
			if meant, isConfirmed := s.confirm(word, by, known); isConfirmed {
				corrections[s.query.Terms[word.term].Word], known[word.term] = meant.text, meant.match()
				suspects, by = slices.Delete(suspects, i, i+1), withAllOthers-1
				break
			}
		}
	}
	if len(corrections) == 0 && len(near) > 0 {
		return near[0].corrections
	}
	return corrections
}

func mayBeMistyped(t query.Term) bool {
	return !t.Exact && !t.Optional && utf8.RuneCountInString(t.Word) >= shortestMistyped
}

// Evidence is what speaks for a guess.
type evidence int

const (
	withAllOthers evidence = iota // a page has it and the other known words
	withAnother                   // or one of them
	asDomain                      // it is a site's name
	byItself                      // a page has it
)

// confirm returns the likeliest guess that has such evidence.
func (s *search) confirm(word suspect, by evidence, known map[int]match) (_ guess, isConfirmed bool) {
	var others []match
	for term, m := range known {
		if term != word.term {
			others = append(others, m)
		}
	}
	letters := utf8.RuneCountInString(s.query.Terms[word.term].Word)
	for _, g := range word.guesses {
		var wanted []match
		switch {
		case by == withAllOthers && len(others) > 0:
			wanted = slices.Concat(others, s.onNamedSite(letters), []match{g.match()})
		case word.isKnown: // a word that some page has is corrected only on the strongest evidence
		case by == withAnother && len(others) > 1:
			wanted = []match{anyOf(others), g.match()}
		case by == asDomain && len(s.terms) > 1 && letters > shortestMistyped:
			wanted = []match{phrase(domainKey(g.text))}
		case by == byItself && (len(others) == 0 || letters >= longWord):
			wanted = []match{g.match()}
		}
		if wanted != nil && s.exists(wanted...) {
			return g, true
		}
	}
	return guess{}, false
}

// onNamedSite confines the guesses for a short word to the site that the other words name, if there
// is one. So "xbox live" is not corrected to "xbox life" just because another site has that.
func (s *search) onNamedSite(letters int) []match {
	if letters > shortestMistyped+1 {
		return nil
	}
	named := s.score(s.namedByKnownWords())
	if len(named) == 0 {
		return nil
	}
	return []match{anyOf(each(named, func(r result) match { return phrase(siteKey(r.site)) }))}
}

// guesses returns the words that are one slip (typing error) from typed, the likeliest first. If
// there are none, it tries typed as two words, as the end of a compound, and with two slips.
func (s *search) guesses(typed string, isKnown bool, pages int) []guess {
	guesses := byOdds(typed, s.lookUpSlips(typed, words.Slips(typed)))
	if isKnown {
		guesses = slices.DeleteFunc(guesses, func(g guess) bool { return g.pages < timesCommoner*max(pages, 1) })
	} else if len(guesses) == 0 {
		guesses = slices.Concat(s.halves(typed), s.compoundEnds(typed), s.twoSlipsFrom(typed))
	}
	return guesses[:min(len(guesses), mostGuesses)]
}

func byOdds(typed string, guesses []guess) []guess {
	for i, g := range guesses {
		guesses[i].odds = float64(max(g.pages, 1)) * words.OddsOfSlip(typed, g.text)
	}
	slices.SortFunc(guesses, func(a, b guess) int { return cmp.Or(cmp.Compare(b.odds, a.odds), cmp.Compare(a.text, b.text)) })
	return guesses
}

// halves returns "fahrrad flohmarkt" for fahrradflohmarkt.
func (s *search) halves(typed string) (pairs []guess) {
	letters := []rune(typed)
	var halves []string
	for cut := words.ShortestRest; cut <= len(letters)-words.ShortestRest && len(letters) <= words.Longest; cut++ {
		halves = append(halves, string(letters[:cut]), string(letters[cut:]))
	}
	known := each(s.lookUpAll(halves), func(g guess) string { return g.text })
	for pair := range slices.Chunk(halves, 2) {
		if slices.Contains(known, pair[0]) && slices.Contains(known, pair[1]) {
			pairs = append(pairs, guess{text: pair[0] + " " + pair[1]})
		}
	}
	return pairs
}

// compoundEnds returns "fahrrad" for fahrad, if the index has only Kinderfahrrad. The first letters
// must be as typed, or a meaningless tail of some word could match.
func (s *search) compoundEnds(typed string) (ends []guess) {
	const shortest, sameStart = 6, 2
	if len(typed) < shortest || len(typed) >= words.Longest || words.Ends(typed) == nil {
		return nil
	}
	slips := slices.DeleteFunc(words.Slips(typed), func(slip string) bool { return slip[:sameStart] != typed[:sameStart] })
	keys := each(slips, func(slip string) string { return endKeys(slip)[0] })
	for row := range s.rows(`
		SELECT key, min(word) FROM json_each(?) CROSS JOIN stems ON stem > value AND stem < value || '~'
		WHERE length(stem) >= length(value) + ? GROUP BY key`, array(s.txn, keys), words.ShortestRest) {
		var slip int
		var compound string
		if s.check(row.Scan(&slip, &compound)) {
			ends = append(ends, guess{text: slips[slip], compound: compound})
		}
	}
	return byOdds(typed, ends)
}

// twoSlipsFrom looks only among the words that begin alike, because there are too many others.
func (s *search) twoSlipsFrom(typed string) []guess {
	const sameStart = 3
	letters := []rune(typed)
	if len(letters) < longWord || len(letters) > words.Longest {
		return nil
	}
	alike := s.readGuesses(`
		SELECT * FROM (SELECT word, pages FROM vocabulary WHERE word > ?1 AND word < ?1 || char(0x10ffff) LIMIT ?2 + 0)
		WHERE length(word) BETWEEN ?3 - 2 AND ?3 + 2`, string(letters[:sameStart]), mostWordsRead, len(letters))
	return byOdds(typed, slices.DeleteFunc(alike, func(g guess) bool { return words.Distance(typed, g.text) > 2 }))
}

// lookUpSlips returns the slips of typed that are in the vocabulary. To save lookups it first finds
// where typed goes wrong: if no word begins with "restuar", it skips every slip that does.
func (t *txn) lookUpSlips(typed string, slips []string) []guess {
	shared := 0
	for _, neighbour := range column[string](t, `
		SELECT ifnull((SELECT max(word) FROM vocabulary WHERE word < ?1), '')
		UNION ALL SELECT ifnull((SELECT min(word) FROM vocabulary WHERE word >= ?1), '')`, typed) {
		for shared < len(typed) && strings.HasPrefix(neighbour, typed[:shared+1]) {
			shared++
		}
	}
	if shared < len(typed) {
		slips = slices.DeleteFunc(slips, func(slip string) bool { return strings.HasPrefix(slip, typed[:shared+1]) })
	}
	return t.lookUpAll(slips)
}

func (t *txn) lookUpAll(some []string) []guess {
	if len(some) == 0 {
		return nil
	}
	return t.readGuesses(listedWords, array(t, some))
}

func (t *txn) readGuesses(query string, args ...any) (guesses []guess) {
	for row := range t.rows(query, args...) {
		var g guess
		t.check(row.Scan(&g.text, &g.pages))
		guesses = append(guesses, g)
	}
	return guesses
}
