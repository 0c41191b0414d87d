// Package pause sleeps under a context.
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
