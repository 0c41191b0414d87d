package fleet

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// Each change of a lease is one statement, so a frozen process holds no lock.
// All times are the database's.

const visitsKept = 30 // in a site's history

var errLeaseLost = errors.New("the lease on the site has run out")

// A lease is the right to ask one site, for as long as its epoch is the row's.
type lease struct {
	site     string
	epoch    int64
	started  time.Time
	seed     crawler.Seed
	putOff   int
	optedOut bool // the whole site
}

// take returns a lease on a site that nobody has and whose wait is over, or nil.
// Via is empty for the site's own visit, which must also be due.
//
// The row's lease outlasts the worker's by the delay, which keeps the pause
// after the last request of a worker that died.
func (w *worker) take(ctx context.Context, site, via string) (*lease, error) {
	l := &lease{site: site}
	err := w.pool.QueryRow(ctx, `
		WITH taken AS (
			INSERT INTO lohibot.sites AS s (site, epoch, lease_until) VALUES ($1, 1, now() + $4)
			ON CONFLICT (site) DO UPDATE
			SET epoch = s.epoch + 1, lease_until = now() + $4, spent = CASE WHEN s.resets_at <= now() THEN 0 ELSE s.spent END
			WHERE s.lease_until <= now() AND s.not_before <= now() AND ($2 <> '' OR s.due_at <= now())
			RETURNING *
		), logged AS (
			INSERT INTO lohibot.visits (site, epoch, worker, via) SELECT site, epoch, $3, $2 FROM taken
		), pruned AS (
			DELETE FROM lohibot.visits WHERE site = $1 AND epoch <= (SELECT epoch FROM taken) - $5
		)
		SELECT epoch, now(), coalesce(seed, ''), moves, spent, put_off,
			EXISTS (SELECT FROM lohibot.opt_outs WHERE domain = ANY($6))
		FROM taken`,
		site, via, w.cfg.Name, w.rowLease(), visitsKept, weburl.Domains(site),
	).Scan(&l.epoch, &l.started, &l.seed.URL, &l.seed.Moves, &l.seed.Spent, &l.putOff, &l.optedOut)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return l, err
}

func (w *worker) rowLease() time.Duration { return w.cfg.Lease + w.cfg.Crawler.Limits.Delay }

// spend is the check before each request, and renews the lease. A refusal is
// the database's answer; an error is its silence.
func (w *worker) spend(ctx context.Context, l *lease, r crawler.Request) (refusal, err error) {
	cost := 0
	if r.Spends {
		cost = 1
	}
	var optedOut *string
	var held, paid bool
	err = w.pool.QueryRow(ctx, `
		WITH opted_out AS (
			SELECT domain FROM lohibot.opt_outs WHERE domain = ANY($3) ORDER BY length(domain) LIMIT 1
		), paid AS (
			UPDATE lohibot.sites
			SET lease_until = now() + $6, spent = spent + $4, resets_at = CASE WHEN $4 > 0 THEN now() + $7 ELSE resets_at END
			WHERE site = $1 AND epoch = $2 AND lease_until > now() AND spent + $4 <= $5 AND NOT EXISTS (SELECT FROM opted_out)
			RETURNING site
		), logged AS (
			UPDATE lohibot.visits SET requests = requests + $4 WHERE site = $1 AND epoch = $2 AND $4 > 0 AND EXISTS (SELECT FROM paid)
		)
		SELECT (SELECT domain FROM opted_out), EXISTS (SELECT FROM paid),
			EXISTS (SELECT FROM lohibot.sites WHERE site = $1 AND epoch = $2 AND lease_until > now())`,
		l.site, l.epoch, weburl.Domains(weburl.URL(r.URL).Host()), cost, w.cfg.Crawler.Budget, w.rowLease(), w.cfg.Interval,
	).Scan(&optedOut, &paid, &held)
	switch {
	case err != nil, paid:
		return nil, err
	case optedOut != nil:
		return &crawler.OptOutError{Domain: *optedOut}, nil
	case held:
		return fmt.Errorf("the budget of %s for this interval is spent", l.site), nil
	}
	return errLeaseLost, nil
}

// renew reports whether the lease was still held.
func (w *worker) renew(ctx context.Context, l *lease) (bool, error) {
	tag, err := w.pool.Exec(ctx, `UPDATE lohibot.sites SET lease_until = now() + $3 WHERE site = $1 AND epoch = $2 AND lease_until > now()`,
		l.site, l.epoch, w.rowLease())
	return tag.RowsAffected() == 1, err
}

// noteWait needs no lease: a site's wait holds, whoever was told of it.
func (w *worker) noteWait(ctx context.Context, site string, notBefore time.Time) error {
	_, err := w.pool.Exec(ctx, `
		UPDATE lohibot.sites
		SET not_before = greatest(not_before, now() + $2), wake_at = CASE WHEN seed IS NOT NULL THEN greatest(wake_at, now() + $2) END
		WHERE site = $1`,
		site, time.Until(notBefore))
	return err
}

// giveBack ends a lease that was taken for another site's robots.txt.
func (w *worker) giveBack(ctx context.Context, l *lease) error {
	_, err := w.pool.Exec(ctx, `UPDATE lohibot.sites SET lease_until = now(), not_before = greatest(not_before, now() + $3) WHERE site = $1 AND epoch = $2`,
		l.site, l.epoch, w.cfg.Crawler.Limits.Delay)
	return err
}

// passOver ends a lease without a visit, until the budget is back or, if it is
// not the budget that is lacking, for an interval.
func (w *worker) passOver(ctx context.Context, l *lease) error {
	_, err := w.pool.Exec(ctx, `
		WITH unlogged AS (DELETE FROM lohibot.visits WHERE site = $1 AND epoch = $2)
		UPDATE lohibot.sites
		SET lease_until = now(), (due_at, wake_at) = (SELECT t, t FROM (SELECT CASE WHEN spent >= $3 THEN resets_at ELSE now() + $4 END) AS next (t))
		WHERE site = $1 AND epoch = $2`,
		l.site, l.epoch, w.cfg.Crawler.Budget, w.cfg.Interval)
	return err
}
