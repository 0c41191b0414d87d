package index

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
	"github.com/lohisoft/lohibot/crawler/index/internal/rank"
	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

const (
	mostNearNames = 2 // that are shown beside the results

	// oddsOfDomain is how many times likelier a mistyped name is to mean a site's domain than a part of its title.
	oddsOfDomain = 100
)

// A nearName is a site whose name or domain is one typing error away from the whole query.
type nearName struct {
	home        place
	corrections map[string]string
	odds        float64
}

// nearNames returns such sites, the likeliest first.
func (s *search) nearNames() (near []nearName) {
	typed := each(s.query.Terms, func(t query.Term) string { return t.Word })
	letters := utf8.RuneCountInString(strings.Join(typed, ""))
	if len(s.query.Names) == 0 || len(s.query.Phrases) > 0 || letters < shortestMistyped || letters > words.Longest {
		return nil
	}
	pieces := namePieces(typed, s.query.Address)
	asTyped := nameKey(strings.Join(pieces, ""))
	type slip struct{ typed, meant string }
	slips := map[string]slip{}
	var names []string
	spelledRight := 0
	if len(s.matches) > 0 && s.query.Address == "" {
		spelledRight = s.leadingWords // these words name a site and have matches, so they are not mistyped
	}
	for i, word := range pieces {
		if i < spelledRight || len(word) < 2 || !slices.Contains(typed, word) {
			continue
		}
		before, after := nameKey(strings.Join(pieces[:i], "")), strings.Join(pieces[i+1:], "")
		for _, meant := range words.Slips(word) {
			name := before + meant + after
			slips[name], names = slip{word, meant}, append(names, name)
		}
	}
	guesses := byOdds(asTyped, slices.DeleteFunc(s.lookUpSlips(asTyped, names), func(g guess) bool { return g.pages > mostNamesakes }))
	for _, g := range guesses[:min(len(guesses), mostGuesses)] {
		for _, r := range withoutCopies(s.score(s.places(mostNamesakes, phrase(g.text)))) {
			odds := words.OddsOfSlip(asTyped, g.text) * r.score.Value
			if nameKey(r.site) == g.text || nameKey(rank.DomainName(r.site)) == g.text {
				odds *= oddsOfDomain
			}
			near = append(near, nearName{r.place, map[string]string{slips[g.text].typed: slips[g.text].meant}, odds})
		}
	}
	slices.SortStableFunc(near, func(a, b nearName) int { return cmp.Compare(b.odds, a.odds) })
	return near
}

// namePieces returns the typed words, or if they are a domain, its words with the dots and hyphens between them.
func namePieces(typed []string, address string) (pieces []string) {
	if !slices.Equal(words.Split(address), typed) {
		return typed
	}
	done := 0
	for start, end := range words.Runs(address) {
		pieces, done = append(pieces, address[done:start], address[start:end]), end
	}
	return pieces
}

// withNearNames puts the sites whose name may have been meant right after the best page that has every word.
func withNearNames(results []result, near []nearName) []result {
	at := 0
	if len(results) > 0 && !results[0].isNextBest {
		at = 1
	}
	for _, n := range near[:min(len(near), mostNearNames)] {
		i := slices.IndexFunc(results, func(r result) bool { return r.place == n.home })
		if 0 <= i && i < at {
			continue
		} else if i >= 0 {
			results = slices.Delete(results, i, i+1)
		}
		results = slices.Insert(results, at, result{place: n.home})
		at++
	}
	return results
}
