// Command search crawls sites into an SQLite index, and serves a search page
// and a JSON API over it.
//
//	search [flags] [site ...]
//
// With -fleet it copies what a fleet has crawled, and with -opensearch the index
// is in a cluster. With no site, -seeds or -fleet, it fills a new index from a
// built-in demo web on loopback, and only serves any other. It exits with 0 when
// interrupted, 1 if it could not run or store, and 2 for wrong usage. The manual
// is docs/search.md in the repository.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/solo"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
	"github.com/lohisoft/lohibot/examples/internal/history"
)

func main() {
	// Most memory is SQLite's, outside Go's heap, so collecting garbage half as often adds little.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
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

	switch {
	case o.site != "" || o.server != "":
		err = printRecord(ctx, o, stdout)
	case o.backup != "":
		err = index.Backup(ctx, o.db, o.backup)
	default:
		if err = search(ctx, o, stdout, slog.New(slog.NewTextHandler(stderr, nil))); ctx.Err() != nil && errors.Is(err, context.Canceled) {
			err = nil
		}
	}
	if err != nil {
		fmt.Fprintln(stderr, "search:", err)
	}
	return crawlflags.ExitCode(err)
}

// printRecord is for -site and -server. The record is never served, as it names pages that are not in the index.
func printRecord(ctx context.Context, o options, stdout io.Writer) error {
	if _, err := os.Stat(o.db); err != nil { // Open would make an empty list
		return err
	}
	_, noLog := os.Stat(o.db + "-wal")
	l, err := solo.Open(ctx, o.db)
	if err != nil {
		return err
	}
	if noLog != nil { // Close would remove the log that a kill has left, and the next start would warn of a plain copy
		defer l.Close()
	}
	if status, err := l.Status(ctx); err != nil {
		return err
	} else if status.Sites == 0 { // "no requests" could be untrue
		return fmt.Errorf("%s lists no sites, so it has no record; if it follows a fleet, ask fleet site or fleet server", o.db)
	}
	if o.server != "" {
		return history.Server(ctx, stdout, l.List, o.server, o.time)
	}
	return history.Site(ctx, stdout, l.List, o.site, o.time)
}
