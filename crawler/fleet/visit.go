package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/pause"
)

// A visit is one site in a worker's hands. The crawler's hooks find it in their context.
type visit struct {
	*worker
	own *lease

	// borrowed is on the site that a robots.txt redirected into, if any.
	borrowed atomic.Pointer[lease]

	mu      sync.Mutex
	renewed time.Time   // when the last renewal that succeeded was sent
	expiry  *time.Timer // cancels the visit before the database can give the site away
}

type visitKey struct{}

func withFleetHooks(cfg crawler.Config) crawler.Config {
	guard, observe := cfg.Guard, cfg.Observe
	cfg.Guard = func(ctx context.Context, r crawler.Request) error {
		if guard != nil {
			if err := guard(ctx, r); err != nil {
				return err
			}
		}
		return ctx.Value(visitKey{}).(*visit).guard(ctx, r)
	}
	cfg.Observe = func(ctx context.Context, e crawler.Event) {
		ctx.Value(visitKey{}).(*visit).observe(ctx, e)
		if observe != nil {
			observe(ctx, e)
		}
	}
	return cfg
}

func (w *worker) visit(ctx context.Context, site string) error {
	asked := time.Now()
	taking, cancel := context.WithTimeout(ctx, w.cfg.Lease)
	defer cancel()
	own, err := w.take(taking, site, "")
	if own == nil || err != nil {
		return err
	}
	if admit := w.cfg.Crawler.Admit; own.optedOut || own.seed.Spent >= w.cfg.Crawler.Budget || admit != nil && !admit(ctx, site) {
		return w.passOver(taking, own)
	}

	v := &visit{worker: w, own: own, renewed: asked}
	result, err := v.crawl(ctx)
	if err != nil {
		w.stop(err)
	}
	if result == nil {
		return nil // the lease runs out, and the site is visited anew
	}
	finishing, done := pause.Outlive(ctx, afterStop)
	defer done()
	v.giveBackBorrowed(finishing)
	return v.finish(finishing, result)
}

// crawl returns an error only if it should stop the worker.
func (v *visit) crawl(ctx context.Context) (*crawler.Result, error) {
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, visitKey{}, v))
	v.expiry = time.AfterFunc(time.Until(v.renewed.Add(v.cfg.Lease)), func() { cancel(errLeaseLost) })
	defer v.expiry.Stop()
	var heartbeat sync.WaitGroup
	defer heartbeat.Wait()
	defer cancel(nil)
	heartbeat.Go(func() { v.keepLease(ctx, cancel) })

	result, err := v.crawler.Visit(ctx, v.own.seed)
	if _, bad := errors.AsType[*crawler.SeedError](err); bad || ctx.Err() != nil {
		return result, nil
	}
	return result, err
}

// keepLease covers long pauses and slow responses. In between, the guard renews.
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

func (v *visit) guard(ctx context.Context, r crawler.Request) error {
	if borrowed := v.borrowed.Load(); borrowed != nil && borrowed.site != r.Site {
		v.giveBackBorrowed(ctx)
	}
	if r.Site != v.own.site {
		return v.guardBorrowed(ctx, r)
	}
	var refusal error
	err := persist(ctx, func() (err error) {
		asked := time.Now()
		if refusal, err = v.spend(ctx, v.own, r); err == nil && refusal == nil {
			v.extend(asked)
		}
		return err
	})
	return cmp.Or(err, refusal)
}

// guardBorrowed does not wait for the other site, or two sites that redirect
// into each other would wait for ever.
func (v *visit) guardBorrowed(ctx context.Context, r crawler.Request) (err error) {
	borrowed := v.borrowed.Load()
	if borrowed == nil {
		if borrowed, err = v.take(ctx, r.Site, v.own.site); err != nil {
			return err
		}
	}
	if borrowed == nil {
		return fmt.Errorf("robots.txt redirects to %s, which is being visited or must be left alone", r.Site)
	}
	v.borrowed.Store(borrowed)
	refusal, err := v.spend(ctx, borrowed, r)
	return cmp.Or(err, refusal)
}

func (v *visit) giveBackBorrowed(ctx context.Context) {
	if borrowed := v.borrowed.Swap(nil); borrowed != nil {
		v.report(ctx, "releasing "+borrowed.site, v.giveBack(ctx, borrowed)) // or it runs out
	}
}

// observe stores any wait beyond the plain pause at once, so that it survives a crash.
func (v *visit) observe(ctx context.Context, e crawler.Event) {
	if e.Kind != crawler.Requested || time.Until(e.NotBefore) <= v.cfg.Crawler.Limits.Delay {
		return
	}
	site := v.own.site
	if borrowed := v.borrowed.Load(); borrowed != nil {
		site = borrowed.site
	}
	v.report(ctx, "storing the wait of "+site, persist(ctx, func() error { return v.noteWait(ctx, site, e.NotBefore) }))
}

// persist tries a statement until it succeeds or ctx ends. One that succeeded
// unheard runs twice, which for spend errs on the site's side.
func persist(ctx context.Context, try func() error) error {
	for {
		if err := try(); err == nil || pause.For(ctx, tick) != nil {
			return err
		}
	}
}
