package main

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/solo"
	"github.com/lohisoft/lohibot/examples/internal/demoweb"
)

// demoWorker is the name under which the list knows the visits to the demo web.
const demoWorker = "demo web"

// errLooksLost is for an existing file with nothing in it. Copying a running search's file can give
// that, as its content may still be in the write-ahead log.
var errLooksLost = errors.New("it is there already but was never filled, like a plain copy of a running search's file: make copies with -backup")

// isForDemo reports whether the index is new or has a demo that was cut short. The demo
// must never hide a loss, so an empty file that this start has not made gives errLooksLost.
func (e *engine) isForDemo(ctx context.Context) (bool, error) {
	if _, isNew, err := e.file.Crawler(ctx); err != nil || !isNew {
		return false, err
	}
	if history, err := e.list.History(ctx, demoweb.Seeds[0]); err != nil || history.Seed != "" {
		return err == nil, err
	}
	if sites, err := e.index.Sites(ctx, "", 1); err != nil || len(sites) > 0 { // another program has filled it
		return false, err
	}
	if position, err := e.index.Position(ctx); err != nil || position != "" { // it follows a fleet
		return false, err
	}
	if !e.madeFile {
		return false, errLooksLost
	}
	return true, nil
}

// prepareDemo returns the job that indexes the demo web.
func (e *engine) prepareDemo(ctx context.Context, o options) (_ func(context.Context) error, err error) {
	if _, err := e.list.Add(ctx, crawler.Seeds(demoweb.Seeds...)); err != nil {
		return nil, err
	}
	e.demo = demoweb.Start()
	o.Network = e.demo.Network()
	e.cfg.Crawler, err = o.Config()
	return func(ctx context.Context) error { return e.indexDemo(ctx, o.userAgent) }, err
}

// indexDemo visits each demo site, and then keeps the worker running, to serve "Look again". If it
// is stopped early, the index still counts as new and the next start goes on.
func (e *engine) indexDemo(ctx context.Context, userAgent string) error {
	e.log.Info("no site given: indexing the built-in demo web")
	jobs, ctx := errgroup.WithContext(ctx)
	jobs.Go(func() error {
		return e.work(ctx, solo.Config{Crawler: e.cfg.Crawler, Grace: e.cfg.Grace, Name: demoWorker}, nil)
	})
	jobs.Go(func() error {
		if err := e.awaitDemo(ctx); err != nil {
			return err
		}
		if err := e.file.SetCrawler(context.WithoutCancel(ctx), userAgent); err != nil {
			return err
		}
		e.log.Info("crawl finished; try a search for kava")
		return nil
	})
	return jobs.Wait()
}

// awaitDemo returns when no demo site has a visit ahead of it today, and all are stored.
func (e *engine) awaitDemo(ctx context.Context) error {
	for ; ; sleep(ctx, 50*time.Millisecond) {
		var done, all int
		for _, site := range demoweb.Sites {
			history, err := e.list.History(ctx, site)
			if err != nil {
				return err
			}
			if history.Seed != "" {
				all++
			}
			if time.Until(history.NextVisit) > 24*time.Hour {
				done++
			}
		}
		status, err := e.list.Status(ctx)
		e.progress.set(done, all)
		if err != nil || done == all && status.Undelivered == 0 {
			return err
		}
	}
}

// dropDemo takes the demo web out of an index that is given real seeds. A site
// of the same name that a real crawl has visited stays.
func (e *engine) dropDemo(ctx context.Context) error {
	dropped := 0
	for _, site := range demoweb.Sites {
		history, err := e.list.History(ctx, site)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(history.Visits, func(v solo.Visit) bool { return v.Worker != demoWorker }) {
			continue
		}
		if history.Seed != "" {
			if err := e.list.Remove(ctx, site); err != nil {
				return err
			}
		}
		pages, err := e.index.Pages(ctx, site)
		if errors.Is(err, index.ErrOptedOut) {
			continue
		}
		if err == nil && len(pages) > 0 {
			err = e.index.Put(ctx, &crawler.Result{Site: site, Started: time.Now(), Outcome: solo.Removed, Replace: true})
		}
		if err != nil {
			return err
		}
		dropped += len(pages)
	}
	if dropped > 0 {
		e.log.Info("the demo web is removed from the index", "pages", dropped)
	}
	return nil
}
