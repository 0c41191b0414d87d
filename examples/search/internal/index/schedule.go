package index

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// maxTries bounds the visits in an interval, as those that fail at robots.txt spend no budget.
const maxTries = 10

// putOff are the outcomes after which a site keeps what is left of its budget.
var putOff = []crawler.Outcome{crawler.Deferred, crawler.Unavailable, crawler.Unreachable, crawler.Canceled, crawler.Vetoed}

// A Schedule keeps in the index when each site may be asked again. It counts
// each request before it is sent, so that even a kill gives no budget back.
type Schedule struct {
	Index   *Index
	Revisit time.Duration // from a site's last request to a fresh budget
	Budget  int
	Delay   time.Duration // the crawler's pause, which must hold between visits too
}

// A Standing is where a site stands in a Schedule.
type Standing struct {
	Due     time.Time // the earliest time for a visit
	Spent   int       // of that visit's budget
	MovedTo string    // as of the last visit
}

// visits is a row of the table of that name. Times are as there.
type visits struct {
	latest       int64 // request that spent budget, or end of a visit
	spent, tries int   // these and finished start anew when Revisit has passed since latest
	finished     bool
	notBefore    int64 // for any request
	restUntil    int64 // for a new visit
	movedTo      string
}

func (v *visits) rest(until time.Time) { v.restUntil = max(v.restUntil, until.UnixMicro()) }

// Standing looks a site up.
func (s Schedule) Standing(ctx context.Context, site string) (Standing, error) {
	v, err := s.scan(s.Index.readers.QueryRowContext(ctx, selectVisits, site))
	due := time.UnixMicro(max(v.notBefore, v.restUntil))
	if fresh := s.freshAt(v); s.isUsedUp(v) && fresh.After(due) {
		due = fresh
	}
	return Standing{Due: due, Spent: v.spent, MovedTo: v.movedTo}, err
}

// Spend reports whether a request may be sent, and counts it if so.
func (s Schedule) Spend(ctx context.Context, r crawler.Request) (allowed bool, err error) {
	err = s.Index.write(ctx, s.updating(r.Site, func(v *visits, now time.Time) {
		if now.UnixMicro() < v.notBefore || r.Spends && s.isUsedUp(*v) {
			return
		}
		allowed = true
		v.rest(now.Add(s.Delay))
		if r.Spends {
			v.latest = now.UnixMicro()
			v.spent++
		}
	}))
	return allowed && err == nil, err
}

// Observe notes the wait after a request, in case a kill comes before the result.
func (s Schedule) Observe(ctx context.Context, e crawler.Event) error {
	if e.NotBefore.IsZero() {
		return nil
	}
	site := cmp.Or(crawler.SiteOf(e.URL), e.Site) // they differ if a robots.txt led elsewhere
	return s.Index.write(ctx, s.updating(site, func(v *visits, _ time.Time) { v.rest(e.NotBefore) }))
}

// Put is [Index.Put], and notes the visit in the same transaction.
func (s Schedule) Put(ctx context.Context, r *crawler.Result) error {
	return s.Index.put(ctx, r, 1, s.updating(r.Site, func(v *visits, now time.Time) {
		v.notBefore = max(v.notBefore, r.NotBefore.UnixMicro())
		if onlyPurges(r) { // it may be about one host of a site whose visit is yet to come
			return
		}
		v.latest = now.UnixMicro()
		v.rest(now.Add(s.Delay))
		v.finished, v.movedTo = !slices.Contains(putOff, r.Outcome), r.MovedTo
		if r.Outcome != crawler.Canceled {
			v.tries++
		}
	}))
}

func (s Schedule) isUsedUp(v visits) bool {
	return v.finished || v.spent >= s.Budget || v.tries >= maxTries
}

func (s Schedule) freshAt(v visits) time.Time { return time.UnixMicro(v.latest).Add(s.Revisit) }

const selectVisits = `SELECT latest, spent, tries, finished, not_before, rest_until, moved_to FROM visits WHERE site = ?`

func (s Schedule) scan(row *sql.Row) (v visits, err error) {
	err = row.Scan(&v.latest, &v.spent, &v.tries, &v.finished, &v.notBefore, &v.restUntil, &v.movedTo)
	if errors.Is(err, sql.ErrNoRows) {
		return visits{}, nil
	}
	if !time.Now().Before(s.freshAt(v)) {
		v.spent, v.tries, v.finished = 0, 0, false
	}
	return v, err
}

// updating returns the step of a transaction that applies change to a site's row.
func (s Schedule) updating(site string, change func(v *visits, now time.Time)) func(*txn) {
	return func(t *txn) {
		v, err := s.scan(t.tx.QueryRowContext(t.ctx, selectVisits, site))
		t.check(err)
		change(&v, time.Now())
		t.exec(`REPLACE INTO visits VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, site, v.latest, v.spent, v.tries, v.finished, v.notBefore, v.restUntil, v.movedTo)
	}
}
