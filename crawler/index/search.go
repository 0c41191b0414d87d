package index

import (
	"context"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
)

// mostCounted is where a search stops counting, unless it is asked for later results.
const mostCounted = 1000

// A Hit is a page that was found. Its URL is HTTP or HTTPS.
type Hit struct {
	URL         string `json:"url"`
	Title       string `json:"title"`
	Description string `json:"description"`

	// MoreOn is the page's site, if its further matches were put off to make way for other sites.
	MoreOn string `json:"-"`
}

// Found is what a search found.
type Found struct {
	Hits      []Hit // never nil
	Total     int   // before offset and limit
	Uncounted bool  // there are more than Total
	Partial   bool  // no page has every word, so these are the ones that have most
	Shortened bool  // the end of the query was left out
}

// Search returns the pages that answer a query, the best first, and equals
// always in the same order. It stops when ctx ends. No text is an error.
func (x *Index) Search(ctx context.Context, text string, offset, limit int) (Found, error) {
	q := query.Parse(text)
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
			found.Hits = append(found.Hits, hit)
		}
	})
	if err != nil {
		return Found{}, err
	}
	return found, nil
}
