package index

import (
	"context"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/solo"
)

// Search is about to go. Use Find.
func (x *Index) Search(ctx context.Context, text string, offset, limit int) (Found, error) {
	return x.Find(ctx, Query{Text: text, Offset: offset, Limit: limit})
}

// Held is about to go. Use Pages.
func (x *Index) Held(ctx context.Context, domain string) (records []crawler.Record, err error) {
	err = x.read(ctx, func(t *txn) {
		records = each(t.pages(`site = ?2 AND `+underPrefix, backwards(domain), crawler.SiteOf(domain)), page.record)
	})
	return records, err
}

// HandOverVisits is about to go. Open does it.
func (x *Index) HandOverVisits(context.Context, *solo.List, time.Duration) error { return nil }

// KeepScrubbed is about to go. Open does it.
func (x *Index) KeepScrubbed(context.Context) error { return nil }
