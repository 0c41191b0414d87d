// Package pause has a sleep that a context can end, and a context that ends late.
package pause

import (
	"context"
	"time"
)

// For waits until d has passed or ctx has ended, and returns ctx.Err().
func For(ctx context.Context, d time.Duration) error {
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// Outlive returns a context that ends grace after ctx does. If ctx has already
// ended, the new one ends grace from now.
func Outlive(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	if ctx.Err() != nil {
		return context.WithTimeout(context.WithoutCancel(ctx), grace)
	}
	live, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		_ = For(live, grace) // ends early if the caller is done
		cancel()
	})
	return live, func() {
		stop()
		cancel()
	}
}
