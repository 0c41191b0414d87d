// Package crawldelay carries a site's Crawl-delay from the RoundTripper of
// package robots to that of package politeness, which do not import each other.
// It travels in the request's context, so other transports may stand between them.
package crawldelay

import (
	"context"
	"time"
)

type key struct{}

// With returns a context that carries d.
func With(ctx context.Context, d time.Duration) context.Context {
	return context.WithValue(ctx, key{}, d)
}

// From returns the delay that ctx carries, if any.
func From(ctx context.Context) (d time.Duration, ok bool) {
	d, ok = ctx.Value(key{}).(time.Duration)
	return d, ok
}
