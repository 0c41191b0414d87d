package index

import (
	"cmp"
	"context"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
)

// mostCounted is where a search stops counting, unless it is asked for later results.
const mostCounted = 1000

// Find returns the pages that answer a query. It stops when ctx ends.
func (x *Index) Find(ctx context.Context, asked Query) (Found, error) {
	q, offset, limit := query.Parse(asked.Text), asked.Offset, cmp.Or(asked.Limit, 10)
	found := Found{Hits: []Hit{}, Shortened: q.Shortened}
	err := x.read(ctx, func(t *txn) {
		counted := max(mostCounted, offset+limit)
		s := newSearch(t, q, counted+1)
		results := s.run()
		found.Total, found.Uncounted = min(len(results), counted), len(results) > counted
		found.Partial = s.partial && len(results) > 0
		for _, r := range results[min(offset, len(results)):min(offset+limit, len(results))] {
			hit := Hit{MoreOn: r.moreOn}
			for row := range t.rows(`SELECT url, title, description FROM pages WHERE id = ?`, r.place.page()) {
				t.check(row.Scan(&hit.URL, &hit.Title, &hit.Description))
			}
			hit.NextBest = found.Partial
			hit.Headline, hit.Excerpt = Text{{Text: hit.Title}}, Text{{Text: hit.Description}}
			found.Hits = append(found.Hits, hit)
		}
	})
	if err != nil {
		return Found{}, err
	}
	return found, nil
}
