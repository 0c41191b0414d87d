package solo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/internal/sqlite"
	"github.com/lohisoft/lohibot/internal/pause"
)

// ErrBusy is wrapped by the error of a Work on a file that another Work has, or that a fleet has taken over.
var ErrBusy = errors.New("another crawl is working on this list")

func (d *database) Drive(ctx context.Context, steps driver.Steps, cfg driver.Settings) error {
	starting := context.WithoutCancel(ctx) // a stop during the start-up is not an error
	unlock, err := lock(starting, d.path)
	if err != nil {
		return err
	}
	defer unlock()
	if err := d.refuseIfRetired(starting); err != nil {
		return err
	}
	if err := d.takeOver(starting, cfg); err != nil {
		return err
	}
	run(ctx, d, steps, cfg)
	return nil
}

// lock uses SQLite's own file locks, which work on every system and end with the process.
func lock(ctx context.Context, path string) (unlock func(), _ error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	db, err := sqlite.Connect(path+"-lock", "_txlock=exclusive&_busy_timeout=0&_pragma=journal_mode(off)")
	if err != nil {
		return nil, err
	}
	tx, err := db.BeginTx(ctx, nil)
	if sqlite.IsBusy(err) {
		err = ErrBusy
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), db.Close())
	}
	return func() {
		_ = tx.Rollback() // it has written nothing
		db.Close()
	}, nil
}

// takeOver frees what a killed Work was holding. The lock proves that it is
// gone, so nothing need wait for a lease to run out, only for the pause.
func (d *database) takeOver(ctx context.Context, cfg driver.Settings) error {
	if err := d.setInterval(ctx, cfg.Interval); err != nil {
		return err
	}
	return d.Write(ctx, `
		UPDATE lohibot.sites SET lease_until = now(), not_before = greatest(not_before, now() + @delay) WHERE lease_until > now();
		UPDATE lohibot.sites SET wake_at = due_at WHERE wake_at > due_at;
		UPDATE lohibot.outbox SET due_at = 0 WHERE due_at > 0`,
		driver.Args{"delay": cfg.Delay}, nil)
}

// setInterval moves the times that were set by another interval: the end of
// each budget, and each visit that is no retry.
func (d *database) setInterval(ctx context.Context, interval time.Duration) error {
	const change = `(SELECT @interval - coalesce(interval, @interval) FROM lohibot.totals)`
	return d.Write(ctx, `
		UPDATE lohibot.sites SET due_at = due_at + `+change+`, wake_at = CASE WHEN seed IS NOT NULL THEN due_at + `+change+` END
		WHERE `+change+` <> 0 AND epoch > 0 AND put_off = 0 AND due_at >= resets_at;
		UPDATE lohibot.sites SET resets_at = resets_at + `+change+` WHERE `+change+` <> 0 AND spent > 0;
		UPDATE lohibot.totals SET interval = @interval`,
		driver.Args{"interval": interval}, nil)
}

// run starts a visit whenever a site is due and a slot is free, and beside that
// delivers and tidies.
func run(ctx context.Context, d *database, steps driver.Steps, cfg driver.Settings) {
	visiting, cancel := pause.Outlive(ctx, cfg.Grace)
	defer cancel()
	var jobs sync.WaitGroup
	defer jobs.Wait()
	var open atomic.Int64
	slotFreed, committed := make(chan struct{}, 1), make(chan struct{}, 1)

	jobs.Go(func() { cfg.Log.Repeat(ctx, "tidying", time.Second, nil, steps.Tidy) })
	jobs.Go(func() {
		cfg.Log.Repeat(ctx, "reading the outbox", driver.Tick, committed, func(ctx context.Context) error { return d.deliverDue(ctx, steps, cfg) })
	})
	cfg.Log.Repeat(ctx, "looking for due sites", driver.Tick, slotFreed, func(ctx context.Context) error {
		idle := cfg.Concurrency - int(open.Load())
		sites, err := steps.Claim(ctx, idle, idle)
		for _, site := range sites {
			open.Add(1)
			jobs.Go(func() {
				steps.Visit(visiting, site)
				open.Add(-1)
				signal(slotFreed)
				signal(committed)
			})
		}
		return err
	})
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default: // one is waiting already
	}
}

// deliverDue chooses anew after each round of Puts, so that a purge waits for one round at most.
func (d *database) deliverDue(ctx context.Context, steps driver.Steps, cfg driver.Settings) error {
	for ctx.Err() == nil {
		type result struct {
			id                 int64
			refusals, priority int
		}
		var due []result
		// A retry that is due later than the longest wait means that the clock has gone back, so it is due now.
		err := d.Read(ctx, `
			SELECT id, attempts, priority FROM lohibot.outbox WHERE due_at <= now() OR due_at > now() + @longest
			ORDER BY priority, id LIMIT @puts + 0`,
			driver.Args{"longest": driver.LongestRetry(cfg.Lease), "puts": cfg.Puts}, func(row driver.Row) error {
				var r result
				err := row.Scan(&r.id, &r.refusals, &r.priority)
				if len(due) == 0 || r.priority == due[0].priority { // the others wait until the purges are done
					due = append(due, r)
				}
				return err
			})
		if err != nil || len(due) == 0 {
			return err
		}
		var round errgroup.Group
		for _, r := range due {
			round.Go(func() error {
				err := steps.Deliver(ctx, r.id)
				if err == nil {
					return nil
				}
				cfg.Log.Failure(ctx, "delivering a result", err)
				later := driver.Args{"id": r.id, "wait": driver.RetryAfter(cfg.Lease, r.refusals+1)}
				return d.Write(ctx, `UPDATE lohibot.outbox SET due_at = now() + @wait WHERE id = @id`, later, nil)
			})
		}
		if err := round.Wait(); err != nil {
			return err
		}
	}
	return nil
}
