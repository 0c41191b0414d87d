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

// A document is a row of the table terms: title, links, headings and description.
type document struct {
	page    int64
	columns [4]string
}

// reindex brings the terms of the stale pages up to date.
func (t *txn) reindex() {
	var changed []document
	var unchanged []int64
	for row := range t.rows(`
		SELECT id, pages.title,
			concat_ws(' ',
				(SELECT group_concat(value, ' ') FROM json_each(anchors)),
				(SELECT group_concat(text, ' ') FROM (` + linkTexts + `))),
			concat((SELECT group_concat(value ->> 'text', ' ') FROM json_each(pages.headings))),
			pages.description,
			concat((SELECT printf('%s|%s|%s|%s', title, links, headings, description) FROM terms WHERE rowid = pages.id))
		FROM pages WHERE id IN stale ORDER BY id`) {
		var d document
		var indexed string
		t.check(row.Scan(&d.page, &d.columns[0], &d.columns[1], &d.columns[2], &d.columns[3], &indexed))
		for i, text := range d.columns {
			d.columns[i] = strings.Join(words(text), " ")
		}
		// Secure deletion is dear, and most pages are as they were last time.
		if strings.Join(d.columns[:], "|") == indexed {
			unchanged = append(unchanged, d.page)
		} else {
			changed = append(changed, d)
		}
	}
	t.exec(`DELETE FROM terms WHERE rowid IN (SELECT page FROM stale EXCEPT SELECT value FROM json_each(?))`, array(t, unchanged))
	t.exec(`DELETE FROM stale`)
	// A savepoint makes FTS5 carry out the deletions. Merged with an insertion
	// of the same row, one would leave its words in the file after a later purge.
	t.exec(`SAVEPOINT deleted`)
	for _, d := range changed {
		t.exec(`INSERT INTO terms (rowid, title, links, headings, description) VALUES (?, ?, ?, ?, ?)`,
			d.page, d.columns[0], d.columns[1], d.columns[2], d.columns[3])
	}
}
