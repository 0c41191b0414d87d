package index

import (
	"context"
	"database/sql"
	"strings"
)

// Search reads only this much of a query.
const (
	MaxQueryBytes = 1000
	MaxQueryWords = 32
)

// A Hit is a page that was found. Its URL is HTTP or HTTPS.
type Hit struct {
	URL         string `json:"url"`
	Title       string `json:"title"`
	Description string `json:"description"`
}

// Found is what a search found.
type Found struct {
	Hits      []Hit // never nil
	Total     int   // before offset and limit
	Shortened bool  // the end of the query was left out
}

// Search returns the pages that have every word of query, the best first, and
// equals always in the same order. A query is only text: it has no operators.
func (x *Index) Search(ctx context.Context, query string, offset, limit int) (Found, error) {
	terms := words(query[:min(len(query), MaxQueryBytes)])
	found := Found{Hits: []Hit{}, Shortened: len(query) > MaxQueryBytes || len(terms) > MaxQueryWords}
	if len(terms) == 0 {
		return found, nil
	}
	match := `"` + strings.Join(terms[:min(len(terms), MaxQueryWords)], `" "`) + `"` // no word has a quote in it

	tx, err := x.readers.BeginTx(ctx, &sql.TxOptions{ReadOnly: true}) // so that the total fits the hits
	if err != nil {
		return Found{}, err
	}
	defer tx.Rollback() //nolint:errcheck // nothing was written
	if err := tx.QueryRowContext(ctx, `SELECT count(*) FROM terms(?)`, match).Scan(&found.Total); err != nil {
		return Found{}, err
	}
	// The weights are those of title, links, headings and description.
	rows, err := tx.QueryContext(ctx, `
		SELECT url, title, description
		FROM (SELECT rowid AS id, bm25(terms, 8, 4, 2, 1) AS score FROM terms(?) ORDER BY score, id LIMIT ? OFFSET ?)
		JOIN pages USING (id) ORDER BY score, id`, match, limit, offset)
	if err != nil {
		return Found{}, err
	}
	defer rows.Close()
	for rows.Next() {
		var hit Hit
		if err := rows.Scan(&hit.URL, &hit.Title, &hit.Description); err != nil {
			return Found{}, err
		}
		found.Hits = append(found.Hits, hit)
	}
	return found, rows.Err()
}
