package index

import (
	"cmp"
	"slices"

	"github.com/lohisoft/lohibot/examples/search/internal/rank"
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
}

// A pin puts a page above all that have a lower one, whatever their scores.
type pin int

const (
	unpinned pin = iota
	byName
	byAddress
)

// rank puts some matches in order, after the pages that the query names.
func (s *search) rank(matches, named, addressed []place) []result {
	results := s.score(slices.Concat(matches, named, addressed))
	most := 0
	for i, r := range results {
		most = max(most, r.score.Words)
		if slices.Contains(addressed, r.place) {
			results[i].pin = byAddress
		} else if slices.Contains(named, r.place) {
			results[i].pin = byName
		}
	}
	if s.partial {
		results = slices.DeleteFunc(results, func(r result) bool { return r.pin == unpinned && (r.score.Words < most || !r.score.HasOwn) })
	}
	// Among several words, another form of one in a title is a better sign than
	// the word itself in passing. A single word has nothing else to go by.
	exactFirst := len(s.required()) == 1
	slices.SortFunc(results, func(a, b result) int {
		byExactness := 0
		if exactFirst {
			byExactness = cmp.Compare(b.score.Exact, a.score.Exact)
		}
		return cmp.Or(cmp.Compare(b.pin, a.pin), byExactness, cmp.Compare(b.score.Value, a.score.Value), cmp.Compare(a.place, b.place))
	})
	return takeTurns(results)
}

func (s *search) score(places []place) (results []result) {
	scorer := rank.NewScorer(s.terms, s.size)
	for row := range s.rows(`
		SELECT place, site, prior, entries.weights, sites.weights FROM entries JOIN sites USING (site)
		WHERE page IN (SELECT value FROM json_each(?))`, array(s.txn, each(places, place.page))) {
		var r result
		var c rank.Candidate
		s.check(row.Scan((*int64)(&r.place), &r.site, &c.Prior, (*string)(&c.Weights), (*string)(&c.Inherited)))
		c.IsHome = r.place < firstInner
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
