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

	// enoughResults is the number of matches below which the last word also counts as the start of longer words.
	enoughResults = 10

	// mostWidened is the most words of a query that are looked for in all their compounds when few pages match.
	mostWidened = 3

	// pagesPerForm is a cost ratio: looking up one form of a word in FTS5 takes about as long as
	// reading this many pages.
	pagesPerForm = 8

	// mostTallied is how many pages are read, for all the words together, to find the next best.
	mostTallied  = 6000
	mostNextBest = 150
)

type search struct {
	*txn
	text      string
	corrected map[string]string // each mistyped word, and what replaced it in text
	query     query.Query
	terms     []rank.Term // one for each of the query's
	size      int         // of the index, in pages
	limit     int         // of matches to look for

	addressed []place // the page whose URL is the query
	named     []place // the home pages of the sites whose name is the query
	byDomain  []place // those of named whose domain is the query
	matches   []place // the pages with every word

	leading       []place // the home pages of the sites whose name begins the query
	leadingWords  int     // how many words that name has
	leadsByDomain bool    // that name is their domain, not just a part of a title

	read     map[place]stored  // the entries that have been scored
	answered map[match][]place // a cache of the FTS5 queries whose pages were all returned
}

func newSearch(t *txn, text string, limit int) *search {
	q := query.Parse(text)
	s := &search{txn: t, text: text, query: q, limit: limit, terms: each(q.Terms, t.lookUp), size: t.size()}
	s.read, s.answered = map[place]stored{}, map[match][]place{}
	s.findNamed()
	s.findLeading()
	s.matches = s.withEveryWord()
	return s
}

// run returns all the results in order: the ranked ones, and then the other matches by their places.
func (s *search) run() []result {
	if len(s.matches) <= mostRanked {
		return s.rank(s.matches)
	}
	shortlist := s.likeliest(s.matches)
	results := s.rank(shortlist)
	ranked := map[place]bool{}
	for _, p := range slices.Concat(shortlist, each(results, func(r result) place { return r.place })) {
		ranked[p] = true
	}
	for _, p := range s.matches {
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
	if slices.Contains(wanted, nothing) {
		return nil
	}
	asked := restrict(s.query, wanted...)
	if all, isKnown := s.answered[asked]; isKnown {
		return slices.Clone(all[:min(len(all), limit)])
	}
	// The ids come as one row, because the driver can cancel a query only before its first row.
	list := value[string](s.txn, `SELECT ifnull(group_concat(rowid, ' '), '') FROM (SELECT rowid FROM terms(?) LIMIT ? + 0)`, asked, limit)
	for number := range strings.FieldsSeq(list) {
		n, err := strconv.ParseInt(number, 10, 64)
		s.check(err)
		places = append(places, place(n))
	}
	if len(places) < limit {
		s.answered[asked] = places
	}
	return places
}

func (s *search) exists(wanted ...match) bool { return len(s.places(1, wanted...)) > 0 }

// withEveryWord returns the matches. If there are few, it lets more forms count for the words, and looks again.
func (s *search) withEveryWord() []place {
	matches := s.matchForms()
	isWider := false
	for i, t := range s.query.Terms {
		known := len(s.terms[i].Forms)
		if len(matches) < enoughResults && t.Unfinished {
			s.complete(&s.terms[i], t.Word, 1)
		}
		if len(matches) <= fewResults && len(s.named) == 0 && len(s.terms) <= mostWidened && !t.Exact && !t.Optional {
			s.widen(&s.terms[i], t)
		}
		isWider = isWider || len(s.terms[i].Forms) > known
	}
	if isWider {
		return s.matchForms()
	}
	return matches
}

// matchForms returns the pages that have a form of every word. If one word is rare, it is
// quicker to read that word's pages than to ask the word index for all the forms of the others.
func (s *search) matchForms() []place {
	required := s.required()
	if len(required) > 1 {
		rarest, mostRead := slices.MinFunc(required, byPages), 0
		for _, t := range required {
			mostRead = min(mostRead+pagesPerForm*len(t.Forms), mostRanked)
		}
		if rarest.Pages < mostRead {
			// A page that only inherits the word from its site is not counted in Pages, so there may be more.
			if places := s.places(mostRead, forms(rarest)); len(places) < mostRead {
				whole := slices.DeleteFunc(s.score(places), func(r result) bool { return !r.has(len(required)) })
				return each(whole, func(r result) place { return r.place })
			}
		}
	}
	return s.places(s.limit, everyWord(required, "own")...)
}

func byPages(a, b rank.Term) int { return a.Pages - b.Pages }

// likeliest picks the matches to rank, when there are too many. It takes first the pages that have the words
// as typed in a title, a link or the path (the column "best"), then those that have them anywhere, then the rest.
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

// withSomeWords returns candidates for the next best hits, which lack a word. It prefers the pages
// that have more of the words, and rarer ones.
func (s *search) withSomeWords() []place {
	for i, t := range s.query.Terms {
		if !t.Exact && !t.Optional && i >= s.leadingWords { // "gamespot" does not mean games
			s.loosen(&s.terms[i], t.Word)
		}
	}
	known := slices.DeleteFunc(s.required(), func(t rank.Term) bool { return len(t.Forms) == 0 })
	slices.SortStableFunc(known, byPages)
	if len(known) == 2 && len(s.required()) == 2 { // the pages with both are known, so there is nothing to tally
		places := s.places(mostNextBest, forms(known[0]))
		if len(places) < enoughResults { // or else the rarer word fills the first page
			places = slices.Concat(places, s.places(2*enoughResults, forms(known[1])))
		}
		return places
	}
	worth := map[place]float64{}
	isCut := false
	for _, t := range known {
		rarity, most := t.Rarity(s.size), mostTallied/len(known)
		places := s.places(most, forms(t))
		isCut = isCut || len(places) == most
		for _, p := range places {
			worth[p] += rarity
		}
	}
	places := slices.SortedFunc(maps.Keys(worth), func(a, b place) int { return cmp.Or(cmp.Compare(worth[b], worth[a]), cmp.Compare(a, b)) })
	places = places[:min(len(places), mostNextBest)]

	// The tally has seen only the first pages of a common word, so ask for the rarest words together too.
	const mostTogether = 4
	for n := min(len(known), len(s.required())-1, mostTogether); isCut && n > 1; n-- {
		if together := s.places(mostNextBest/2, everyWord(known[:n], "own")...); len(together) > 0 {
			return append(places, together...)
		}
	}
	return places
}
