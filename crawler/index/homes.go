package index

import (
	"slices"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
)

// placeHomes moves the home page of each site that the query has a name of to
// where it belongs among that site's pages. Scores alone would not do: the
// rarer the name, the less the other words count beside it.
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

// leastMentions is how many pages must mention words for them to say something of the site as a whole.
const leastMentions = 2

// placeHome puts a home page after a page on the topic, as for "luna menu". If there is none, it goes
// before the pages that only mention it, as for "luna bratislava". What a contact page
// says is said of the whole site, unless the query asks for the contacts.
func (s *search) placeHome(results []result, at int) {
	home := &results[at]
	asksForPage := slices.ContainsFunc(s.query.Terms, func(t query.Term) bool { return t.Synonyms != nil })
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
