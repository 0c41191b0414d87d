package opensearch

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/index/find"
	"github.com/lohisoft/lohibot/crawler/index/internal/query"
	"github.com/lohisoft/lohibot/crawler/index/internal/show"
	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

const (
	mostCounted = 1000 // hits
	fewPages    = 10   // up to this many matches are shown without collapsing by site, and near names are added
	mostLinked  = 20   // pages that are found by other sites' links
)

// Find returns the pages that answer a query, up to the 10,000th. If more than ten match and
// they are of several sites, only the best of each site is returned. It stops when ctx ends.
func (x *Index) Find(ctx context.Context, q find.Query) (find.Found, error) {
	if q.Offset < 0 || q.Limit < 0 {
		return find.Found{}, fmt.Errorf("opensearch: a query's Offset and Limit cannot be negative, and are %d and %d", q.Offset, q.Limit)
	}
	s := &search{Index: x, ctx: ctx, text: q.Text, from: min(q.Offset, mostHits)}
	s.size = min(cmp.Or(q.Limit, 10), mostHits-s.from)
	r := request{Query: query.Parse(q.Text)}
	found := find.Found{Shortened: r.Shortened}
	if len(r.Terms)+len(r.Sites) == 0 {
		return found, nil
	}

	r.linked = s.linked(r)
	n := s.count(r)
	if !q.AsTyped && n.pages <= fewPages && len(r.Terms) <= mostForgiven {
		r.nearNames = r.Names
		if n.pages == 0 {
			if found.Corrected = s.correct(r); found.Corrected != "" {
				r.Query = query.Parse(found.Corrected)
				r.linked = s.linked(r)
				n = s.count(r)
			}
		}
	}
	found.Hits, found.Total = s.hits(r, n.isCrowded())
	if found.Total == 0 && len(r.required()) > 1 {
		r.someWords, r.nearNames = true, nil
		found.Hits, found.Total = s.hits(r, s.count(r).isCrowded())
		found.Partial = found.Total > 0
	}
	counted := max(mostCounted, s.from+s.size)
	found.Total, found.Uncounted = min(found.Total, counted), found.Total > counted
	if s.err != nil {
		return find.Found{}, s.err
	}
	return found, nil
}

// A search is the requests of one Find. After the first that fails, the others find nothing.
type search struct {
	*Index
	ctx        context.Context
	text       string
	from, size int
	err        error
}

func (s *search) ask(body object) (a answer) {
	if s.err == nil {
		a, s.err = s.search(s.ctx, s.text, body)
	}
	return a
}

func (s *search) linked(r request) (keys []string) {
	if len(r.Terms) == 0 {
		return nil
	}
	for _, target := range s.ask(s.linksByTarget(r.hasWords("links.words"), mostLinked)).Aggregations.buckets() {
		keys = append(keys, target.Key)
	}
	return keys
}

type tally struct{ pages, sites int }

// isCrowded reports whether some sites' pages would keep other sites out of sight.
func (n tally) isCrowded() bool { return n.pages > fewPages && n.sites > 1 && n.pages > n.sites }

func countSites() object {
	return within(object{"cardinality": object{"field": "site", "precision_threshold": mostHits}})
}

func (a answer) tally() tally {
	return tally{a.Hits.Total.Value, cmp.Or(a.Aggregations.Within, &bucket{}).Value}
}

// count stops early, as it only decides how to search.
func (s *search) count(r request) tally {
	return s.ask(object{"size": 0, "terminate_after": mostHits, "query": s.leaving.visible(r.clause()), "aggs": countSites()}).tally()
}

func (s *search) best(r request, from, size int) object {
	return object{
		"query": s.leaving.visible(r.clause()), "from": from, "size": size,
		"sort": []string{"_score", "url"}, "_source": object{"excludes": []string{"links", "filters"}},
	}
}

func (s *search) hits(r request, collapses bool) (hits []find.Hit, total int) {
	body := s.best(r, s.from, s.size)
	body["track_total_hits"] = mostHits + 1
	if collapses {
		body["aggs"] = countSites()
	}
	if collapses && s.size > 0 {
		body["collapse"] = object{"field": "site", "inner_hits": object{"name": "site", "size": 0}}
	}
	a := s.ask(body)
	for _, match := range a.Hits.Hits {
		p := match.Page
		hit := show.Page{Record: p.Record, IsHome: p.IsHome, Repeated: p.Repeated}.Hit(wanted(p.vocabulary(), r.required()))
		hit.NextBest = r.someWords
		if site := match.Inner.Site; site != nil && site.Hits.Total.Value > 1 {
			hit.MoreOn = p.Site
		}
		hits = append(hits, hit)
	}
	if collapses {
		return hits, a.tally().sites
	}
	return hits, a.tally().pages
}

// correct returns the text with each unknown word as the best fuzzy match has it, or "" if that changes none.
// The engine's suggesters would do it too, but they also offer the words of purged pages.
func (s *search) correct(r request) string {
	r.fuzzy = true
	meant := map[string]string{}
	for _, match := range s.ask(s.best(r, 0, 1)).Hits.Hits {
		vocabulary := match.Page.vocabulary()
		for _, t := range r.required() {
			if t.Exact || len(wanted(vocabulary, []query.Term{t})) > 0 || s.isKnown(t.Word) {
				continue
			}
			least := mostSlips(t.Word) + 1
			for _, word := range vocabulary {
				if slips := words.Distance(t.Word, word); slips < least {
					least, meant[t.Word] = slips, word
				}
			}
		}
	}
	if len(meant) == 0 {
		return ""
	}
	return query.Reword(s.text, meant, true)
}

func (s *search) isKnown(word string) bool {
	return s.ask(object{"size": 0, "terminate_after": 1, "query": s.leaving.visible(oneOf("all", word))}).tally().pages > 0
}

// wanted returns those of a page's words that count for some terms.
func wanted(vocabulary []string, terms []query.Term) show.Wanted {
	set := show.Wanted{}
	for _, t := range terms {
		maps.Copy(set, wanted(vocabulary, t.Or))
		same, forms := spellings(t), append(words.Stems(t.Word), t.Word)
		for _, word := range vocabulary {
			isForm := !t.Exact && word[0] == t.Word[0] && // which spares stemming most words
				slices.ContainsFunc(append(words.Stems(word), word), func(stem string) bool { return slices.Contains(forms, stem) })
			if isForm || slices.Contains(same, word) || isPrefix(t) && strings.HasPrefix(word, t.Word) {
				set[word] = true
			}
		}
	}
	return set
}

func (p page) vocabulary() (all []string) {
	for _, texts := range p.Words {
		all = append(all, strings.Fields(strings.Join(texts, " "))...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
