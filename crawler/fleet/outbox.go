package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/pause"
)

// A parcel is a result as the outbox stores it. Its keys are the names of
// Result's fields, which no release changes.
type parcel struct {
	*crawler.Result
	Err string `json:",omitzero"` // hides the Result's, which JSON cannot hold
}

func pack(r *crawler.Result) ([]byte, error) {
	p := parcel{Result: r}
	if r.Err != nil {
		p.Err = r.Err.Error()
	}
	return json.Marshal(p)
}

func unpack(packed []byte) (*crawler.Result, error) {
	p := parcel{Result: new(crawler.Result)}
	err := json.Unmarshal(packed, &p)
	if p.Err != "" {
		p.Result.Err = errors.New(p.Err)
	}
	return p.Result, err
}

// deliver gives a result of the outbox to the sink. If that fails the result
// stays there, and falls due again.
func (w *worker) deliver(ctx context.Context, id int64, r *crawler.Result) error {
	if err := w.put(ctx, r); err != nil {
		return fmt.Errorf("storing %s: %w", r.Site, err)
	}
	_, err := w.pool.Exec(ctx, `DELETE FROM lohibot.outbox WHERE id = $1`, id)
	return err
}

func (w *worker) put(ctx context.Context, r *crawler.Result) (err error) {
	select {
	case w.sinkTurn <- struct{}{}:
		defer func() { <-w.sinkTurn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v", p)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, w.cfg.Lease) // or one that hangs would block every purge
	defer cancel()
	if err := w.withoutOptedOut(ctx, r); err != nil {
		return err
	}
	return w.sink.Put(ctx, r)
}

// redeliver works off the purges, which come first, and the results that a
// sink refused or a dead worker left.
func (w *worker) redeliver(ctx context.Context) error {
	for ctx.Err() == nil {
		var (
			id       int64
			packed   []byte
			started  time.Time
			attempts int
		)
		err := w.pool.QueryRow(ctx, `
			UPDATE lohibot.outbox SET due_at = now() + $1::interval * (1 << least(attempts, 4)), attempts = attempts + 1
			WHERE id = (SELECT id FROM lohibot.outbox WHERE due_at <= now() ORDER BY due_at, id LIMIT 1 FOR UPDATE SKIP LOCKED)
			RETURNING id, result, started, attempts`,
			w.cfg.Lease,
		).Scan(&id, &packed, &started, &attempts)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		} else if err != nil {
			return err
		}
		r, err := unpack(packed)
		if err != nil {
			return fmt.Errorf("row %d of the outbox: %w", id, err)
		}
		if r.Started = started; attempts > 1 && len(r.Purge) > 0 {
			// A domain may have been opted in and crawled since the first try.
			if r.Purge, err = w.listed(ctx, r.Purge); err != nil {
				return err
			}
		}
		delivering, done := pause.Outlive(ctx, afterStop)
		w.report(ctx, "delivering a result", w.deliver(delivering, id, r)) // one that fails must not hold up a purge
		done()
	}
	return nil
}
