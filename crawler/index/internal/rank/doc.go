// Package rank says what a page is found by, and how well it answers a query.
// It knows no database.
//
// When a site is stored, [NewProfile] learns what its pages share, and
// [Profile.Entry] gives each word of a page a weight. A search only looks those
// weights up, in [Scorer.Score]. So a change to the weights needs a migration
// that rebuilds the index's entries.
package rank
