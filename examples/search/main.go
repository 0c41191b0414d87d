// Command search crawls sites into an SQLite index, and serves a search page
// and a JSON API over it.
//
//	search [flags] [site ...]
//
// With no site and no -seeds, it fills a new index from a built-in demo web on
// loopback, and only serves any other. It exits with 0 when interrupted, 1 if it
// could not run or store, and 2 for wrong usage. The manual is docs/search.md
// in the repository.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/solo"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
	"github.com/lohisoft/lohibot/examples/internal/demoweb"
	"github.com/lohisoft/lohibot/examples/internal/monitor"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills
	os.Exit(run(ctx, os.Args[1:], crawler.Network{}, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, network crawler.Network, stdout, stderr io.Writer) int {
	o, err := parseOptions(args, stderr)
	if err != nil {
		return crawlflags.ExitCode(err)
	}
	o.Network = network

	if o.backup != "" {
		err = index.Backup(ctx, o.db, o.backup)
	} else if err = search(ctx, o, stdout, slog.New(slog.NewTextHandler(stderr, nil))); ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = nil
	}
	if err != nil {
		fmt.Fprintln(stderr, "search:", err)
	}
	return crawlflags.ExitCode(err)
}

// An engine is the index, and the crawl list that fills it. Both are in one file.
type engine struct {
	index    *index.Index
	list     *solo.List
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
	addresses, err := listen(o)
	if err != nil {
		return err
	}
	defer addresses.close()
	if e.index, err = index.Open(ctx, o.db, log); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.index.Close()) }()
	if e.list, err = solo.Open(ctx, o.db); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.list.Close()) }()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	jobs, ctx := errgroup.WithContext(ctx)
	fill, err := e.prepare(ctx, &o)
	if e.demo != nil {
		defer e.demo.Close()
	}
	if err != nil {
		return err
	}
	if err := e.index.Obey(ctx, e.cfg.Crawler.OptOut); err != nil {
		return err
	}
	if err := e.startServing(ctx, jobs, o, addresses, stdout); err != nil {
		return err
	}
	jobs.Go(func() error { return e.list.FollowOptOuts(ctx, e.cfg.Crawler.OptOut, o.exclude, e.index, log) })
	jobs.Go(func() error { return fill(ctx) })
	return jobs.Wait()
}

// prepare decides what is crawled: the seeds, the demo web or nothing. It
// returns the job that does it.
func (e *engine) prepare(ctx context.Context, o *options) (fill func(context.Context) error, err error) {
	lastCrawler, isNew, err := e.index.Crawler(ctx)
	switch {
	case err != nil:
		return nil, err
	case o.hasSeeds():
		if e.cfg.Crawler, err = o.Config(); err != nil {
			return nil, err
		}
		return e.prepareCrawl(ctx, *o)
	case isNew:
		e.demo = demoweb.Start()
		o.Network = e.demo.Network()
		e.cfg.Crawler, err = o.Config()
		return func(ctx context.Context) error { return e.indexDemo(ctx, o.userAgent) }, err
	}
	if !o.hasUserAgent {
		o.userAgent = cmp.Or(lastCrawler, o.userAgent)
		if lastCrawler == "" { // schema version 1 did not keep it
			e.log.Warn("the index does not say which bot filled it, so site owners are told of the default; give -user-agent if it was another", "default", o.userAgent)
		}
	}
	e.cfg.Crawler.OptOut, err = o.OptOut()
	return func(context.Context) error { return nil }, err
}
