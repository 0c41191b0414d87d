package crawler

import (
	"context"
	"time"
)

// scoutEvery is how often one more site is tried during an outage in which
// nothing has ever answered. A list may simply start with many dead sites.
const scoutEvery = 10 * time.Second

// slots hold a Run to its concurrency, and hold it back during an outage.
type slots struct {
	taken  chan struct{}
	outage func() (waiting, unproven bool)
}

// take waits until another visit may start or ctx ends.
func (s *slots) take(ctx context.Context) (release func()) {
	for start := time.Now(); ; {
		waiting, unproven := s.outage()
		if unproven && time.Since(start) >= scoutEvery {
			return func() {}
		}
		taken := s.taken
		if waiting {
			taken = nil
		}
		select {
		case taken <- struct{}{}:
			return func() { <-s.taken }
		case <-time.After(time.Second):
		case <-ctx.Done():
			return func() {}
		}
	}
}
