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
	fewPages    = 10   // so many are all shown, whatever their sites, and leave room for names that are nearly the query
	mostLinked  = 20   // pages that are found by other sites' links
)

// Find returns the pages that answer a query, up to the 10,000th. If over ten pages of
// several sites do, each site shows only its best. It stops when ctx ends.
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
	pages, sites := s.count(r)
	if !q.AsTyped && pages <= fewPages && len(r.Terms) <= mostForgiven {
		r.nearNames = r.Names
		if pages == 0 {
			if found.Corrected = s.correct(r); found.Corrected != "" {
				r.Query = query.Parse(found.Corrected)
				r.linked = s.linked(r)
			}
		}
		pages, sites = s.count(r)
	}
	if pages == 0 && len(r.required()) > 1 {
		r.someWords = true
		pages, sites = s.count(r)
		found.Partial = pages > 0
	}
	if pages > 0 {
		collapses := pages > fewPages && sites > 1
		if found.Hits, found.Total = s.hits(r, collapses), pages; collapses {
			found.Total = sites
		}
		counted := max(mostCounted, s.from+s.size)
		found.Total, found.Uncounted = min(found.Total, counted), found.Total > counted
	}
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

// count returns how many pages and sites match. Past some thousands, it says only that they are many.
func (s *search) count(r request) (pages, sites int) {
	a := s.ask(object{"size": 0, "terminate_after": 10 * mostHits, "query": s.leaving.visible(r.clause()), "aggs": within(
		object{"cardinality": object{"field": "site", "precision_threshold": mostHits}})})
	if a.Aggregations.Within == nil {
		return 0, 0
	}
	return a.Hits.Total.Value, a.Aggregations.Within.Value
}

func (s *search) best(r request, from, size int) object {
	return object{
		"query": s.leaving.visible(r.clause()), "from": from, "size": size, "track_total_hits": false,
		"sort": []string{"_score", "url"}, "_source": object{"excludes": []string{"links", "filters"}},
	}
}

func (s *search) hits(r request, collapses bool) (hits []find.Hit) {
	body := s.best(r, s.from, s.size)
	if collapses && s.size > 0 {
		body["collapse"] = object{"field": "site", "inner_hits": object{"name": "site", "size": 0}}
	}
	for _, match := range s.ask(body).Hits.Hits {
		p := match.Page
		hit := show.Page{Record: p.Record, IsHome: p.IsHome, Repeated: p.Repeated}.Hit(wanted(p.vocabulary(), r.required()))
		hit.NextBest = r.someWords
		if site := match.Inner.Site; site != nil && site.Hits.Total.Value > 1 {
			hit.MoreOn = p.Site
		}
		hits = append(hits, hit)
	}
	return hits
}

// correct returns the text with each word as the best fuzzy match has it, or "" if that changes none.
// The engine's suggesters would do it too, but they also offer the words of purged pages.
func (s *search) correct(r request) string {
	r.fuzzy = true
	meant := map[string]string{}
	for _, match := range s.ask(s.best(r, 0, 1)).Hits.Hits {
		vocabulary := match.Page.vocabulary()
		for _, t := range r.required() {
			if t.Exact || len(wanted(vocabulary, []query.Term{t})) > 0 {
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

// vocabulary returns the words of a page, sorted.
func (p page) vocabulary() (all []string) {
	for _, texts := range p.Words {
		all = append(all, strings.Fields(strings.Join(texts, " "))...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}
