package main

import (
	"context"
	"flag"
	"fmt"
	"log/slog"

	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
)

func (a *app) importFile(set *flag.FlagSet) action {
	interval := set.Duration("interval", 0, "count the file's budgets and next visits by this interval (default the file's own, or 168h if it has none)")
	return func(ctx context.Context, args []string) error {
		if *interval < 0 {
			return fmt.Errorf("%w: -interval must not be negative", crawlflags.ErrUsage)
		}
		if err := a.store.Check(ctx); err != nil {
			return err
		}
		taken, err := index.Move(ctx, args[0], *interval, a.fleet.List, a.store, slog.New(slog.NewTextHandler(a.stderr, nil)))
		if err != nil {
			return err
		}
		fmt.Fprintf(a.stdout, "%d sites, %d pages and %d opt-outs imported. %s belongs to the fleet now, and cannot be crawled any more.\n"+
			"It keeps its pages, which the fleet's opt-outs do not reach, so delete it when all is well.\n",
			taken.Sites, taken.Pages, taken.OptOuts, args[0])
		if taken.Unlisted > 0 {
			fmt.Fprintf(a.stdout, "The file has no seed for %d sites with pages. To keep them fresh, give your seeds to fleet add.\n", taken.Unlisted)
		}
		return nil
	}
}
