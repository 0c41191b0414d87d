package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/list"
)

// A seedSet decides which sites this start of the program visits. The seeds of
// earlier starts keep their pages, but are left out unless they are given again.
type seedSet struct {
	list      *list.List
	discovers bool
	log       *slog.Logger
	sometimes rate.Sometimes
	areRead   atomic.Bool // the source has ended, and all its seeds are on the list
	isLeftOut sync.Map    // by site; false for this start's seeds and the sites that they have moved to
}

func (e *engine) newSeedSet(ctx context.Context) (*seedSet, error) {
	s := &seedSet{list: e.list.List, discovers: len(e.cfg.Discover) > 0, log: e.log, sometimes: rate.Sometimes{First: 20, Interval: time.Minute}}
	for site, err := range e.list.Sites(ctx) {
		if err != nil {
			return nil, err
		}
		if site.LedBy == "" {
			s.isLeftOut.Store(site.Name, true)
		}
	}
	return s, nil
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
	s.areRead.Store(readErr == nil)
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
	for _, url := range urls {
		s.isLeftOut.Store(crawler.SiteOf(url), false)
	}
	for len(urls) > 0 {
		if _, err := s.list.Add(ctx, crawler.Seeds(urls...)); !isBusy(err) {
			return err
		}
	}
	return nil
}

func (s *seedSet) admits(ctx context.Context, site string) bool {
	why := s.whyNot(ctx, site, crawler.MaxMoves)
	if why != "" && ctx.Err() == nil {
		s.sometimes.Do(func() { s.log.Info("site not visited", "site", site, "why", why) })
	}
	return why == ""
}

// whyNot says why a site is not visited, or "" if it is. The target of a move is visited if the
// site that moved is.
func (s *seedSet) whyNot(ctx context.Context, site string, movesLeft int) string {
	if isLeftOut, isKnown := s.isLeftOut.Load(site); isLeftOut == true {
		return site + " was listed before this start, and is not among its seeds"
	} else if isKnown {
		return ""
	}
	history, err := s.list.History(ctx, site)
	switch {
	case err != nil:
		return err.Error()
	case history.LedBy == "", s.discovers, movesLeft == 0: // no LedBy: another program has added it
		return ""
	case history.Moves == 0:
		return "it was discovered, and -discover is off"
	}
	return s.whyNot(ctx, history.LedBy, movesLeft-1)
}

// followMove admits a site that was left out, if a seed has moved there.
func (s *seedSet) followMove(ctx context.Context, r *crawler.Result) error {
	if r.MovedTo == "" {
		return nil
	}
	target, err := s.list.History(ctx, r.MovedTo)
	if wasLeftOut, _ := s.isLeftOut.Swap(target.Site, false); err != nil || wasLeftOut != true || target.Seed == "" {
		return err
	}
	return s.add(ctx, target.Seed) // which makes it due, if it has been passed over
}
