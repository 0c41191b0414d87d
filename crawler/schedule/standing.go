package schedule

import "time"

const (
	deadAfter = 28 * day

	// mostPerFailure is the most that one failed visit adds to DeadFor. So even after a
	// long break in the crawl, it takes four failed visits to make a site dead.
	mostPerFailure = 10 * day

	day = 24 * time.Hour
)

// A Standing is what a [Policy] needs to know of a site's past. The zero value
// is a site that has never been asked.
type Standing struct {
	Spent    int       // requests that count against the budget
	ResetsAt time.Time // when they stop counting; zero in a one-off crawl

	NotBefore time.Time // no request may be sent before this
	Due       time.Time // when the next visit is wanted
	Finished  bool      // a one-off crawl is done with the site

	Retries   int // visits in a row that had to be made again
	Unchanged int // visits in a row that found nothing new

	// These describe the current run of failed visits, and are zero
	// if there is none. Each failure adds the time since LastFailed to DeadFor, up to 10
	// days. If your own network may have been down, clear LastFailed, so that this time
	// is not held against the site.
	FirstFailed, LastFailed time.Time
	DeadFor                 time.Duration
}

// IsDead reports whether the site's pages should leave the index: it has failed
// for four weeks, over at least four visits. [Policy.After] says what a failure is.
func (s Standing) IsDead() bool { return s.DeadFor >= deadAfter }

// Wait returns s with no request allowed before t. It never shortens a wait.
func (s Standing) Wait(t time.Time) Standing {
	s.NotBefore = later(s.NotBefore, t)
	return s
}

// spentAt returns how many requests count against the budget at time t.
func (s Standing) spentAt(t time.Time) int {
	if s.ResetsAt.IsZero() || t.Before(s.ResetsAt) {
		return s.Spent
	}
	return 0
}

func (s Standing) failed(now time.Time) Standing {
	if s.FirstFailed.IsZero() {
		s.FirstFailed = now
	}
	if !s.LastFailed.IsZero() {
		s.DeadFor += min(max(now.Sub(s.LastFailed), 0), mostPerFailure)
	}
	s.LastFailed = now
	return s
}

func (s Standing) answered() Standing {
	s.FirstFailed, s.LastFailed, s.DeadFor = time.Time{}, time.Time{}, 0
	return s
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
