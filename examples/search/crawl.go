package main

import (
	"context"
	"iter"
	"log/slog"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
	"github.com/lohisoft/lohibot/examples/internal/demoweb"
	"github.com/lohisoft/lohibot/examples/search/internal/index"
	"github.com/lohisoft/lohibot/verify"
)

// A crawl fills the index.
type crawl struct {
	cfg   crawler.Config
	index *index.Index
	log   *slog.Logger
}

// indexDemo needs no schedule, because each start has a demo web of its own. If
// it is stopped, the index still counts as new and the next start does it again.
func (c *crawl) indexDemo(ctx context.Context) error {
	c.log.Info("no site given: indexing the built-in demo web")
	if err := c.run(ctx, c.cfg, crawler.Seeds(demoweb.Seeds...), c.index); err != nil {
		return err
	}
	if err := c.index.FinishDemo(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	c.log.Info("crawl finished; try a search for kava")
	return nil
}

// keepFresh visits each site whenever it is due, until ctx ends.
func (c *crawl) keepFresh(ctx context.Context, sites []string, seedsFile string, revisit time.Duration) error {
	if hasDemo, err := c.index.HasDemo(ctx); err != nil {
		return err
	} else if hasDemo {
		c.log.Warn("this index also holds the made-up demo sites; name another -db for one without them")
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	source, err := crawlflags.Seeds(ctx, sites, seedsFile)
	if err != nil {
		return err
	}
	pull, stop := iter.Pull2(source)
	defer stop()
	seeds := &seedList{pull: pull, log: c.log, fail: fail}

	schedule := index.Schedule{Index: c.index, Revisit: revisit, Budget: verify.LohiSoftBot().Budget, Delay: c.cfg.Limits.Delay}
	for {
		r := &round{schedule: schedule, fail: fail, next: time.Now().Add(revisit)}
		if err := c.run(ctx, r.config(c.cfg), r.seeds(ctx, seeds.all), r); err != nil {
			return err
		}
		c.log.Info("crawl finished", "next", r.next)
		if sleep(ctx, max(time.Until(r.next), time.Second)) != nil {
			return context.Cause(ctx)
		}
	}
}

// run repeats crawler.Run until it gets through, ctx ends or the sink fails.
// Its other errors, such as an unreadable opt-out list, may pass.
func (c *crawl) run(ctx context.Context, cfg crawler.Config, seeds iter.Seq2[crawler.Seed, error], sink crawler.Sink) error {
	cfg.Logger = c.log
	for ctx.Err() == nil {
		var sinkErr error
		err := crawler.Run(ctx, cfg, seeds, crawler.SinkFunc(func(ctx context.Context, r *crawler.Result) error {
			sinkErr = sink.Put(ctx, r)
			return sinkErr
		}))
		if sinkErr != nil {
			return err
		}
		if err == nil || ctx.Err() != nil {
			break
		}
		c.log.Warn("crawl paused", "err", err)
		if sleep(ctx, max(cfg.Limits.Delay, time.Second)) == nil {
			awaitOptOut(ctx, cfg.OptOut)
		}
	}
	return context.Cause(ctx)
}

// sleep waits until d has passed or ctx has ended, and returns ctx.Err().
func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err()
}
