package list

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/internal/panics"
	"github.com/lohisoft/lohibot/internal/pause"
)

// A visit is one site that a worker is crawling. The crawler's hooks find it in their context.
type visit struct {
	*worker
	own *lease

	// borrowed is the lease on the site that a robots.txt redirected into, if any.
	borrowed atomic.Pointer[lease]

	mu      sync.Mutex
	renewed time.Time   // when the last renewal that succeeded was sent
	expiry  *time.Timer // cancels the visit before the database can give the site away
}

func (w *worker) Visit(ctx context.Context, site string) {
	var err error
	panicked := panics.Catch(func() { err = w.visit(ctx, site) }) // a panic in Admit; the crawler catches those of the other hooks
	w.log.Failure(ctx, "visiting", errors.Join(err, panicked), slog.String("site", site))
	if err != nil {
		_ = pause.For(ctx, driver.Tick) // or a database that fails at once would have the worker race through the list
	}
}

func (w *worker) visit(ctx context.Context, site string) error {
	asked := time.Now()
	own, err := w.begin(ctx, site)
	if err != nil {
		return err
	}
	if own == nil {
		w.brake.passedOver()
		return nil
	}
	v := &visit{worker: w, own: own, renewed: asked}
	result, err := v.crawl(ctx, w.crawler.Visit)
	own.metOutage = errors.Is(err, crawler.ErrNetworkDown)
	if own.metOutage {
		w.log.Failure(ctx, "visiting", err, slog.String("site", site)) // the result is Canceled, which counts as no failure
	} else if err != nil {
		w.fail(err)
	}
	if result == nil {
		return nil // the lease runs out, and the site is visited anew
	}
	finishing, done := pause.Outlive(ctx, afterStop)
	defer done()
	v.giveBackBorrowed(finishing)
	return w.finish(finishing, own, result)
}

// begin returns the lease for a site's visit with its seed complete, or nil if there is to be no visit.
func (w *worker) begin(ctx context.Context, site string) (*lease, error) {
	ctx, cancel := context.WithTimeout(ctx, w.cfg.Lease)
	defer cancel()
	l, err := w.take(ctx, site, true)
	if l == nil || err != nil {
		return nil, err
	}
	optedOut, err := w.widestOptOut(ctx, site)
	listed, _ := w.cfg.Crawler.OptOut.Match(site) // an unreadable list, or a match of the site itself, is left to the visit
	at, spent, _ := w.policy.Next(l.standing, l.started)
	switch admit := w.cfg.Crawler.Admit; {
	case err != nil:
		return nil, err
	case at.After(l.started):
		return nil, w.postpone(ctx, l, at.Sub(l.started), false)
	case optedOut != "", isRegistrySuffix(listed):
		return nil, w.postpone(ctx, l, w.cfg.Interval, false)
	case admit != nil && !admit(ctx, site):
		return nil, w.postpone(ctx, l, w.cfg.Interval, true)
	}
	l.seed.Spent, l.standing.Spent = spent, spent
	return l, w.logStart(ctx, l, "")
}

// crawl calls run, and keeps the lease meanwhile. It returns no error for a lost lease or a stop.
func (v *visit) crawl(ctx context.Context, run func(context.Context, crawler.Seed) (*crawler.Result, error)) (*crawler.Result, error) {
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, visitKey{}, v))
	v.expiry = time.AfterFunc(time.Until(v.renewed.Add(v.cfg.Lease)), func() { cancel(errLeaseLost) })
	defer v.expiry.Stop()
	var heartbeat sync.WaitGroup
	defer heartbeat.Wait()
	defer cancel(nil)
	heartbeat.Go(func() { v.keepLease(ctx, cancel) })

	result, err := run(ctx, v.own.seed)
	if _, bad := errors.AsType[*crawler.SeedError](err); bad || ctx.Err() != nil {
		return result, nil
	}
	return result, err
}

// keepLease renews the leases during long pauses and slow responses, when no request does so.
func (v *visit) keepLease(ctx context.Context, lost context.CancelCauseFunc) {
	for pause.For(ctx, v.cfg.Lease/8) == nil {
		v.mu.Lock()
		asked, isFresh := time.Now(), time.Since(v.renewed) < v.cfg.Lease/4
		v.mu.Unlock()
		if isFresh {
			continue
		}
		held, err := v.renew(ctx, v.own)
		if borrowed := v.borrowed.Load(); held && borrowed != nil {
			held, err = v.renew(ctx, borrowed)
			held = held || v.borrowed.Load() != borrowed // given back meanwhile
		}
		if err == nil && held {
			v.extend(asked)
		} else if err == nil {
			lost(errLeaseLost)
		}
	}
}

func (v *visit) extend(asked time.Time) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if asked.After(v.renewed) {
		v.renewed = asked
		v.expiry.Reset(time.Until(asked.Add(v.cfg.Lease)))
	}
}
