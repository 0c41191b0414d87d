package main

import (
	"context"
	"sync/atomic"
	"time"
)

// progress is how far the first visits have come. The crawl sets it, and the page shows it.
type progress struct{ latest atomic.Pointer[[2]int] }

func (p *progress) set(visited, sites int) {
	p.latest.Store(&[2]int{visited, sites})
}

func (p *progress) get() (visited, sites int) {
	if latest := p.latest.Load(); latest != nil {
		return latest[0], latest[1]
	}
	return 0, 0
}

// watchProgress keeps the progress current, and logs each time that the crawl runs out of work.
func (e *engine) watchProgress(ctx context.Context, hasAllSeeds func() bool) error {
	for wasIdle := false; ctx.Err() == nil; {
		start, isComplete := time.Now(), hasAllSeeds()
		status, err := e.list.Status(ctx)
		if err != nil {
			return err
		}
		e.progress.set(status.Sites-status.Unvisited, status.Sites)
		isIdle := isComplete && status.Visiting+status.Due+status.Undelivered == 0
		if isIdle && !wasIdle {
			e.log.Info("crawl finished; each site is visited again when it is due", "sites", status.Sites)
		}
		wasIdle = isIdle
		sleep(ctx, max(250*time.Millisecond, 50*time.Since(start))) // Status reads the whole list
	}
	return nil
}
