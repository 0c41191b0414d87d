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
	"syscall"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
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
