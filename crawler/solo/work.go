package solo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/list"
	"github.com/lohisoft/lohibot/internal/pause"
)

// ErrBusy is wrapped by the error of a Work on a file that another Work has.
var ErrBusy = errors.New("another crawl is working on this list")

// Work visits due sites and gives the results to sink, one Put at a time, until
// ctx ends. It then takes no more sites, lets the open visits run for
// [Config.Grace], stores what they have, and returns nil. While it runs it holds
// a lock on an empty file beside the list, whose name ends in "-lock".
//
// It outlasts a full disk, and a sink or a network that is down. Their errors
// go to the crawler's Logger, a refused result is delivered again later, and no
// new site is visited while many are being refused. Work returns an error only
// if it cannot start, or if [crawler.Crawler.Visit] fails for another reason
// than the network.
func (l *List) Work(ctx context.Context, cfg Config, sink crawler.Sink) error {
	worker, err := l.list.NewWorker(list.Config(cfg), sink)
	if err != nil {
		return err
	}
	starting := context.WithoutCancel(ctx) // a stop this early is no error either
	unlock, err := lock(starting, l.path)
	if err != nil {
		return wrap(err)
	}
	defer unlock()
	if err := l.takeOver(starting, worker.Config()); err != nil {
		return wrap(err)
	}
	return worker.Run(ctx, func(ctx context.Context) error {
		dispatch(ctx, worker)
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
func (l *List) takeOver(ctx context.Context, cfg list.Config) error {
	if err := l.setInterval(ctx, cfg.Interval); err != nil {
		return err
	}
	return l.db.Write(ctx, `
		UPDATE lohibot.sites SET lease_until = now(), not_before = greatest(not_before, now() + @delay) WHERE lease_until > now();
		UPDATE lohibot.sites SET wake_at = due_at WHERE wake_at > due_at;
		UPDATE lohibot.outbox SET due_at = now() WHERE due_at > now()`,
		list.Args{"delay": cfg.Crawler.Limits.Delay}, nil)
}

// setInterval moves the times that were set by another interval: the end of
// each budget, and each visit that is no retry.
func (l *List) setInterval(ctx context.Context, interval time.Duration) error {
	const change = `(SELECT @interval - coalesce(interval, @interval) FROM lohibot.totals)`
	return l.db.Write(ctx, `
		UPDATE lohibot.sites SET due_at = due_at + `+change+`, wake_at = CASE WHEN seed IS NOT NULL THEN due_at + `+change+` END
		WHERE `+change+` <> 0 AND epoch > 0 AND put_off = 0 AND due_at >= resets_at;
		UPDATE lohibot.sites SET resets_at = resets_at + `+change+` WHERE `+change+` <> 0 AND spent > 0;
		UPDATE lohibot.totals SET interval = @interval`,
		list.Args{"interval": interval}, nil)
}

// dispatch starts a visit whenever a site is due and a slot is free.
func dispatch(ctx context.Context, worker *list.Worker) {
	cfg := worker.Config()
	visiting, cancel := pause.Outlive(ctx, cfg.Grace)
	defer cancel()
	var visits sync.WaitGroup
	defer visits.Wait()
	var open atomic.Int64
	slotFreed := make(chan struct{}, 1)

	worker.Repeat(ctx, "looking for due sites", slotFreed, func(ctx context.Context) error {
		idle := cfg.Crawler.Concurrency - int(open.Load())
		sites, err := worker.Claim(ctx, idle, idle)
		for _, site := range sites {
			open.Add(1)
			visits.Go(func() {
				worker.Visit(visiting, site)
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
