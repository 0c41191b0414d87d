package fleet

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// finish commits the result if the lease's epoch is still the site's, and delivers it.
func (v *visit) finish(ctx context.Context, r *crawler.Result) error {
	packed, err := pack(r)
	if err != nil {
		return err
	}
	var moved entries
	if r.MovedTo != "" && r.Seed.Moves < crawler.MaxMoves {
		if err := moved.add(r.MovedTo); err != nil {
			return err
		}
	}
	detail := ""
	if r.Err != nil { // it may hold a server's bytes
		detail = strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf("%.500s", r.Err), "\x00", ""), "?")
	}
	next, putOff := v.nextVisit(r)

	var id *int64
	err = persist(ctx, func() error {
		attempt, cancel := context.WithTimeout(ctx, v.cfg.Lease)
		defer cancel()
		if len(moved.sites) > 0 { // on its own, or two sites that moved to each other could deadlock
			if _, err := v.pool.Exec(attempt, addSites, moved.sites, moved.seeds, r.Seed.Moves+1); err != nil {
				return err
			}
		}
		// Of a stale worker's row, only not_before changes.
		return v.pool.QueryRow(attempt, `
			WITH site AS (
				UPDATE lohibot.sites
				SET not_before  = greatest(not_before, now() + $3),
					lease_until = CASE WHEN epoch = $2 THEN now() ELSE lease_until END,
					due_at      = CASE WHEN epoch = $2 THEN greatest(not_before, now() + $3, now() + $4) ELSE due_at END,
					wake_at     = CASE WHEN epoch = $2 THEN greatest(not_before, now() + $3, now() + $4) ELSE wake_at END,
					put_off     = CASE WHEN epoch = $2 THEN $5 ELSE put_off END,
					outcome     = CASE WHEN epoch = $2 THEN $6 ELSE outcome END
				WHERE site = $1
				RETURNING epoch = $2 AS current
			), logged AS (
				UPDATE lohibot.visits SET outcome = $6, error = $7, pages = $8
				WHERE site = $1 AND epoch = $2 AND (SELECT current FROM site)
			), queued AS (
				INSERT INTO lohibot.outbox (result, started, due_at) SELECT $9, $10, now() + $11 FROM site WHERE current
				RETURNING id
			)
			SELECT (SELECT id FROM queued)`,
			v.own.site, v.own.epoch, max(time.Until(r.NotBefore), v.cfg.Crawler.Limits.Delay), next, putOff,
			r.Outcome, detail, len(r.Records), packed, v.own.started, v.cfg.Lease,
		).Scan(&id)
	})
	if err != nil {
		return fmt.Errorf("the result is lost: %w", err)
	}
	if id == nil {
		return fmt.Errorf("the result is dropped: %w", errLeaseLost)
	}
	r.Started = v.own.started
	return v.deliver(ctx, *id, r)
}

// nextVisit returns how soon the site is due again. One that could not be read
// is tried sooner, on what is left of its budget, each time four times later.
// That starts from the home page, so it is pointless if it cannot get further.
func (v *visit) nextVisit(r *crawler.Result) (after time.Duration, putOff int) {
	switch r.Outcome {
	case crawler.Deferred, crawler.Unavailable, crawler.Unreachable, crawler.Vetoed, crawler.Canceled:
		if left := v.cfg.Crawler.Budget - r.Seed.Spent - r.Spent; left <= len(r.Records) {
			break
		}
		// Jitter parts two sites that keep finding each other busy.
		backOff := float64(v.cfg.Lease) * math.Pow(4, float64(v.own.putOff)) * (1 + rand.Float64()) / 2
		return time.Duration(min(backOff, float64(v.cfg.Interval))), v.own.putOff + 1
	}
	return v.cfg.Interval, 0
}
