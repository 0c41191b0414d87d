package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"runtime/debug"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/internal/conn"
	"github.com/lohisoft/lohibot/internal/pause"
)

// putGrace is how long a Put may take once the crawl has been cancelled.
const putGrace = 10 * time.Second

// Run visits the site of each seed, and the site that it has moved to if any,
// and gives the results to sink. It visits a site once, however often it is seeded.
//
// Run takes a seed only when it has room for another visit. It reports a
// [*SeedError] to the observer and the logger, and goes on. Any other error of
// seeds is returned when the open visits have finished. To stop gracefully, end
// the sequence.
//
// When ctx ends, requests stop at once. The sink still gets what the open
// visits had gathered, each Put with a live context that has 10 seconds left,
// and Run returns the context's error. It cannot interrupt seeds, so a sequence
// that blocks should watch ctx too. An error of the sink stops the crawl and is
// returned. No goroutine outlives Run.
func Run(ctx context.Context, cfg Config, seeds iter.Seq2[Seed, error], sink Sink) error {
	c, err := New(cfg)
	if err != nil {
		return err
	}
	return c.Run(ctx, seeds, sink)
}

// Run is like the function [Run], but shares the pauses and waits of c.
func (c *Crawler) Run(ctx context.Context, seeds iter.Seq2[Seed, error], sink Sink) error {
	if seeds == nil || sink == nil {
		return errors.New("crawler: Run needs seeds and a sink")
	}
	atOnce := min(c.cfg.Concurrency, conn.MaxSessions())
	if atOnce < c.cfg.Concurrency {
		c.cfg.Logger.WarnContext(ctx, "the limit on open files allows fewer sites at once", "sites", atOnce)
	}
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r := &run{Crawler: c, ledger: newLedger(c.cfg.Budget), sink: sink, sinkTurn: make(chan struct{}, 1), stop: stop}

	seedsErr := r.dispatch(running, seeds, atOnce)
	return cmp.Or(r.sinkErr, ctx.Err(), context.Cause(running), seedsErr)
}

type run struct {
	*Crawler
	ledger *ledger
	stop   context.CancelCauseFunc

	sinkTurn chan struct{} // guards the two below
	sink     Sink
	sinkErr  error
}

func (r *run) dispatch(ctx context.Context, seeds iter.Seq2[Seed, error], atOnce int) error {
	var visits sync.WaitGroup
	defer visits.Wait()
	open := make(chan struct{}, atOnce) // a value for each open visit
	for seed, err := range seeds {
		if bad, ok := errors.AsType[*SeedError](err); ok {
			r.drop(ctx, bad.Text, "", ReasonBadSeed, bad)
		} else if err != nil {
			return fmt.Errorf("crawler: reading seeds: %w", err)
		} else if v := r.admit(ctx, seed); v != nil {
			open <- struct{}{}
			visits.Go(func() {
				defer func() { <-open }()
				r.visitAndFollow(ctx, v)
			})
		}
		select { // wait for room before taking a seed
		case open <- struct{}{}:
			<-open
		case <-ctx.Done():
		}
		if ctx.Err() != nil {
			break
		}
	}
	return nil
}

// admit returns the visit for a seed, or nil if there is to be none.
func (r *run) admit(ctx context.Context, seed Seed) *visit {
	if ctx.Err() != nil {
		return nil
	}
	v, bad := r.newVisit(seed, r.ledger)
	if bad != nil {
		r.drop(ctx, seed.URL, "", ReasonBadSeed, bad)
		return nil
	}
	host, _ := r.cfg.OptOut.Match(v.start.Host()) // the visit deals with an error
	switch {
	case seed.Moves > MaxMoves:
		r.drop(ctx, seed.URL, v.site, ReasonLimit, nil)
	case r.cfg.Admit != nil && !r.cfg.Admit(ctx, v.site):
		r.drop(ctx, seed.URL, v.site, ReasonNotAdmitted, nil)
	// A seed on an opted-out subdomain brings only its purge, so the rest of
	// the site keeps its visit.
	case len(host) > len(v.site) && !r.ledger.claim(host), len(host) <= len(v.site) && !r.ledger.claim(v.site):
		r.drop(ctx, seed.URL, v.site, ReasonDuplicate, nil)
	default:
		return v
	}
	return nil
}

func (r *run) drop(ctx context.Context, seed, site string, why Reason, err error) {
	r.emit(ctx, Event{Kind: SeedDropped, Site: site, URL: seed, Reason: why, Err: err})
}

func (r *run) visitAndFollow(ctx context.Context, v *visit) {
	for v != nil {
		if err := v.run(ctx); err != nil {
			r.stop(err)
		}
		// The sink may keep and change the result, so note the move first.
		next := Seed{URL: v.result.MovedTo, Moves: v.result.Seed.Moves + 1}
		if err := r.deliver(ctx, v); err != nil {
			r.stop(err)
		}
		if next.URL == "" {
			return
		}
		v = r.admit(ctx, next)
	}
}

// deliver finishes the visit only once the sink is free, so that the last look
// at the opt-out list comes just before Put.
func (r *run) deliver(ctx context.Context, v *visit) error {
	r.sinkTurn <- struct{}{}
	defer func() { <-r.sinkTurn }()
	if r.sinkErr != nil {
		return nil
	}
	result, err := v.finish(ctx)
	if err != nil {
		return err
	}
	if err := put(ctx, r.sink, result); err != nil {
		r.sinkErr = fmt.Errorf("crawler: storing %s: %w", v.site, err)
	}
	return r.sinkErr
}

func put(ctx context.Context, sink Sink, result *Result) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	live, cancel := pause.Outlive(ctx, putGrace)
	defer cancel()
	return sink.Put(live, result)
}
