package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/solo"
	"github.com/lohisoft/lohibot/politeness"
)

// prepareCrawl returns the job that keeps the seeds' sites fresh.
func (e *engine) prepareCrawl(ctx context.Context, userAgent string, source iter.Seq2[crawler.Seed, error]) (func(context.Context) error, error) {
	if err := errors.Join(e.dropDemo(ctx), e.index.SetPosition(ctx, "")); err != nil { // the index is no longer a copy of a fleet
		return nil, err
	}
	return func(ctx context.Context) error { return e.keepFresh(ctx, source) }, e.file.SetCrawler(ctx, userAgent)
}

// keepFresh visits each site whenever it is due, until ctx ends.
func (e *engine) keepFresh(ctx context.Context, source iter.Seq2[crawler.Seed, error]) error {
	seeds, err := e.newSeedSet(ctx)
	if err != nil {
		return err
	}
	cfg := e.cfg
	cfg.Crawler.Admit = seeds.admits

	jobs, ctx := errgroup.WithContext(ctx)
	start := sync.OnceFunc(func() {
		jobs.Go(func() error { return e.work(ctx, cfg, seeds.followMove) })
		jobs.Go(func() error { return e.watchProgress(ctx, seeds.areRead.Load) })
	})
	jobs.Go(func() error { return seeds.read(ctx, source, start) })
	return jobs.Wait()
}

// work visits the sites that fall due and stores the results, until ctx ends or the index fails.
func (e *engine) work(ctx context.Context, cfg solo.Config, afterStoring func(context.Context, *crawler.Result) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	cfg.Crawler.Logger, cfg.Crawler.Observe = e.log, e.monitor.Observe
	if e.index == searchIndex(e.file) {
		cfg.Puts = 16 // which then share a transaction
	}
	sink := crawler.SinkFunc(func(ctx context.Context, r *crawler.Result) error {
		err := e.index.Put(ctx, r)
		if err == nil && afterStoring != nil {
			err = afterStoring(ctx, r)
		}
		if err != nil && ctx.Err() == nil && !isBusy(err) {
			fail(fmt.Errorf("storing %s: %w", r.Site, err)) // the list keeps the result for the next start
		}
		return err
	})
	for ctx.Err() == nil {
		awaitOptOut(ctx, cfg.Crawler.OptOut)
		err := e.list.Work(ctx, cfg, e.monitor.Counting(sink))
		if errors.Is(err, solo.ErrBusy) {
			return err
		}
		if err != nil { // such as an opt-out list that cannot be read, which may pass
			e.log.Warn("crawl paused", "err", err)
			sleep(ctx, max(cfg.Crawler.Limits.Delay, time.Second))
		}
	}
	return context.Cause(ctx)
}

// awaitOptOut returns when the list can be read, or ctx has ended.
func awaitOptOut(ctx context.Context, list *politeness.OptOut) {
	for _, err := range list.Watch(ctx) {
		if err == nil {
			return
		}
	}
}

// isBusy is true if another writer has kept the file for long, as the scrub of a large one does. That passes.
func isBusy(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return ok && e.Code() == sqlite3.SQLITE_BUSY
}

// sleep waits until d has passed or ctx has ended.
func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
