// Package crawldelay carries a site's Crawl-delay from the RoundTripper of
// package robots to that of package politeness, which do not import each other. In the other
// direction, it reports a request that was not sent because its wait was too long. Both
// travel in the request's context, so other transports may stand between them.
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

type tooSoonKey struct{}

// OnTooSoon returns a context on which TooSoon calls f.
func OnTooSoon(ctx context.Context, f func(error)) context.Context {
	return context.WithValue(ctx, tooSoonKey{}, f)
}

// TooSoon says that a request was not sent, because its caller cannot wait for its turn.
func TooSoon(ctx context.Context, err error) {
	if f, ok := ctx.Value(tooSoonKey{}).(func(error)); ok {
		f(err)
	}
}
