package list

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/panics"
	"github.com/lohisoft/lohibot/internal/pause"
)

// deliver gives a result of the outbox to the sink. If that fails the result
// stays there, and falls due again.
func (w *worker) deliver(ctx context.Context, id int64, r *crawler.Result) error {
	if err := w.put(ctx, r); err != nil {
		return fmt.Errorf("storing %s: %w", r.Site, err)
	}
	return w.db.Write(ctx, `DELETE FROM lohibot.outbox WHERE id = @id`, args{"id": id}, nil)
}

func (w *worker) put(ctx context.Context, r *crawler.Result) error {
	select {
	case w.sinkTurn <- struct{}{}:
		defer func() { <-w.sinkTurn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, w.cfg.Lease) // a Put that hangs would block every purge
	defer cancel()
	exclusions, err := w.dropOptedOut(ctx, r)
	if err != nil {
		return err
	}
	// Either r is the purge of these, or its Memory may have been stored just after they were erased.
	var recent []string
	for _, e := range exclusions {
		if !e.Since.Before(r.Started) {
			recent = append(recent, e.Domain)
		}
	}
	if err := w.erase(ctx, recent); err != nil {
		return err
	}
	r.Memory = "" // as in a result that comes from the outbox
	panicked := panics.Catch(func() { err = w.sink.Put(ctx, r) })
	if len(recent) > 0 { // last, as another program can make it wait and fail
		w.report(ctx, "removing opted-out text from the list's storage", w.db.Scrub(ctx))
	}
	return errors.Join(err, panicked)
}

// deliverDue delivers the purges first, and then the results that a sink
// refused or a dead worker left.
func (w *worker) deliverDue(ctx context.Context) error {
	for ctx.Err() == nil {
		var (
			id       int64
			packed   []byte
			started  time.Time
			attempts int
		)
		err := w.db.Write(ctx, `
			UPDATE lohibot.outbox SET due_at = now() + CAST(@lease AS interval) * (1 << least(attempts, 4)), attempts = attempts + 1
			WHERE id = (SELECT id FROM lohibot.outbox WHERE due_at <= now() ORDER BY due_at, id LIMIT 1 FOR UPDATE SKIP LOCKED)
			RETURNING id, result, started, attempts`,
			args{"lease": w.cfg.Lease}, into(&id, &packed, &started, &attempts))
		if err != nil || attempts == 0 {
			return err
		}
		r, err := crawler.UnpackResult(packed)
		if err != nil {
			return fmt.Errorf("row %d of the outbox: %w", id, err)
		}
		r.Started = started
		if attempts > 1 && len(r.Purge) > 0 {
			if err := w.dropUndonePurges(ctx, r); err != nil {
				return err
			}
		}
		delivering, done := pause.Outlive(ctx, afterStop)
		w.report(ctx, "delivering a result", w.deliver(delivering, id, r)) // one that fails must not hold up a purge
		done()
	}
	return nil
}

// dropUndonePurges spares the domains that were opted in after r started, as
// they may have been crawled again. All others stay in r.Purge, also those that
// only a Guard knows to have opted out.
func (l *List) dropUndonePurges(ctx context.Context, r *crawler.Result) error {
	var undone []string
	err := l.db.Read(ctx, `SELECT domain FROM lohibot.opt_ins WHERE domain = ANY(@purge) AND since >= @started`,
		args{"purge": r.Purge, "started": r.Started}, appendTo(&undone))
	r.Purge = slices.DeleteFunc(r.Purge, func(domain string) bool { return slices.Contains(undone, domain) })
	return err
}
