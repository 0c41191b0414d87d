package index

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
	"github.com/lohisoft/lohibot/crawler/index/internal/rank"
)

const (
	// mostRanked is how many matches a search scores. That is what keeps a
	// common word as cheap in a large index as in a small one.
	mostRanked = 300

	// enoughResults is the number of matches below which the last word is taken for unfinished.
	enoughResults = 10

	// mostTallied is how many pages are read, for all the words together, when no page has every one.
	mostTallied = 30_000
)

// A search finds the results of one query.
type search struct {
	*txn
	query   query.Query
	terms   []rank.Term // one for each of the query's
	size    int         // of the index, in pages
	limit   int         // of matches to look for
	partial bool
}

func newSearch(t *txn, q query.Query, limit int) *search {
	return &search{txn: t, query: q, limit: limit, terms: each(q.Terms, t.lookUp), size: t.size()}
}

// run returns all the results in order: the ranked ones, and then the other matches by their places.
func (s *search) run() []result {
	addressed, matches := s.addressed(), s.withEveryWord()
	var shortlist []place
	switch {
	case len(matches) > mostRanked:
		shortlist = s.likeliest(matches)
	case len(matches) > 0 || len(addressed) > 0:
		shortlist = matches
	default:
		s.partial = true
		s.loosenTerms()
		shortlist = s.withSomeWords()
	}
	results := s.rank(shortlist, addressed)

	ranked := map[place]bool{}
	for _, r := range results {
		ranked[r.place] = true
	}
	for _, p := range matches {
		if !ranked[p] {
			results = append(results, result{place: p})
		}
	}
	return results
}

func (s *search) required() []rank.Term {
	return slices.DeleteFunc(slices.Clone(s.terms), func(t rank.Term) bool { return t.Optional })
}

// places returns the first pages that have all that is wanted, and that the query's operators let through.
func (s *search) places(limit int, wanted ...match) (places []place) {
	// As one row, because the driver can stop a query only until its first row is there.
	list := value[string](s.txn, `SELECT ifnull(group_concat(rowid, ' '), '') FROM (SELECT rowid FROM terms(?) LIMIT ?)`,
		restrict(s.query, wanted...), limit)
	for number := range strings.FieldsSeq(list) {
		n, err := strconv.ParseInt(number, 10, 64)
		s.check(err)
		places = append(places, place(n))
	}
	return places
}

func (s *search) withEveryWord() []place {
	matches := s.places(s.limit, everyWord(s.required(), "own")...)
	if last := len(s.terms) - 1; len(matches) < enoughResults && last >= 0 && s.query.Terms[last].Unfinished {
		known := len(s.terms[last].Forms)
		s.complete(&s.terms[last], s.query.Terms[last].Word)
		if len(s.terms[last].Forms) > known {
			return s.places(s.limit, everyWord(s.required(), "own")...)
		}
	}
	return matches
}

// likeliest picks the matches to rank, when there are too many: first the pages
// that are about the words as they were typed, then those that have them, then the rest.
func (s *search) likeliest(matches []place) []place {
	exact := each(s.required(), func(t rank.Term) rank.Term {
		t.Forms = maps.Clone(t.Forms)
		maps.DeleteFunc(t.Forms, func(_ string, closeness float64) bool { return closeness < rank.Exact })
		return t
	})
	var allBest []match
	for _, t := range s.terms { // the optional ones too
		allBest = append(allBest, forms(t).in("best inherited"))
	}
	picked := map[place]bool{}
	pick := func(places []place, upTo int) {
		for _, p := range places {
			if len(picked) < upTo {
				picked[p] = true
			}
		}
	}
	if len(s.terms) > 1 {
		pick(s.places(mostRanked/3, append(allBest, anyOf(each(exact, forms)).in("best"))...), mostRanked)
	}
	for _, wanted := range [][]match{everyWord(exact, "best"), everyWord(exact, "own"), everyWord(s.required(), "best")} {
		if len(picked) < mostRanked {
			pick(s.places(mostRanked, wanted...), mostRanked)
		}
	}
	pick(matches, mostRanked)
	return slices.Collect(maps.Keys(picked))
}

// loosenTerms lets longer and shorter words count too, when no page has every word.
func (s *search) loosenTerms() {
	for i, t := range s.query.Terms {
		if !t.Exact && !t.Optional {
			s.loosen(&s.terms[i], t.Word)
		}
	}
}

// withSomeWords returns the pages that have the rarest of the words between them.
func (s *search) withSomeWords() []place {
	required := s.required()
	if len(required) < 2 {
		return nil
	}
	worth := map[place]float64{}
	for _, t := range required {
		rarity := t.Rarity(s.size)
		for _, p := range s.places(mostTallied/len(required), forms(t)) {
			worth[p] += rarity
		}
	}
	places := slices.SortedFunc(maps.Keys(worth), func(a, b place) int { return cmp.Or(cmp.Compare(worth[b], worth[a]), cmp.Compare(a, b)) })
	return places[:min(len(places), mostRanked)]
}
