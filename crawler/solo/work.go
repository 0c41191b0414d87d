package solo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/internal/pause"
)

// ErrBusy is wrapped by the error of a Work on a file that another Work has.
var ErrBusy = errors.New("another crawl is working on this list")

func (d *database) Drive(ctx context.Context, steps driver.Steps, cfg driver.Settings) error {
	starting := context.WithoutCancel(ctx) // a stop this early is no error either
	unlock, err := lock(starting, d.path)
	if err != nil {
		return err
	}
	defer unlock()
	if err := d.takeOver(starting, cfg); err != nil {
		return err
	}
	return steps.Run(ctx, func(ctx context.Context) error {
		dispatch(ctx, steps, cfg)
		return nil
	})
}

// lock uses SQLite's own file locks, which work on every system and end with the process.
func lock(ctx context.Context, path string) (unlock func(), _ error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	db, err := connect(path+"-lock", 1, "_txlock=exclusive&_busy_timeout=0&_pragma=journal_mode(off)")
	if err != nil {
		return nil, err
	}
	tx, err := db.BeginTx(ctx, nil)
	if isBusy(err) {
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
		UPDATE lohibot.outbox SET due_at = now() WHERE due_at > now()`,
		driver.Args{"delay": cfg.Crawler.Limits.Delay}, nil)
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

// dispatch starts a visit whenever a site is due and a slot is free.
func dispatch(ctx context.Context, steps driver.Steps, cfg driver.Settings) {
	visiting, cancel := pause.Outlive(ctx, cfg.Grace)
	defer cancel()
	var visits sync.WaitGroup
	defer visits.Wait()
	var open atomic.Int64
	slotFreed := make(chan struct{}, 1)

	steps.Repeat(ctx, "looking for due sites", slotFreed, func(ctx context.Context) error {
		idle := cfg.Crawler.Concurrency - int(open.Load())
		sites, err := steps.Claim(ctx, idle, idle)
		for _, site := range sites {
			open.Add(1)
			visits.Go(func() {
				steps.Visit(visiting, site)
				open.Add(-1)
				select {
				case slotFreed <- struct{}{}:
				default:
				}
			})
		}
		return err
	})
}
