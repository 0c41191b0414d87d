package index

import (
	"slices"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
	"github.com/lohisoft/lohibot/crawler/index/internal/rank"
)

// withLeadingFirst puts the site whose name begins the query ahead of other sites' pages that
// mention it. Whole are the results that have every word, and rest the others.
//
// The name may be an ordinary word, as in "apple pie". So a site that lacks the other words, or has
// them only in passing, comes first only if nothing else answers: few pages match, and none is
// about most of the query or is the home page of a site that it names.
func (s *search) withLeadingFirst(whole, rest []result) []result {
	homes := slices.DeleteFunc(slices.Concat(whole, rest), func(r result) bool { return !slices.Contains(s.leading, r.place) })
	if len(homes) == 0 || len(whole) == 0 {
		return whole
	}
	isUnanswered := len(whole) < enoughResults && !slices.ContainsFunc(whole, func(r result) bool {
		return 2*r.score.Telling > len(s.required()) || r.place.isHome() && s.hasWord(rank.DomainName(r.site))
	})
	at := slices.IndexFunc(whole, func(r result) bool {
		return slices.ContainsFunc(homes, func(home result) bool { return home.site == r.site })
	})
	switch {
	case at >= 0 && (isUnanswered || whole[at].place.isHome() || whole[at].score.IsOnTopic):
		move(whole, at, 0)
	case at < 0 && isUnanswered && s.leadsByDomain:
		return slices.Insert(whole, 0, homes[0])
	}
	return whole
}

func (s *search) hasWord(word string) bool {
	return slices.ContainsFunc(s.terms, func(t rank.Term) bool { return t.Forms[word] == rank.Exact })
}

// homesBehindContacts returns the home pages that are missing from the results although a contact
// page of their site is there. A town often stands only on that, and "dentist brno" wants the site.
func (s *search) homesBehindContacts(results []result) []place {
	if len(s.required()) < 2 || s.asksForPage() {
		return nil
	}
	contacts := slices.DeleteFunc(slices.Clone(results), func(r result) bool { return !r.isContact || !r.score.NamesSite })
	slices.SortFunc(contacts, byRank)
	homes := s.homesWith(nameKey, each(contacts[:min(len(contacts), mostNamed)], func(r result) string { return r.site })...)
	return slices.DeleteFunc(homes, func(home place) bool {
		return slices.ContainsFunc(results, func(r result) bool { return r.place == home })
	})
}

// asksForPage reports whether the query asks for prices, contacts or another of the usual pages of a site.
func (s *search) asksForPage() bool {
	return slices.ContainsFunc(s.query.Terms, func(t query.Term) bool { return t.Synonyms != nil })
}

// placeHomes decides, for each site that a word of the query names, where its home page
// goes among its other pages. Scores alone would not do: the rarer the name, the less the
// other words count beside it, and yet it is they that say which page is wanted.
func (s *search) placeHomes(results []result) {
	oneWord := len(s.required()) == 1
	hasInner := map[string]bool{}
	for _, r := range results {
		if !r.place.isHome() {
			hasInner[r.site] = true
		}
	}
	for _, home := range slices.Clone(results) {
		yieldsToExact := oneWord && home.score.Exact == 0
		if home.place.isHome() && hasInner[home.site] && home.score.NamesSite && home.pin < byName && !yieldsToExact {
			s.placeHome(results, slices.Index(results, home))
		}
	}
}

// leastMentions is how many of a site's pages must have the query's words for its home page to
// count as having them.
const leastMentions = 2

// placeHome puts a home page after a page that is about the query's other words, as for "luna menu".
// If there is none, it goes before the pages that only mention them, as for "luna bratislava". What a
// contact page says counts for the whole site, unless the query asks for one of its usual pages.
func (s *search) placeHome(results []result, at int) {
	home := &results[at]
	asksForPage := s.asksForPage()
	isInner := func(r result) bool {
		return r.site == home.site && !r.place.isHome() && !r.lacksWords && r.pin < byName
	}
	speaksOfSite := func(r result) bool { return isInner(r) && r.isContact && !asksForPage }
	first := slices.IndexFunc(results, isInner)
	onTopic := slices.IndexFunc(results, func(r result) bool { return isInner(r) && r.score.IsOnTopic && !speaksOfSite(r) })
	switch {
	case onTopic >= 0:
		if onTopic > at && !home.score.IsDescribed {
			move(results, at, onTopic+1)
		}
	case !home.lacksWords:
		if first >= 0 && first < at {
			move(results, at, first)
		}
	case count(results, isInner) >= leastMentions && !asksForPage || slices.ContainsFunc(results, speaksOfSite):
		home.lacksWords = false // its site has them
		move(results, at, first)
	}
}

// move puts one result before another, or at the end.
func move(results []result, from, before int) {
	moved := results[from]
	if from < before {
		copy(results[from:], results[from+1:before])
		results[before-1] = moved
	} else {
		copy(results[before+1:], results[before:from])
		results[before] = moved
	}
}

func count(results []result, test func(result) bool) (n int) {
	for _, r := range results {
		if test(r) {
			n++
		}
	}
	return n
}
