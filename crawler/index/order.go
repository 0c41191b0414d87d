package index

import (
	"cmp"
	"math"
	"slices"

	"github.com/lohisoft/lohibot/crawler/index/internal/rank"
)

// perSite is how many results of one site are shown before every other site has had its turn.
const perSite = 3

type result struct {
	place  place
	site   string
	pin    pin
	score  rank.Score
	moreOn string

	isContact        bool
	identity, copyOf int64 // see page.identities

	lacksWords bool // it has too few of the query's words for the tier that is being ordered
	isNextBest bool
}

// has reports whether the page or its site has at least that many of the query's words, and the
// page itself has one.
func (r result) has(words int) bool { return r.score.Words >= words && (words == 0 || r.score.HasOwn) }

// A pin puts a page above all that have a lower one, whatever their scores.
type pin int

const (
	unpinned       pin = iota
	byExactness        // the page has the words as they were typed
	byPartOfQuery      // a part of the query is the site's domain or name
	byStartOfQuery     // the query begins with the site's domain or name
	byName             // the query is a name in the site's title
	byHostedDomain     // the query is "ann", and the site is ann.github.io
	byDomain           // the query is the site's domain, without the suffix
	byAddress          // the query is the page's URL
)

// fewResults is the number of results up to which pages that lack a word are shown too.
const fewResults = 2

// rank puts some matches in order, after the pages that the query names. If they are few,
// the pages with one word less follow, and so on.
func (s *search) rank(matches []place) []result {
	wanted := len(s.required())
	scored := s.score(slices.Concat(matches, s.addressed, s.named, s.byDomain, s.leading, s.partlyNamed(nameKey)))
	scored = append(scored, s.score(s.homesBehindContacts(scored))...)
	pinAll(scored, s.named, byName)
	pinAll(scored, s.byDomain, byDomain)
	for i, r := range scored {
		if r.pin == byDomain && isHosted(r.site) { // anyone can take a name under such a host
			scored[i].pin = byHostedDomain
		}
	}
	pinAll(scored, s.addressed, byAddress)
	shown, rest := s.tier(scored, wanted)
	isEnough := len(withoutCopies(slices.Clone(shown))) > fewResults
	shown = s.withLeadingFirst(shown, rest)
	results := takeTurns(withoutCopies(slices.Clone(shown)))
	if isEnough || wanted < 2 || len(s.addressed) > 0 {
		return results
	}

	sites := slices.Concat(s.partlyNamed(domainKey), s.namedByKnownWords())
	rest = s.score(slices.Concat(s.withSomeWords(), sites, each(scored, func(r result) place { return r.place })))
	rest = slices.DeleteFunc(rest, func(r result) bool {
		return slices.ContainsFunc(shown, func(whole result) bool { return whole.place == r.place })
	})
	for i := range rest {
		rest[i].isNextBest = true
	}
	pinAll(rest, sites, byPartOfQuery)
	pinAll(rest, s.leading, byStartOfQuery)
	for i, r := range rest {
		if r.pin == byStartOfQuery && !s.asksForPage() { // the name counts for more than any number of other words
			rest[i].score.Words = max(r.score.Words, wanted-1)
		}
	}
	for ; wanted > 0 && !isEnough; wanted-- {
		var next []result
		next, rest = s.tier(rest, wanted)
		results = withoutCopies(append(results, takeTurns(next)...))
		isEnough = len(results) > fewResults
	}
	return results
}

func byRank(a, b result) int {
	return cmp.Or(cmp.Compare(b.pin, a.pin), cmp.Compare(b.score.Value, a.score.Value), cmp.Compare(a.place, b.place))
}

func pinAll(results []result, places []place, p pin) {
	for i, r := range results {
		if slices.Contains(places, r.place) {
			results[i].pin = p
		}
	}
}

// tier returns in order the results that have the wanted number of words, and then the others.
func (s *search) tier(results []result, wanted int) (shown, rest []result) {
	for i, r := range results {
		results[i].lacksWords = r.pin < byName && !r.has(wanted)
	}
	s.pinExact(results)
	slices.SortFunc(results, byRank)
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

// pinExact puts the pages that have the words as typed above those with other forms.
//
// In a query of several words, another form in a title tells more than the exact word in a
// description. So an exact match that scores below every prominent exact match is not pinned.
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

// A stored is what the index has of a page, before it is scored.
type stored struct {
	result
	candidate rank.Candidate
}

// score returns a result for each of some places, once, in the order of the places' numbers.
func (s *search) score(places []place) []result {
	places = slices.Compact(slices.Sorted(slices.Values(places)))
	unread := slices.DeleteFunc(slices.Clone(places), func(p place) bool { return s.read[p].site != "" })
	if len(unread) > 0 {
		s.readEntries(unread)
	}
	scorer := rank.NewScorer(s.terms, s.size)
	results := make([]result, 0, len(places))
	for _, p := range places {
		if e, has := s.read[p]; has {
			e.score = scorer.Score(e.candidate)
			results = append(results, e.result)
		}
	}
	return results
}

func (s *search) readEntries(places []place) {
	for row := range s.rows(`
		SELECT place, site, prior, is_contact, identity, copy_of, entries.weights, sites.weights FROM entries JOIN sites USING (site)
		WHERE page IN (SELECT value FROM json_each(?))`, array(s.txn, each(places, place.page))) {
		var r result
		var c rank.Candidate
		s.check(row.Scan((*int64)(&r.place), &r.site, &c.Prior, &r.isContact, &r.identity, &r.copyOf, (*string)(&c.Weights), (*string)(&c.Inherited)))
		c.IsHome = r.place.isHome()
		s.read[r.place] = stored{r, c}
	}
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
