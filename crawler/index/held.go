package index

import (
	"context"

	"github.com/lohisoft/lohibot/crawler"
)

// Held returns the stored pages of a domain and of the hosts under it, as far as
// they are of one site: a public suffix has none. Their Anchors include the
// texts of other sites' links that the pages are found by.
func (x *Index) Held(ctx context.Context, domain string) (records []crawler.Record, err error) {
	err = x.read(ctx, func(t *txn) {
		records = each(t.pages(`site = ?2 AND `+underPrefix, backwards(domain), crawler.SiteOf(domain)), page.record)
	})
	return records, err
}
