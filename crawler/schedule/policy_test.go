package schedule

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

const week = 7 * day

var (
	start  = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	weekly = Policy{Interval: week, Delay: time.Second, Retry: 2 * time.Minute}
)

func result(outcome crawler.Outcome, spent, pages int) *crawler.Result {
	return &crawler.Result{Site: "a.test", Outcome: outcome, Spent: spent, Records: make([]crawler.Record, pages)}
}

func TestNextVisitAfterAResult(t *testing.T) {
	const never = -1
	adaptive, oneOff := weekly, Policy{}
	adaptive.Adaptive = true
	revisit := func(spent int, unchanged bool) *crawler.Result {
		return &crawler.Result{Outcome: crawler.Completed, Spent: spent, Unchanged: unchanged, Records: make([]crawler.Record, 1)}
	}
	waiting := &crawler.Result{Outcome: crawler.Deferred, Spent: 3, NotBefore: start.Add(10 * day)}
	for name, c := range map[string]struct {
		policy      Policy
		before      Standing
		result      *crawler.Result
		least, most time.Duration
		spent       int
	}{
		"whole visit":                   {weekly, Standing{}, result(crawler.Completed, 20, 20), week, week, 0},
		"challenge":                     {weekly, Standing{}, result(crawler.Challenged, 1, 0), week, week, 0},
		"first failure":                 {weekly, Standing{}, result(crawler.Unavailable, 2, 0), time.Minute, 2 * time.Minute, 2},
		"third failure":                 {weekly, Standing{Retries: 2}, result(crawler.Unreachable, 0, 0), 16 * time.Minute, 32 * time.Minute, 0},
		"retry that cannot get further": {weekly, Standing{}, result(crawler.Unavailable, 14, 10), week, week, 0},
		"wait beyond the interval":      {weekly, Standing{}, waiting, 10 * day, 10 * day, 0},
		"canceled":                      {weekly, Standing{Retries: 5}, result(crawler.Canceled, 3, 3), time.Second, time.Second, 3},
		"opted out":                     {weekly, Standing{}, result(crawler.OptedOut, 0, 0), week, week, 0},
		"unchanged":                     {weekly, Standing{}, revisit(6, true), week, week, 0},
		"adaptive, changed":             {adaptive, Standing{Unchanged: 3}, revisit(6, false), week / 2, week / 2, 6},
		"adaptive, little budget left":  {adaptive, Standing{}, revisit(11, false), week, week, 0},
		"adaptive, home page missing":   {adaptive, Standing{}, result(crawler.Completed, 1, 0), week, week, 0},
		"adaptive, unchanged":           {adaptive, Standing{}, revisit(6, true), 2 * week, 2 * week, 0},
		"adaptive, long unchanged":      {adaptive, Standing{Unchanged: 9}, revisit(6, true), 4 * week, 4 * week, 0},
		"one-off, done":                 {oneOff, Standing{}, result(crawler.Completed, 2, 2), never, never, 2},
		"one-off, put off":              {oneOff, Standing{}, waiting, 10 * day, 10 * day, 3},
		"one-off, one request left":     {oneOff, Standing{}, result(crawler.Canceled, 19, 19), 0, 0, 19},
		"one-off, budget used up":       {oneOff, Standing{Spent: 20}, result(crawler.Canceled, 0, 0), never, never, 20},
		"one-off, one host opted out":   {oneOff, Standing{}, result(crawler.OptedOut, 0, 0), 0, 0, 0},
	} {
		at, spent, ok := c.policy.Next(c.policy.After(c.before, c.result, start), start)
		wait := at.Sub(start)
		if !ok {
			wait = never
		}
		if wait < c.least || wait > c.most || spent != c.spent {
			t.Errorf("%s: due in %v with %d spent, want %v to %v with %d", name, wait, spent, c.least, c.most, c.spent)
		}
	}
}

// failUntil lets every visit end in outcome until stop says so, and returns the visits' times.
func failUntil(p Policy, outcome crawler.Outcome, stop func(Standing, []time.Time) bool) (s Standing, visits []time.Time) {
	for now := start; !stop(s, visits); now, _, _ = p.Next(s, now) {
		s = p.After(s, result(outcome, 0, 0), now)
		visits = append(visits, now)
	}
	return s, visits
}

func TestDeadSiteIsDroppedAfterWeeksAndTriedEverMoreRarely(t *testing.T) {
	for interval, latest := range map[time.Duration]time.Duration{time.Second: 6 * week, day: 6 * week, week: 6 * week, 30 * day: 14 * week} {
		p := weekly
		p.Interval = interval
		s, visits := failUntil(p, crawler.Unreachable, func(s Standing, _ []time.Time) bool { return s.IsDead() })
		if took := s.LastFailed.Sub(start); took < 4*week || took > latest || len(visits) < 4 {
			t.Errorf("interval %v: dead after %v and %d visits", interval, took, len(visits))
		}
		if p.After(s, result(crawler.Completed, 1, 1), s.Due).IsDead() {
			t.Errorf("interval %v: still dead after a page", interval)
		}
		_, visits = failUntil(p, crawler.Unreachable, func(_ Standing, visits []time.Time) bool { return len(visits) == 80 })
		var gaps []time.Duration
		for i := range visits[1:] {
			gaps = append(gaps, visits[i+1].Sub(visits[i]))
		}
		if !slices.IsSorted(gaps) || gaps[len(gaps)-1] != longestDead {
			t.Errorf("interval %v: gaps %v", interval, gaps)
		}
	}
}

