package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/solo"
)

// A seedSet is the sites that this start of the program was given. The list has
// those of earlier starts too, and they keep their pages but are not visited.
type seedSet struct {
	list      *solo.List
	discovers bool
	log       *slog.Logger
	sites     sync.Map // the keys only
}

const (
	seedBatch = 5000

	// seedPause is how long a source is silent before the crawl goes on with the seeds so far.
	seedPause = 200 * time.Millisecond
)

// read puts the seeds of source on the list. It calls caughtUp whenever source has no more for now.
func (s *seedSet) read(ctx context.Context, source iter.Seq2[crawler.Seed, error], caughtUp func()) error {
	seeds := make(chan crawler.Seed, seedBatch)
	var readErr error
	go func() { // it may wait on standard input for ever, so nothing waits for it
		defer close(seeds)
		readErr = s.pump(ctx, source, seeds)
	}()
	for more := true; more; {
		var batch []string
		batch, more = nextBatch(ctx, seeds)
		if ctx.Err() != nil {
			return nil
		}
		if err := s.add(ctx, batch...); err != nil {
			return err
		}
		if len(batch) < seedBatch {
			caughtUp()
		}
	}
	return readErr
}

// nextBatch returns the seeds that come before the batch is full, or there is a pause.
func nextBatch(ctx context.Context, seeds <-chan crawler.Seed) (batch []string, more bool) {
	for len(batch) < seedBatch {
		select {
		case seed, open := <-seeds:
			if !open {
				return batch, false
			}
			batch = append(batch, seed.URL)
		case <-time.After(seedPause):
			return batch, true
		case <-ctx.Done():
			return nil, false
		}
	}
	return batch, true
}

func (s *seedSet) pump(ctx context.Context, source iter.Seq2[crawler.Seed, error], seeds chan<- crawler.Seed) error {
	for seed, err := range source {
		if _, isBadSeed := errors.AsType[*crawler.SeedError](err); isBadSeed {
			s.log.Warn("seed skipped", "err", err)
			continue
		}
		if err != nil {
			return fmt.Errorf("reading -seeds: %w", err)
		}
		select {
		case seeds <- seed:
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

func (s *seedSet) add(ctx context.Context, urls ...string) error {
	if len(urls) == 0 {
		return nil
	}
	for _, url := range urls {
		s.sites.Store(crawler.SiteOf(url), nil)
	}
	_, err := s.list.Add(ctx, crawler.Seeds(urls...))
	return err
}

func (s *seedSet) has(site string) bool {
	_, found := s.sites.Load(site)
	return found
}

// admits reports whether a site is a seed, is where one has moved to, or has been discovered while discovery is on.
func (s *seedSet) admits(ctx context.Context, site string) bool {
	for moves := 0; !s.has(site); moves++ {
		history, err := s.list.History(ctx, site)
		switch {
		case err != nil && ctx.Err() == nil:
			s.log.Warn("site left out until the next start", "site", site, "err", err)
			return false
		case history.LedBy == "", moves == crawler.MaxMoves:
			return false
		case s.discovers:
			return true
		case !s.hasMoved(ctx, history.LedBy):
			return false
		}
		site = history.LedBy
	}
	return true
}

// hasMoved reports whether a site's last visit ended in a move, or is only now ending.
func (s *seedSet) hasMoved(ctx context.Context, site string) bool {
	history, _ := s.list.History(ctx, site) // after an error it has no visits
	return len(history.Visits) > 0 && (history.Visits[0].Outcome == crawler.Moved || history.Visits[0].Outcome == "")
}

// followMove takes a seed of an earlier start back in, if a site has moved there. The list does not note who led to a seed.
func (s *seedSet) followMove(ctx context.Context, r *crawler.Result) error {
	if r.MovedTo == "" || s.has(crawler.SiteOf(r.MovedTo)) {
		return nil
	}
	target, err := s.list.History(ctx, r.MovedTo)
	if err != nil || target.Seed == "" || target.LedBy != "" {
		return err
	}
	return s.add(ctx, target.Seed)
}
