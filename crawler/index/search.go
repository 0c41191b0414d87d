package index

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/lohisoft/lohibot/crawler/index/find"
	"github.com/lohisoft/lohibot/crawler/index/internal/query"
)

// mostCounted is where a search stops counting, unless it is asked for later results.
const mostCounted = 1000

type (
	// A Query is what a visitor asks for.
	Query = find.Query
	// Found is the answer to a Query.
	Found = find.Found
	// A Hit is a page that was found.
	Hit = find.Hit
	// A Text is a line to show, with its matched words marked.
	Text = find.Text
	// A Span is a part of a Text.
	Span = find.Span
)

// Find returns the pages that answer a query, the best first. It counts them up
// to 1,000, or to Offset plus Limit if that is more. It stops when ctx ends.
func (x *Index) Find(ctx context.Context, q Query) (Found, error) {
	if q.Offset < 0 || q.Limit < 0 {
		return Found{}, fmt.Errorf("index: a query's Offset and Limit cannot be negative, and are %d and %d", q.Offset, q.Limit)
	}
	offset, limit := min(q.Offset, math.MaxInt32/4), min(cmp.Or(q.Limit, 10), math.MaxInt32/4)
	counted := max(mostCounted, offset+limit)
	hidden := x.leaving.now()
	var found Found
	err := x.read(ctx, func(t *txn) {
		// While a purge waits, its words are still there, and must not be suggested.
		s, results := t.search(q.Text, !q.AsTyped && len(hidden) == 0, counted+1)
		if len(hidden) > 0 {
			results = slices.DeleteFunc(results, func(r result) bool {
				return hidden.hasPage(value[string](t, `SELECT url FROM pages WHERE id = ?`, r.place.page()))
			})
		}
		found = Found{
			Total: min(len(results), counted), Uncounted: len(results) > counted,
			Partial: len(results) > 0 && results[0].isNextBest, Shortened: s.query.Shortened,
			Hits: s.hits(results[min(offset, len(results)):min(offset+limit, len(results))]),
		}
		if len(s.corrected) > 0 {
			found.Corrected = s.asPagesWriteIt(results)
		}
	})
	if err != nil {
		return Found{}, err
	}
	return found, nil
}

// search returns all the results for a text in order, and the search that gave them. If it forgives, it corrects typos.
func (t *txn) search(text string, forgives bool, limit int) (*search, []result) {
	s := newSearch(t, text, limit)
	if !forgives || len(s.addressed)+len(s.named) > 0 || len(s.matches) > max(enoughResults, s.size/pagesPerRareWord) {
		return s, s.run()
	}
	near := s.nearNames()
	if len(s.matches) == 0 {
		if corrected := s.corrections(near); len(corrected) > 0 {
			s = newSearch(t, query.Reword(text, corrected, true), limit)
			s.corrected = corrected
		}
	}
	return s, withNearNames(s.run(), near)
}

// A query that matches fewer than one page in pagesPerRareWord is still checked for a mistyped site name.
const pagesPerRareWord = 10_000
