//go:build unix

package list_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
)

func TestWaitingResultsAreDeliveredAsManyAtOnceAsAllowed(t *testing.T) {
	onBothLists(t, func(r *rig) {
		r.cfg.Puts = 3
		r.add(numbered("s%d.test", 12)...)
		r.web.Handle("*/*", crawlertest.Page())
		var running atomic.Int64
		allWait := make(chan struct{})
		threeRan, noteThree := context.WithCancel(r.Context())
		defer noteThree()
		r.refuse = func(context.Context, *crawler.Result) error {
			defer running.Add(-1)
			if n := running.Add(1); n > 3 {
				r.Errorf("%d Puts at once", n)
			} else if n == 3 {
				noteThree()
			}
			<-allWait
			select {
			case <-threeRan.Done():
			case <-time.After(time.Second): // a round that began before it was full
			}
			return nil
		}
		r.work()
		r.until("all results to wait", func() bool { return r.status().Undelivered == 12 })
		close(allWait)
		r.delivered(12)
		if threeRan.Err() == nil {
			r.Error("never three Puts at once")
		}
	})
}
