package schedule

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"math"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
)

const (
	defaultBudget = 20
	mostIntervals = 4         // the most Intervals between visits of a site that never changes
	longestDead   = 180 * day // the longest time between visits of a dead site
)

// A Policy is the rule for all sites of a crawl. The zero value is a one-off
// crawl with a budget of 20.
type Policy struct {
	// Budget is the most requests that a site gets in an Interval. The default is 20.
	Budget int

	// Interval is the time from the end of one visit to the next. Zero means a
	// one-off crawl, in which the budget never comes back.
	Interval time.Duration

	// Delay is the crawler's pause, which also holds between two visits.
	Delay time.Duration

	// Retry is about how long a visit that was cut short waits to be made
	// again. Each further retry waits four times as long. With zero, only the
	// result's NotBefore holds a retry back.
	Retry time.Duration

	// Adaptive lets the time between visits depend on whether a site changes. A new or
	// changed site is due after half an Interval, if half its budget is left. A site
	// that stays unchanged is due after two Intervals, then three, then four.
	Adaptive bool
}

// Next returns the earliest time, from now on, at which the site's next visit
// may start, and that visit's [crawler.Seed.Spent]. It returns false if a
// one-off crawl is done with the site.
func (p Policy) Next(s Standing, now time.Time) (at time.Time, spent int, ok bool) {
	at = later(now, later(s.Due, s.NotBefore))
	isUsedUp := s.spentAt(at) >= p.budget()
	if p.Interval == 0 && (s.Finished || isUsedUp) {
		return time.Time{}, s.Spent, false
	}
	if isUsedUp {
		at = later(at, s.ResetsAt)
	}
	return at, s.spentAt(at), true
}

// Spend counts a request that is about to be sent. If the budget is used up it
// returns s and false, and the request must not be sent.
func (p Policy) Spend(s Standing, now time.Time) (_ Standing, ok bool) {
	spent := s.spentAt(now)
	if spent >= p.budget() {
		return s, false
	}
	return p.withSpent(s, spent+1, now), true
}

// After returns the standing after a visit that ended now. It counts any of the
// visit's requests that [Policy.Spend] has not counted.
//
// A visit that was cut short is made again on what is left of the budget. With
// the result's Memory, it goes on from where it stopped.
//
// A visit has failed if its result has no Records and Replace is not set. It makes no
// difference whether the site is down, shuts the crawler out or only asks it to wait. A site
// that keeps failing is tried ever more rarely, down to twice a year. A visit that the crawl
// itself ended, such as a Canceled or Vetoed one, is no failure.
func (p Policy) After(s Standing, r *crawler.Result, now time.Time) Standing {
	if r.Spent > 0 {
		s = p.withSpent(s, max(s.Spent, r.Seed.Spent+r.Spent), now)
	}
	s = s.Wait(r.NotBefore)
	if r.Outcome == crawler.OptedOut && r.Spent == 0 {
		// Perhaps only the seed's host has opted out, and another seed leads to the rest.
		s.Due = later(s.Due, now.Add(p.Interval))
		return s
	}
	s = s.Wait(now.Add(p.Delay))

	switch {
	case endedByUs(r): // so we have not learned whether the site works
	case len(r.Records) == 0 && !r.Replace:
		s = s.failed(now)
	default:
		s = s.answered()
	}

	switch {
	case !p.isWorthRetrying(s, r, now):
		s.Retries, s.Finished = 0, p.Interval == 0
		s.Unchanged = unchangedInARow(s, r)
		s.Due = now.Add(p.revisitAfter(s, r, now))
	case r.Outcome == crawler.Canceled:
		s.Due = now
	default:
		s.Due = now.Add(p.retryAfter(s, r.Site, now))
		s.Retries++
	}
	return s
}

func (p Policy) budget() int { return cmp.Or(p.Budget, defaultBudget) }

func (p Policy) withSpent(s Standing, spent int, now time.Time) Standing {
	s.Spent = spent
	if p.Interval > 0 {
		s.ResetsAt = now.Add(p.Interval)
	}
	return s
}

func endedByUs(r *crawler.Result) bool {
	switch r.Outcome {
	case crawler.Canceled, crawler.Vetoed, crawler.Panicked, crawler.OptedOut:
		return true
	}
	return false
}

func (p Policy) isWorthRetrying(s Standing, r *crawler.Result, now time.Time) bool {
	switch r.Outcome {
	case crawler.Deferred, crawler.Unavailable, crawler.Unreachable, crawler.Vetoed, crawler.Canceled:
	default:
		return false
	}
	left := p.budget() - s.spentAt(now)
	if p.Interval == 0 {
		return left > 0 // there will be no other chance
	}
	if revisit.CanContinue(string(r.Memory)) {
		return left > 1 // a retry spends one request on the home page before it goes on
	}
	return left > min(len(r.Records), r.Spent) // a retry starts over, so it needs more requests than these pages took
}

func unchangedInARow(s Standing, r *crawler.Result) int {
	if r.Unchanged {
		return s.Unchanged + 1
	}
	return 0
}

func (p Policy) revisitAfter(s Standing, r *crawler.Result, now time.Time) time.Duration {
	switch {
	case p.Adaptive && r.Unchanged:
		return max(p.Interval, p.Interval*time.Duration(min(s.Unchanged+1, mostIntervals))) // max, in case of overflow
	case p.Adaptive && r.Outcome == crawler.Completed && s.FirstFailed.IsZero() && s.spentAt(now) <= p.budget()/2:
		return p.Interval / 2
	}
	return p.longestWait(s, now)
}

func (p Policy) retryAfter(s Standing, site string, now time.Time) time.Duration {
	// A factor from 0.5 to 1, made from the site's name, keeps two sites that got in
	// each other's way from retrying at the same time again.
	jitter := 0.5 + float64(crc32.ChecksumIEEE(fmt.Append(nil, s.Retries, site))%1000)/2000
	backOff := float64(p.Retry) * math.Pow(4, float64(min(s.Retries, 32))) * jitter
	longest := p.longestWait(s, now)
	if p.Interval == 0 {
		longest = longestDead
	}
	return time.Duration(min(backOff, float64(longest)))
}

// longestWait is the Interval, or half the time that the site has been failing if that is more.
func (p Policy) longestWait(s Standing, now time.Time) time.Duration {
	if s.FirstFailed.IsZero() {
		return p.Interval
	}
	return max(p.Interval, min(now.Sub(s.FirstFailed)/2, longestDead))
}
