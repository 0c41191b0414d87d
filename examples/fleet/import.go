package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/lohisoft/lohibot/crawler/index"
)

func (a *app) importFile(ctx context.Context, args []string) error {
	if err := a.store.Check(ctx); err != nil {
		return err
	}
	taken, err := index.Move(ctx, args[0], a.fleet.List, a.store, slog.New(slog.NewTextHandler(a.stderr, nil)))
	if err != nil {
		return err
	}
	fmt.Fprintf(a.stdout, "%d sites, %d pages and %d opt-outs imported. The fleet has all of %s, which cannot be crawled any more.\n",
		taken.Sites, taken.Pages, taken.OptOuts, args[0])
	if taken.Unlisted > 0 {
		fmt.Fprintf(a.stdout, "The file has no seed for %d sites with pages. To keep them fresh, give your seeds to fleet add.\n", taken.Unlisted)
	}
	return nil
}
