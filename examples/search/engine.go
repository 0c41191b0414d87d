package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"os"

	"golang.org/x/sync/errgroup"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/fleet"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/index/opensearch"
	"github.com/lohisoft/lohibot/crawler/index/web"
	"github.com/lohisoft/lohibot/crawler/solo"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
	"github.com/lohisoft/lohibot/examples/internal/monitor"
	"github.com/lohisoft/lohibot/politeness"
)

// A searchIndex is the index in the file, or one in OpenSearch.
type searchIndex interface {
	web.Index
	fleet.Copy
	Obey(context.Context, *politeness.OptOut) error
}

// An engine is the index, and the crawl list that fills it.
type engine struct {
	file     *index.Index // -db, which also holds the list
	index    searchIndex
	list     *solo.List
	follower *fleet.Follower // nil without -fleet
	madeFile bool            // it was missing or had no bytes
	cfg      solo.Config
	log      *slog.Logger
	monitor  *monitor.Monitor
	progress progress
	demo     *crawlertest.Web // nil unless it is being crawled
}

// search runs until ctx ends or one of its jobs fails.
func search(ctx context.Context, o options, stdout io.Writer, log *slog.Logger) (err error) {
	e := &engine{log: log, monitor: monitor.New()}
	if e.cfg, err = o.listConfig(); err != nil {
		return err
	}
	var seeds iter.Seq2[crawler.Seed, error]
	if o.hasSeeds() { // checked before the file is made, so that a mistake leaves no empty one
		if e.cfg.Crawler, err = o.Config(); err != nil {
			return err
		}
		if seeds, err = crawlflags.Seeds(ctx, o.sites, o.seeds); err != nil {
			return err
		}
	}
	if o.fleet != "" {
		if e.follower, err = fleet.NewFollower(o.fleet); err != nil { // its error may quote the password
			return fmt.Errorf("%w: -fleet needs a URL such as postgres://user@host/database, and any files that it names", crawlflags.ErrUsage)
		}
		defer e.follower.Close()
	}
	addresses, err := listen(o)
	if err != nil {
		return err
	}
	defer addresses.close()
	var cluster *opensearch.Index
	if o.cluster.urls != "" {
		if cluster, err = o.cluster.open(ctx, log); err != nil {
			return err
		}
		defer cluster.Close()
	}
	info, err := os.Stat(o.db)
	e.madeFile = err != nil || info.Size() == 0
	if e.file, err = index.Open(ctx, o.db, log); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.file.Close()) }()
	if e.index = e.file; cluster != nil {
		e.index = clusterIndex{cluster, e.file}
	}
	if e.list, err = solo.Open(ctx, o.db); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.list.Close()) }()

	fill, err := e.prepare(ctx, &o, seeds)
	if e.demo != nil {
		defer e.demo.Close()
	}
	if err == nil {
		err = e.index.Obey(ctx, e.cfg.Crawler.OptOut)
	}
	if err != nil {
		return err
	}
	jobs, ctx := errgroup.WithContext(ctx)
	if e.follower != nil {
		e.startFollowing(ctx, jobs)
	} else {
		jobs.Go(func() error { return e.list.FollowOptOuts(ctx, e.cfg.Crawler.OptOut, o.exclude, e.index, log) })
	}
	jobs.Go(func() error { return e.startServing(ctx, jobs, o, addresses, stdout) })
	jobs.Go(func() error { return fill(ctx) })
	return jobs.Wait()
}

// prepare decides what is crawled: the seeds, the demo web or nothing. It
// returns the job that does it.
func (e *engine) prepare(ctx context.Context, o *options, seeds iter.Seq2[crawler.Seed, error]) (fill func(context.Context) error, err error) {
	isForDemo, err := e.isForDemo(ctx)
	switch looksLost := errors.Is(err, errLooksLost); {
	case looksLost && !o.hasSeeds() && e.follower == nil:
		return nil, fmt.Errorf("%s: %w; for the demo web, delete it", o.db, err)
	case looksLost:
		e.log.Warn("filling the index from nothing", "file", o.db, "why", err)
	case err != nil:
		return nil, err
	}
	if o.hasSeeds() {
		return e.prepareCrawl(ctx, o.userAgent, seeds)
	}
	if isForDemo && e.follower == nil {
		return e.prepareDemo(ctx, *o)
	}
	lastCrawler, _, err := e.file.Crawler(ctx)
	if err != nil {
		return nil, err
	}
	if !o.hasUserAgent {
		o.userAgent = cmp.Or(lastCrawler, o.userAgent)
		if lastCrawler == "" { // schema version 1 did not keep it, and a fleet does not
			e.log.Warn("the index does not say which bot filled it, so site owners are told of the default; give -user-agent if it was another", "default", o.userAgent)
		}
	}
	if e.follower != nil {
		err = e.file.SetCrawler(ctx, o.userAgent)
	} else {
		e.cfg.Crawler.OptOut, err = o.OptOut()
	}
	return func(context.Context) error { return nil }, err
}