func TestSiteThatAnswersButGivesNoPageIsDeadToo(t *testing.T) {
	for _, outcome := range []crawler.Outcome{
		crawler.Walled, crawler.Challenged, crawler.Deferred, crawler.TimedOut,
		crawler.Completed, // the home page is missing
		crawler.Moved,     // for now, as to a domain parker
	} {
		s, _ := failUntil(weekly, outcome, func(s Standing, visits []time.Time) bool { return s.IsDead() || len(visits) == 100 })
		if took := s.LastFailed.Sub(start); !s.IsDead() || took < 4*week || took > 6*week || s.Due.Sub(s.LastFailed) < 2*week {
			t.Errorf("%s: after %v, %+v", outcome, took, s)
		}
	}
}

func TestOnlyTheSitesOwnFailuresMakeItDead(t *testing.T) {
	var afterBreak Standing
	for _, at := range []time.Duration{0, time.Minute, time.Hour, day, 400 * day} {
		afterBreak = weekly.After(afterBreak, result(crawler.Unreachable, 0, 0), start.Add(at))
	}
	if afterBreak.IsDead() {
		t.Error("a day of failures and one after a long break made the site dead")
	}
	for _, r := range []*crawler.Result{
		result(crawler.Canceled, 0, 0), result(crawler.Vetoed, 0, 0), result(crawler.Panicked, 0, 0),
		result(crawler.OptedOut, 1, 0), result(crawler.Unavailable, 5, 1), result(crawler.Walled, 4, 1), result(crawler.Deferred, 2, 1),
		{Outcome: crawler.Forbidden, Replace: true}, {Outcome: crawler.Moved, Replace: true},
	} {
		var s Standing
		for i := range 50 {
			s = weekly.After(s, r, start.Add(time.Duration(i)*week))
		}
		if s.DeadFor != 0 || r.Outcome == crawler.Canceled && s.Retries != 0 {
			t.Errorf("a year of %s visits left %+v", r.Outcome, s)
		}
	}
}

// The crawl here is as unkind as it can be: visits crash, overspend, and are made due by hand.
func TestNoSpanOfOneIntervalSeesMoreThanTheBudget(t *testing.T) {
	outcomes := []crawler.Outcome{crawler.Completed, crawler.Completed, crawler.Deferred, crawler.Unavailable, crawler.Unreachable,
		crawler.Canceled, crawler.Vetoed, crawler.OptedOut, crawler.Moved, crawler.TimedOut}
	total := 0
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		upTo := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
		p := Policy{
			Budget: 1 + random.IntN(20), Interval: []time.Duration{0, time.Second, time.Hour, week}[random.IntN(4)],
			Delay: upTo(time.Second), Retry: upTo(time.Minute), Adaptive: random.IntN(2) == 0,
		}
		var s Standing
		var sent []time.Time
		now, promised := start, start
		for range 100 {
			at, spent, ok := p.Next(s, now)
			if !ok {
				break
			}
			if at.Before(promised) || spent >= p.Budget {
				t.Fatalf("seed %d: a visit at %v with %d spent, though the site asked for %v", seed, at, spent, promised)
			}
			now = at
			r := &crawler.Result{Outcome: outcomes[random.IntN(len(outcomes))], Seed: crawler.Seed{Spent: spent}, Unchanged: random.IntN(2) == 0}
			for range random.IntN(25) {
				now = now.Add(upTo(300 * time.Millisecond))
				s, ok = p.Spend(s, now)
				if ok {
					sent = append(sent, now)
					r.Spent++
				}
			}
			if random.IntN(4) > 0 { // or else it crashed
				r.NotBefore = now.Add(upTo(2*p.Interval+time.Second) * time.Duration(random.IntN(2)))
				s, promised = p.After(s, r, now), r.NotBefore
			}
			if random.IntN(4) == 0 {
				s.Due = now
			}
		}
		for i := p.Budget; i < len(sent); i++ {
			if span := sent[i].Sub(sent[i-p.Budget]); p.Interval == 0 || span < p.Interval {
				t.Fatalf("seed %d: %+v allowed %d requests in %v", seed, p, p.Budget+1, span)
			}
		}
		total += len(sent)
	}
	if total < 100_000 {
		t.Errorf("only %d requests were allowed in all", total)
	}
}
