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
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
	"github.com/lohisoft/lohibot/examples/internal/demoweb"
	"github.com/lohisoft/lohibot/examples/search/internal/index"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills
	os.Exit(run(ctx, os.Args[1:], crawler.Network{}, os.Stdout, os.Stderr))
}

type options struct {
	*crawlflags.Flags
	sites             []string
	seeds, db, listen string
	revisit           time.Duration
}

func run(ctx context.Context, args []string, network crawler.Network, stdout, stderr io.Writer) int {
	set := crawlflags.NewSet("usage: search [flags] [site ...]\n\nCrawls sites into an index and serves a search page. With no site, it fills a new\nindex from a built-in demo web, and only serves any other.\n", stderr)
	o := options{Flags: crawlflags.Register(set)}
	seeds := crawlflags.SeedsFlag(set)
	set.StringVar(&o.db, "db", "search.db", "`file` of the index")
	set.StringVar(&o.listen, "listen", "127.0.0.1:8080", "`address` to serve on")
	set.DurationVar(&o.revisit, "revisit", 7*24*time.Hour, "time from one visit of a site to the next")
	sites, err := crawlflags.Parse(set, args)
	if err != nil {
		return crawlflags.ExitCode(err)
	}
	o.sites, o.seeds, o.Network = sites, *seeds, network

	err = search(ctx, o, stdout, slog.New(slog.NewTextHandler(stderr, nil)))
	if err == nil || ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return 0
	}
	fmt.Fprintln(stderr, "search:", err)
	return crawlflags.ExitCode(err)
}

// search runs until ctx ends or one of its jobs fails.
func search(ctx context.Context, o options, stdout io.Writer, log *slog.Logger) (err error) {
	if o.revisit <= 0 || o.db == "" || o.listen == "" {
		return fmt.Errorf("%w: -revisit must be more than zero, and -db and -listen must not be empty", crawlflags.ErrUsage)
	}
	x, err := index.Open(ctx, o.db, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, x.Close()) }()
	isNew, err := x.IsNew(ctx)
	if err != nil {
		return err
	}

	c := &crawl{index: x, log: log}
	var fill func(context.Context) error
	switch {
	case len(o.sites) > 0 || o.seeds != "":
		c.cfg, err = o.Config()
		fill = func(ctx context.Context) error { return c.keepFresh(ctx, o.sites, o.seeds, o.revisit) }
	case isNew:
		web := demoweb.Start()
		defer web.Close()
		o.Network = web.Network()
		c.cfg, err = o.Config()
		fill = c.indexDemo
	default:
		c.cfg.OptOut, err = o.OptOut()
		fill = func(context.Context) error { return nil }
	}
	if err != nil {
		return err
	}
	if err := applyOptOut(ctx, c.cfg.OptOut, x); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", o.listen)
	if err != nil {
		return err
	}
	fmt.Fprintf(stdout, "Serving http://%s/\n", listener.Addr())

	jobs, ctx := errgroup.WithContext(ctx)
	jobs.Go(func() error { return serve(ctx, listener, newHandler(x, log)) })
	jobs.Go(func() error { return followOptOut(ctx, c.cfg.OptOut, x, log) })
	jobs.Go(func() error { return x.KeepScrubbed(ctx) })
	jobs.Go(func() error { return fill(ctx) })
	return jobs.Wait()
}
