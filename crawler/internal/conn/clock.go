package conn

import (
	"context"
	"time"
)

// A clock is a request's timeout. Unlike a context's deadline it can be
// paused, for waits that are ours and not the server's.
type clock struct {
	abort    context.CancelCauseFunc
	timer    *time.Timer
	deadline time.Time
}

// startClock returns a context that ends when the clock runs out or is aborted.
func startClock(ctx context.Context, timeout time.Duration) (context.Context, *clock) {
	ctx, abort := context.WithCancelCause(ctx)
	timer := time.AfterFunc(timeout, func() { abort(context.DeadlineExceeded) })
	return ctx, &clock{abort, timer, time.Now().Add(timeout)}
}

// pauseFor stops the clock while wait runs, and returns how long that was.
func (c *clock) pauseFor(wait func()) time.Duration {
	start := time.Now()
	c.timer.Stop()
	wait()
	paused := time.Since(start)
	c.deadline = c.deadline.Add(paused)
	c.timer.Reset(time.Until(c.deadline))
	return paused
}

func (c *clock) stop() {
	c.timer.Stop()
	c.abort(nil)
}
