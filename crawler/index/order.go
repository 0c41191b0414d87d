package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/lohisoft/lohibot/crawler/index/internal/rank"
)

// perSite is how many results of one site are shown before every other site has had its turn.
const perSite = 3

// A result is a page in the order of a search.
type result struct {
	place  place
	site   string
	pin    pin
	score  rank.Score
	moreOn string

	lacksWords bool // so it is not shown
}

// A pin puts a page above all that have a lower one, whatever their scores.
type pin int

const (
	unpinned pin = iota
	byExactness
	byName
	byAddress
)

// rank puts some matches in order, after the pages that the query names.
func (s *search) rank(matches, addressed []place) []result {
	named := s.named()
	results := s.score(slices.Concat(matches, addressed, named, s.partlyNamed()))
	wanted := len(s.required())
	if s.partial {
		wanted = 0
		for _, r := range results {
			wanted = max(wanted, r.score.Words)
		}
	}
	for i, r := range results {
		switch {
		case slices.Contains(addressed, r.place):
			results[i].pin = byAddress
		case slices.Contains(named, r.place):
			results[i].pin = byName
		default:
			results[i].lacksWords = r.score.Words < wanted || wanted > 0 && !r.score.HasOwn
		}
	}
	s.pinExact(results)
	slices.SortFunc(results, func(a, b result) int {
		return cmp.Or(cmp.Compare(b.pin, a.pin), cmp.Compare(b.score.Value, a.score.Value), cmp.Compare(a.place, b.place))
	})
	s.placeHomes(results)
	return takeTurns(slices.DeleteFunc(results, func(r result) bool { return r.lacksWords }))
}

// pinExact puts the pages that have the words as they were typed above those with other forms.
//
// Among several words, another form in a title is a better sign than the word itself in
// passing. So an exact match that scores less than every prominent one is left to its score.
func (s *search) pinExact(results []result) {
	words, least := len(s.required()), math.Inf(1)
	for _, r := range results {
		if r.score.Exact == words && (r.score.IsProminent || words == 1) {
			least = min(least, r.score.Value)
		}
	}
	for i, r := range results {
		if r.score.Exact == words && r.score.Value >= least {
			results[i].pin = max(r.pin, byExactness)
		}
	}
}

func (s *search) score(places []place) (results []result) {
	scorer := rank.NewScorer(s.terms, s.size)
	for row := range s.rows(`
		SELECT place, site, prior, entries.weights, sites.weights FROM entries JOIN sites USING (site)
		WHERE page IN (SELECT value FROM json_each(?))`, array(s.txn, each(places, place.page))) {
		var r result
		var c rank.Candidate
		s.check(row.Scan((*int64)(&r.place), &r.site, &c.Prior, (*string)(&c.Weights), (*string)(&c.Inherited)))
		c.IsHome = r.place.isHome()
		r.score = scorer.Score(c)
		results = append(results, r)
	}
	return results
}

// takeTurns lets each site show perSite results before any shows more.
func takeTurns(results []result) []result {
	total := map[string]int{}
	for _, r := range results {
		total[r.site]++
	}
	if len(total) == 1 {
		return results
	}
	var turns [][]result
	shown := map[string]int{}
	for _, r := range results {
		turn := shown[r.site] / perSite
		shown[r.site]++
		if shown[r.site] == perSite && total[r.site] > perSite {
			r.moreOn = r.site
		}
		if turn == len(turns) {
			turns = append(turns, nil)
		}
		turns[turn] = append(turns[turn], r)
	}
	return slices.Concat(turns...)
}
