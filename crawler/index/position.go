package index

import "context"

// Position returns how far the index has followed a fleet, or "" if it has not.
// With SetPosition and Sites, it makes the index a fleet.Copy.
func (x *Index) Position(ctx context.Context) (position string, _ error) {
	err := x.read(ctx, func(t *txn) { position = value[string](t, `SELECT position FROM feed`) })
	return position, err
}

// SetPosition notes how far the index has followed a fleet. Set it to "" before
// filling the index in another way, so that a later follower checks every site.
func (x *Index) SetPosition(ctx context.Context, position string) error {
	return x.write(ctx, func(t *txn) { t.exec(`REPLACE INTO feed (rowid, position) VALUES (1, ?)`, position) })
}

// Sites returns the first limit sites that have pages, of those whose names come after the given one.
func (x *Index) Sites(ctx context.Context, after string, limit int) (sites []string, _ error) {
	err := x.read(ctx, func(t *txn) {
		sites = column[string](t, `SELECT DISTINCT site FROM pages WHERE site > ? ORDER BY site LIMIT ? + 0`, after, limit)
	})
	return sites, err
}
