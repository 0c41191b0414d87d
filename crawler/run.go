package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/crawler/internal/coverage"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/fetch"
	"github.com/lohisoft/lohibot/crawler/internal/panics"
	"github.com/lohisoft/lohibot/internal/pause"
)

// putGrace is how long a Put may take once the crawl has been cancelled.
const putGrace = 10 * time.Second

// Run visits the site of each seed, and the site that it has moved to if any,
// and gives the results to sink. It visits a site once, however often it is seeded.
//
// Run takes a seed only when it has room for another visit, and not while the
// network is down. It reports a [*SeedError] to the observer and the logger, and
// goes on. Any other error of seeds is returned when the open visits have
// finished. To stop gracefully, end the sequence.
//
// When ctx ends, requests stop at once. The sink still gets what the open
// visits had gathered, each Put with a live context that has 10 seconds left,
// and Run returns the context's error. It cannot interrupt seeds, so a sequence
// that blocks should watch ctx too. An error of the sink stops the crawl and is
// returned, as is any error that [Crawler.Visit] would return. Run waits for
// each goroutine that it has started.
//
// Each call starts afresh, and knows nothing of a Retry-After that an earlier
// one was given. A process that runs more than one crawl calls [New] once, and
// then [Crawler.Run].
func Run(ctx context.Context, cfg Config, seeds iter.Seq2[Seed, error], sink Sink) error {
	c, err := New(cfg)
	if err != nil {
		return err
	}
	return c.Run(ctx, seeds, sink)
}

// Run is like the function [Run], but all runs of c share their pauses and the
// waits that sites have asked for, whether they follow one another or overlap.
// Each run gives a site a budget of its own.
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
	r := &run{Crawler: c, ledger: fetch.NewLedger(c.cfg.Budget), sink: sink, sinkTurn: make(chan struct{}, 1), stop: stop}

	seedsErr := r.dispatch(running, seeds, &slots{taken: make(chan struct{}, atOnce), outage: c.client.Outage})
	return cmp.Or(r.sinkErr, ctx.Err(), context.Cause(running), seedsErr)
}

type run struct {
	*Crawler
	ledger *fetch.Ledger
	stop   context.CancelCauseFunc

	sinkTurn chan struct{} // guards the two below
	sink     Sink
	sinkErr  error
}

// dispatch always holds a slot before it takes a seed.
func (r *run) dispatch(ctx context.Context, seeds iter.Seq2[Seed, error], slots *slots) error {
	var visits sync.WaitGroup
	defer visits.Wait()
	release := slots.take(ctx)
	for seed, err := range seeds {
		if bad, ok := errors.AsType[*SeedError](err); ok {
			r.drop(ctx, bad.Text, "", ReasonBadSeed, bad)
		} else if err != nil {
			return fmt.Errorf("crawler: reading seeds: %w", err)
		} else if v := r.admit(ctx, seed); v != nil {
			done := release
			visits.Go(func() {
				defer done()
				r.visitAndFollow(ctx, v)
			})
			release = slots.take(ctx)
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
	parsed, bad := seed.parse()
	if bad != nil {
		r.drop(ctx, seed.URL, "", ReasonBadSeed, bad)
		return nil
	}
	if seed.Moves > MaxMoves {
		r.drop(ctx, seed.URL, parsed.site, ReasonLimit, nil)
		return nil
	}
	admitted := true
	var panicked error
	if r.cfg.Admit != nil {
		panicked = panics.Catch(func() { admitted = r.cfg.Admit(ctx, parsed.site) })
	}
	if !admitted {
		r.drop(ctx, seed.URL, parsed.site, ReasonNotAdmitted, nil)
		return nil
	}
	isFirst := r.ledger.Claim(r.claimedBy(parsed))
	if !isFirst {
		r.drop(ctx, seed.URL, parsed.site, ReasonDuplicate, nil)
		return nil
	}
	v := r.open(ctx, parsed, r.ledger)
	if panicked != nil {
		v.coverage.Note(coverage.Step{Fate: fate.Panicked, Err: panicked})
	}
	return v
}

// claimedBy returns the name under which a seed is visited only once. A seed on an opted-out
// subdomain yields only a purge, so it claims that subdomain and the rest of the site can still be
// visited.
func (r *run) claimedBy(seed parsedSeed) string {
	optedOut, _ := r.cfg.OptOut.Match(seed.url.Host()) // the visit deals with an error
	if len(optedOut) > len(seed.site) {
		return optedOut
	}
	return seed.site
}

func (r *run) drop(ctx context.Context, seed, site string, why Reason, err error) {
	panicked := panics.Catch(func() { r.emit(ctx, Event{Kind: SeedDropped, Site: site, URL: seed, Reason: why, Err: err}) })
	if panicked != nil {
		r.cfg.Logger.ErrorContext(ctx, "observing a dropped seed", "seed", seed, "err", panicked)
	}
}

func (r *run) visitAndFollow(ctx context.Context, v *visit) {
	for v != nil {
		if err := v.run(ctx); err != nil {
			r.stop(err)
		}
		movedTo, err := r.deliver(ctx, v)
		v.close()
		if err != nil {
			r.stop(err)
		}
		if movedTo == "" {
			return
		}
		v = r.admit(ctx, Seed{URL: movedTo, Moves: v.seed.Moves + 1})
	}
}

// deliver finishes the visit only once the sink is free, so that the last look
// at the opt-out list comes just before Put.
func (r *run) deliver(ctx context.Context, v *visit) (movedTo string, _ error) {
	r.sinkTurn <- struct{}{}
	defer func() { <-r.sinkTurn }()
	if r.sinkErr != nil {
		return "", nil
	}
	var result *Result
	var err error
	panicked := panics.Catch(func() { result, err = v.finish(ctx) }) // it calls the caller's Logger, which may panic
	if err := cmp.Or(panicked, err); err != nil {
		return "", err
	}
	movedTo = result.MovedTo // the sink may change the result

	live, cancel := pause.Outlive(ctx, putGrace)
	defer cancel()
	panicked = panics.Catch(func() { err = r.sink.Put(live, result) })
	if err := cmp.Or(panicked, err); err != nil {
		r.sinkErr = fmt.Errorf("crawler: storing %s: %w", v.seed.site, err)
	}
	return movedTo, r.sinkErr
}
