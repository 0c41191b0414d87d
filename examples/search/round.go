package main

import (
	"context"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/examples/search/internal/index"
)

// A round is one pass over the seeds. It holds the crawler to the schedule, and
// learns when the next pass is worth making.
type round struct {
	schedule index.Schedule
	fail     context.CancelCauseFunc // the crawler's hooks cannot return the index's errors

	mu   sync.Mutex
	next time.Time // the earliest at which a site falls due
}

func (r *round) config(cfg crawler.Config) crawler.Config {
	cfg.Budget = r.schedule.Budget
	cfg.Admit = func(ctx context.Context, site string) bool {
		_, isDue := r.lookUp(ctx, site)
		return isDue
	}
	cfg.Guard = func(ctx context.Context, request crawler.Request) error {
		allowed, err := r.schedule.Spend(ctx, request)
		if r.check(ctx, err) && !allowed {
			return crawler.ErrSkip
		}
		return err
	}
	cfg.Observe = func(ctx context.Context, e crawler.Event) { r.check(ctx, r.schedule.Observe(ctx, e)) }
	return cfg
}

// seeds yields the sites that are due, each with the budget that it has left.
// For one that is not, the site that it has moved to may be.
func (r *round) seeds(ctx context.Context, all iter.Seq[crawler.Seed]) iter.Seq2[crawler.Seed, error] {
	return func(yield func(crawler.Seed, error) bool) {
		for seed := range all {
			if seed, ok := r.firstDue(ctx, seed); ctx.Err() != nil || ok && !yield(seed, nil) {
				return
			}
		}
	}
}

func (r *round) firstDue(ctx context.Context, seed crawler.Seed) (_ crawler.Seed, ok bool) {
	site, err := seed.Site()
	if err != nil || seed.Moves > crawler.MaxMoves {
		return seed, false
	}
	standing, isDue := r.lookUp(ctx, site)
	if !isDue && standing.MovedTo != "" {
		return r.firstDue(ctx, crawler.Seed{URL: standing.MovedTo, Moves: seed.Moves + 1})
	}
	seed.Spent = standing.Spent
	return seed, isDue
}

// Put stores a result.
func (r *round) Put(ctx context.Context, result *crawler.Result) error {
	if err := r.schedule.Put(ctx, result); err != nil {
		r.fail(err) // or seeds that wait for input would keep the crawl from ending
		return err
	}
	standing, err := r.schedule.Standing(ctx, result.Site)
	if result.Outcome != crawler.OptedOut { // which is always due, and never asked
		r.expect(standing.Due)
	}
	return err
}

func (r *round) lookUp(ctx context.Context, site string) (_ index.Standing, isDue bool) {
	standing, err := r.schedule.Standing(ctx, site)
	if standing.Due.After(time.Now()) {
		r.expect(standing.Due)
		return standing, false
	}
	return standing, r.check(ctx, err)
}

// check reports whether err is nil, and otherwise ends the crawl.
func (r *round) check(ctx context.Context, err error) bool {
	if err != nil && ctx.Err() == nil {
		r.fail(fmt.Errorf("keeping the schedule: %w", err))
	}
	return err == nil
}

func (r *round) expect(due time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if due.Before(r.next) {
		r.next = due
	}
}
