package index

import "strings"

// linkTexts is a subquery for 50 of the distinct texts that other sites link to
// a page with. It hops from hash to hash, so a million links cost no more than
// fifty, and the choice favours neither the alphabet nor the order of the crawl.
const linkTexts = `
	WITH RECURSIVE sample (hash) AS (
		SELECT min(hash) FROM links WHERE address = pages.address
		UNION ALL
		SELECT (SELECT min(hash) FROM links WHERE address = pages.address AND hash > sample.hash)
		FROM sample WHERE hash NOT NULL
		LIMIT 50
	)
	SELECT (SELECT text FROM links WHERE address = pages.address AND hash = sample.hash) AS text
	FROM sample WHERE hash NOT NULL`

// reindex brings the terms of the stale pages up to date.
func (t *txn) reindex() {
	t.exec(`DELETE FROM terms WHERE rowid IN stale`)
	for row := range t.rows(`
		SELECT id, title,
			concat_ws(' ',
				(SELECT group_concat(value, ' ') FROM json_each(anchors)),
				(SELECT group_concat(text, ' ') FROM (` + linkTexts + `))),
			(SELECT ifnull(group_concat(value ->> 'text', ' '), '') FROM json_each(headings)),
			description
		FROM pages WHERE id IN stale ORDER BY id`) {
		var id int64
		var title, links, headings, description string
		t.check(row.Scan(&id, &title, &links, &headings, &description))
		t.exec(`INSERT INTO terms (rowid, title, links, headings, description) VALUES (?, ?, ?, ?, ?)`,
			id, spaced(title), spaced(links), spaced(headings), spaced(description))
	}
	t.exec(`DELETE FROM stale`)
}

func spaced(text string) string { return strings.Join(words(text), " ") }
