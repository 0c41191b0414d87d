package index

import "context"

// Position returns how far the index has copied a fleet's pages, or "" if it never has.
// Position, SetPosition and Sites implement fleet.Copy, and other programs need none of them.
func (x *Index) Position(ctx context.Context) (position string, _ error) {
	err := x.read(ctx, func(t *txn) { position = value[string](t, `SELECT position FROM feed`) })
	return position, err
}

// SetPosition notes how far the index has copied a fleet's pages. Set it to "" before
// filling the index in another way, so that a later follower checks every site.
func (x *Index) SetPosition(ctx context.Context, position string) error {
	return x.write(ctx, func(t *txn) { t.exec(`REPLACE INTO feed (rowid, position) VALUES (1, ?)`, position) })
}

// Sites lists the sites that have pages, in alphabetical order: up to limit of
// those that come after the given one. Begin with "".
func (x *Index) Sites(ctx context.Context, after string, limit int) (sites []string, _ error) {
	err := x.read(ctx, func(t *txn) {
		sites = column[string](t, `SELECT DISTINCT site FROM pages WHERE site > ? ORDER BY site LIMIT ? + 0`, after, limit)
	})
	return sites, err
}
