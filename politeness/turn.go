package politeness

import (
	"context"
	"net/http"
	"net/netip"
	"time"

	"golang.org/x/time/rate"

	"github.com/lohisoft/lohibot/internal/httpheader"
	"github.com/lohisoft/lohibot/internal/internet"
	"github.com/lohisoft/lohibot/internal/pause"
)

const (
	maxDoublings = 10
	remembered   = 10 * time.Minute // how long back-off and Crawl-delay outlive a site's wait
)

// A site's fields, but for turn, are guarded by Limiter.mu.
type site struct {
	turn       semaphore
	users      int
	lastEnd    time.Time
	notBefore  time.Time // only ClearWait moves it earlier
	crawlDelay time.Duration
	doublings  int
	floor      time.Duration // of the pause, once the site is known to have a public address
}

// pause returns the site's pause without back-off.
func (s *site) pause(delay time.Duration) time.Duration { return max(delay, s.crawlDelay, s.floor) }

func (s *site) putOff(afterLastEnd time.Duration) {
	if t := s.lastEnd.Add(afterLastEnd); t.After(s.notBefore) {
		s.notBefore = t
	}
}

func (s *site) setCrawlDelay(d time.Duration) {
	s.crawlDelay = min(d, httpheader.LongestWait)
	if s.lastEnd.IsZero() { // we do not know when the last response ended, so assume just now
		s.lastEnd = time.Now()
	}
	s.putOff(s.crawlDelay)
}

func (s *site) idle(now time.Time) bool {
	until := s.notBefore
	if s.doublings > 0 || s.crawlDelay > 0 {
		until = until.Add(remembered)
	}
	return s.users == 0 && now.After(until)
}

type address struct {
	slots semaphore
	rate  *rate.Limiter
	users int // guarded by Limiter.mu
}

type semaphore chan struct{}

// A Turn is the right to send one request to a site. The first call of
// [Turn.Done] or [Turn.Cancel] ends it and later ones do nothing, so Cancel can
// be deferred.
type Turn struct {
	limiter *Limiter
	site    *site
	address *address
	held    []semaphore
	ended   bool // guarded by Limiter.mu
}

// wait takes a slot of the address only after the site's pause, so that a pausing
// site does not hold up other sites on that address.
func (t *Turn) wait(ctx context.Context, addr netip.Addr, patience time.Duration) error {
	l := t.limiter
	if err := t.acquire(ctx, t.site.turn); err != nil {
		return err
	}
	t.noteAddress(addr)
	for { // SetCrawlDelay may lengthen the pause meanwhile
		l.mu.Lock()
		notBefore := t.site.notBefore
		l.mu.Unlock()
		left := time.Until(notBefore)
		if left <= 0 {
			break
		}
		if left > patience {
			return &TooSoonError{notBefore}
		}
		if err := pause.For(ctx, left); err != nil {
			return err
		}
	}
	if !addr.IsValid() {
		return waitRate(ctx, l.total)
	}
	l.mu.Lock()
	t.address = l.address(addr)
	t.address.users++
	l.mu.Unlock()
	if err := t.acquire(ctx, t.address.slots); err != nil {
		return err
	}
	if err := waitRate(ctx, l.total); err != nil {
		return err
	}
	return waitRate(ctx, t.address.rate)
}

// noteAddress raises the site's pause to internet.LeastPause if addr is public and
// the Delay is shorter than that. It reports whether it did.
func (t *Turn) noteAddress(addr netip.Addr) (raised bool) {
	if t.limiter.limits.Delay >= internet.LeastPause || !internet.IsPublic(addr) {
		return false
	}
	t.limiter.mu.Lock()
	defer t.limiter.mu.Unlock()
	t.site.floor = internet.LeastPause
	t.site.putOff(t.site.floor)
	return true
}

func (t *Turn) acquire(ctx context.Context, s semaphore) error {
	select {
	case s <- struct{}{}:
		t.held = append(t.held, s)
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// waitRate differs from [rate.Limiter.Wait] in failing only once ctx has ended.
func waitRate(ctx context.Context, r *rate.Limiter) error {
	reservation := r.Reserve()
	err := pause.For(ctx, reservation.Delay())
	if err != nil {
		reservation.Cancel()
	}
	return err
}

// Done ends the turn and starts the pause. Call it when the body has been read
// or given up, with the response's status and headers, or with status 0 after a
// network error.
//
// Status 0, 429 and 5xx double the pause, up to ten times in a row; any other status
// undoes one doubling. A Retry-After that is longer than the pause replaces it.
func (t *Turn) Done(status int, header http.Header) {
	asked := httpheader.RetryAfter(header)
	t.end(func(s *site) {
		if status == 0 || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError {
			s.doublings = min(s.doublings+1, maxDoublings)
		} else {
			s.doublings = max(s.doublings-1, 0)
		}
		base := s.pause(t.limiter.limits.Delay)
		s.lastEnd = time.Now()
		s.putOff(max(asked, base, min(base, httpheader.LongestWait>>s.doublings)<<s.doublings))
	})
}

// Cancel ends a turn in which nothing was sent.
func (t *Turn) Cancel() { t.end(func(*site) {}) }

func (t *Turn) end(update func(*site)) {
	t.limiter.mu.Lock()
	defer t.limiter.mu.Unlock()
	if t.ended {
		return
	}
	t.ended = true
	update(t.site)
	t.site.users--
	if t.address != nil {
		t.address.users--
	}
	for _, s := range t.held {
		<-s
	}
}
