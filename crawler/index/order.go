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

	isContact        bool
	identity, copyOf int64

	lacksWords bool // so it belongs to a later tier
	isNextBest bool
}

// A pin puts a page above all that have a lower one, whatever their scores.
type pin int

const (
	unpinned pin = iota
	byExactness
	byPartOfQuery  // which is its domain or its name
	byStartOfQuery // where people put the name
	byName
	byHostedDomain
	byDomain
	byAddress
)

// fewResults is the number of results up to which the next best follow.
const fewResults = 2

// rank puts some matches in order, after the pages that the query names. If they are few,
// the pages with one word less follow, and so on.
func (s *search) rank(matches []place) []result {
	wanted := len(s.required())
	scored := s.score(slices.Concat(matches, s.addressed, s.named, s.byDomain, s.partlyNamed(nameKey)))
	pinAll(scored, s.named, byName)
	pinAll(scored, s.byDomain, byDomain)
	for i, r := range scored {
		if r.pin == byDomain && isHosted(r.site) { // anyone can have that name there
			scored[i].pin = byHostedDomain
		}
	}
	pinAll(scored, s.addressed, byAddress)
	shown, _ := s.tier(scored, wanted)
	results := takeTurns(withoutCopies(slices.Clone(shown)))
	if len(results) > fewResults || wanted < 2 || len(s.addressed) > 0 {
		return results
	}

	leading := s.leadingNamed()
	sites := slices.Concat(s.partlyNamed(domainKey), s.namedByKnownWords(), leading)
	rest := s.score(slices.Concat(s.withSomeWords(), sites, each(scored, func(r result) place { return r.place })))
	rest = slices.DeleteFunc(rest, func(r result) bool {
		return slices.ContainsFunc(shown, func(whole result) bool { return whole.place == r.place })
	})
	for i := range rest {
		rest[i].isNextBest = true
	}
	pinAll(rest, sites, byPartOfQuery)
	pinAll(rest, leading, byStartOfQuery)
	for ; wanted > 0 && len(results) <= fewResults; wanted-- {
		var next []result
		next, rest = s.tier(rest, wanted)
		results = withoutCopies(append(results, takeTurns(next)...))
	}
	return results
}

func pinAll(results []result, places []place, p pin) {
	for i, r := range results {
		if slices.Contains(places, r.place) {
			results[i].pin = p
		}
	}
}

// tier orders the results that have so many of the words, and returns them and the others.
func (s *search) tier(results []result, wanted int) (shown, rest []result) {
	for i, r := range results {
		results[i].lacksWords = r.pin < byName && (r.score.Words < wanted || wanted > 0 && !r.score.HasOwn)
	}
	s.pinExact(results)
	slices.SortFunc(results, func(a, b result) int {
		return cmp.Or(cmp.Compare(b.pin, a.pin), cmp.Compare(b.score.Value, a.score.Value), cmp.Compare(a.place, b.place))
	})
	s.placeHomes(results)
	for _, r := range results {
		if r.lacksWords {
			rest = append(rest, r)
		} else {
			shown = append(shown, r)
		}
	}
	return shown, rest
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
		SELECT place, site, prior, is_contact, identity, copy_of, entries.weights, sites.weights FROM entries JOIN sites USING (site)
		WHERE page IN (SELECT value FROM json_each(?))`, array(s.txn, each(places, place.page))) {
		var r result
		var c rank.Candidate
		s.check(row.Scan((*int64)(&r.place), &r.site, &c.Prior, &r.isContact, &r.identity, &r.copyOf, (*string)(&c.Weights), (*string)(&c.Inherited)))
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
