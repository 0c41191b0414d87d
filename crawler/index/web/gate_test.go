package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// A load is a gate with one place in its quick lane, and a count of the time that jobs have run in it.
type load struct {
	*gate
	looksSlow bool // a job that overruns the quick lane is known for one
	mu        sync.Mutex
	used      time.Duration
}

func inLoad(t *testing.T, test func(*testing.T, *load)) {
	synctest.Test(t, func(t *testing.T) {
		l := &load{gate: newGate(false)}
		l.quick = make(lane, 1)
		test(t, l)
	})
}

// ask runs a job that needs so much time, and returns how long the answer took.
func (l *load) ask(ctx context.Context, from string, needs time.Duration) (time.Duration, error) {
	start := time.Now()
	err := l.run((&http.Request{RemoteAddr: from}).WithContext(ctx), l.looksSlow && needs > quickLimit, func(ctx context.Context) error {
		began := time.Now()
		select {
		case <-time.After(needs):
		case <-ctx.Done():
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.used += time.Since(began)
		return ctx.Err()
	})
	return time.Since(start), err
}

// otherThan returns an address that does not share a lane with the given one.
func (l *load) otherThan(address string) string {
	for i := 0; ; i++ {
		if other := fmt.Sprintf("192.0.2.%d:1", i); l.lanesOf(other) != l.lanesOf(address) {
			return other
		}
	}
}

func TestAFloodHoldsOthersUpForOneQuickJobAtMost(t *testing.T) {
	const flooder = "[2001:db8::1]:1"
	inLoad(t, func(t *testing.T, l *load) {
		var flood sync.WaitGroup
		for i := range 50 {
			flood.Go(func() {
				took, err := l.ask(t.Context(), fmt.Sprintf("[2001:db8::%d]:1", i), time.Hour)
				if took > wholeLimit || !errors.Is(err, errBusy) && !errors.Is(err, errTooSlow) {
					t.Errorf("an endless job gave %v after %v", err, took)
				}
			})
		}
		for range 20 {
			synctest.Wait()
			if took, err := l.ask(t.Context(), l.otherThan(flooder), time.Millisecond); err != nil || took > quickLimit+time.Millisecond {
				t.Errorf("an ordinary job gave %v after %v", err, took)
			}
		}
		if _, err := l.ask(t.Context(), l.otherThan(flooder), time.Second); err != nil {
			t.Errorf("another's slow job gave %v", err)
		}
		flood.Wait()
	})
}

func TestJobsThatLookSlowDoNotHoldUpTheirOwnAddress(t *testing.T) {
	inLoad(t, func(t *testing.T, l *load) {
		l.looksSlow = true
		var flood sync.WaitGroup
		defer flood.Wait()
		for range 10 {
			flood.Go(func() {
				if _, err := l.ask(t.Context(), "", time.Hour); err == nil {
					t.Error("an endless job has ended")
				}
			})
		}
		synctest.Wait()
		if took, err := l.ask(t.Context(), "", time.Millisecond); err != nil || took != time.Millisecond {
			t.Errorf("an ordinary job gave %v after %v", err, took)
		}
	})
}

func TestSlowJobsAreAnsweredOnHalfACore(t *testing.T) {
	inLoad(t, func(t *testing.T, l *load) {
		const jobs, needs = 3, time.Second
		start := time.Now()
		var all sync.WaitGroup
		for range jobs {
			all.Go(func() {
				if _, err := l.ask(t.Context(), "", needs); err != nil {
					t.Error(err)
				}
			})
		}
		all.Wait()
		if took := time.Since(start); took < (2*jobs-1)*needs {
			t.Errorf("they took only %v", took)
		}
	})
}

func TestAJobStopsWhenItsClientHasGone(t *testing.T) {
	for _, patience := range []time.Duration{quickLimit / 2, slowLimit / 2} {
		inLoad(t, func(t *testing.T, l *load) {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			if _, err := l.ask(ctx, "", time.Hour); err == nil || l.used != patience {
				t.Errorf("it ran for %v and gave %v; the client left after %v", l.used, err, patience)
			}
		})
	}
}

func TestOrdinaryJobThatRunsLateDoesNotQueueBehindSlowOnes(t *testing.T) {
	const address = "192.0.2.1:1"
	inLoad(t, func(t *testing.T, l *load) {
		var flood sync.WaitGroup
		defer flood.Wait()
		for range 10 {
			flood.Go(func() {
				_ = l.run((&http.Request{RemoteAddr: address}).WithContext(t.Context()), true, func(ctx context.Context) error {
					<-ctx.Done()
					return ctx.Err()
				})
			})
		}
		synctest.Wait()
		if took, err := l.ask(t.Context(), address, 2*quickLimit); err != nil || took != 3*quickLimit {
			t.Errorf("it gave %v after %v", err, took)
		}
	})
}

func TestSearchesOfARemoteIndexRunOnceAndSideBySide(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := &load{gate: newGate(true)}
		var visitors sync.WaitGroup
		for range 8 {
			visitors.Go(func() {
				if took, err := l.ask(t.Context(), "192.0.2.1:1", time.Second); err != nil || took != time.Second {
					t.Errorf("behind a proxy, it gave %v after %v", err, took)
				}
			})
		}
		visitors.Wait()
	})
}
