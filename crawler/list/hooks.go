package list

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
)

type visitKey struct{}

// withHooks puts the list's Guard after the caller's, and its Observe before.
func withHooks(cfg crawler.Config) crawler.Config {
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

func (v *visit) guard(ctx context.Context, r crawler.Request) error {
	if borrowed := v.borrowed.Load(); borrowed != nil && borrowed.site != r.Site {
		v.giveBackBorrowed(ctx)
	}
	if r.Site != v.own.site {
		return v.guardBorrowed(ctx, r)
	}
	var refusal error
	err := v.log.Retry(ctx, "counting a request", func(ctx context.Context) (err error) {
		asked := time.Now()
		refusal, err = v.spend(ctx, v.own, r)
		if err == nil && refusal == nil {
			v.extend(asked)
		}
		return err
	})
	return cmp.Or(err, refusal)
}

func (v *visit) guardBorrowed(ctx context.Context, r crawler.Request) error {
	if v.borrowed.Load() == nil {
		if err := v.borrow(ctx, r.Site); err != nil {
			return err
		}
	}
	refusal, err := v.spend(ctx, v.borrowed.Load(), r)
	return cmp.Or(err, refusal)
}

// borrow takes the lease on a site that a robots.txt redirects into. It fails rather than waits, or
// two sites that redirect into each other would wait for ever.
func (v *visit) borrow(ctx context.Context, site string) error {
	if err := v.db.Write(ctx, `INSERT INTO lohibot.sites (site) VALUES (@site) ON CONFLICT DO NOTHING`, args{"site": site}, nil); err != nil {
		return err
	}
	l, err := v.take(ctx, site, false)
	if err != nil {
		return err
	}
	if l == nil {
		return fmt.Errorf("robots.txt redirects to %s, which is being visited or must be left alone", site)
	}
	v.borrowed.Store(l)
	return v.logStart(ctx, l, v.own.site)
}

func (v *visit) giveBackBorrowed(ctx context.Context) {
	borrowed := v.borrowed.Swap(nil)
	if borrowed != nil {
		v.log.Failure(ctx, "ending a lease", v.giveBack(ctx, borrowed), slog.String("site", borrowed.site)) // after an error the lease just expires
	}
}

// observe keeps a request's answer for the next write. It stores any wait beyond
// the plain pause at once, so that it survives a crash.
func (v *visit) observe(ctx context.Context, e crawler.Event) {
	if e.Kind != crawler.Requested {
		return
	}
	l := v.own
	if borrowed := v.borrowed.Load(); borrowed != nil && borrowed.site == weburl.Site(weburl.URL(e.URL).Host()) {
		l = borrowed
	}
	if time.Until(e.NotBefore) > v.policy.Delay {
		_ = v.log.Retry(ctx, "storing a wait", func(ctx context.Context) error { return v.noteWait(ctx, l.site, e.NotBefore) }) // the commit stores it too
	}
	if !l.record.awaits(e) { // connecting failed before the guard was asked, so the request is not on record yet
		_, err := v.spend(ctx, l, crawler.Request{URL: e.URL, Source: e.Source, Server: e.Server})
		v.log.Failure(ctx, "recording a request", err, slog.String("site", l.site))
	}
	if l.record.awaits(e) {
		l.record = l.record.answered(e, e.Started.Sub(l.received))
	}
}
