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
func (x *Index) Held(ctx context.Context, domain string) ([]crawler.Record, error) {
	if x.excludes(domain) {
		return nil, nil
	}
	return x.Pages(ctx, domain)
}

// Exclude is about to go. Use Obey.
func (x *Index) Exclude(ctx context.Context, list []string) error {
	return x.applyList(ctx, x.takeList(list))
}

// Excludes is about to go.
func (x *Index) Excludes(host string) bool { return x.excludes(host) }

// AskForScrub is about to go.
func (x *Index) AskForScrub() {
	if x.write(x.open, (*txn).askForScrub) == nil {
		x.wakeScrubber()
	}
}

// PutTrusted is about to go. Set the result's Trust.
func (x *Index) PutTrusted(ctx context.Context, r *crawler.Result, trust float64) error {
	trusted := *r
	trusted.Trust = max(trust, 1e-9)
	return x.Put(ctx, &trusted)
}

// HandOverVisits is about to go. Open does it.
func (x *Index) HandOverVisits(context.Context, *solo.List, time.Duration) error { return nil }

// KeepScrubbed is about to go. Open does it.
func (x *Index) KeepScrubbed(context.Context) error { return nil }
