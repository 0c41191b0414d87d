package main

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/lohisoft/lohibot/examples/search/internal/index"
	"github.com/lohisoft/lohibot/politeness"
)

// applyOptOut drops from the index what is on the list now.
func applyOptOut(ctx context.Context, list *politeness.OptOut, x *index.Index) error {
	for domains, err := range list.Watch(ctx) {
		if err != nil {
			return err
		}
		return exclude(ctx, x, domains)
	}
	return nil
}

// followOptOut does so after each change, until ctx ends. An error of the index
// ends it too: better no search than one that shows an owner who has opted out.
func followOptOut(ctx context.Context, list *politeness.OptOut, x *index.Index, log *slog.Logger) error {
	for domains, err := range list.Watch(ctx) {
		if err != nil {
			log.Warn("the opt-out list cannot be read whole; serving by what is known of it, and crawling nothing", "err", err)
		}
		if err := exclude(ctx, x, domains); err != nil {
			return err
		}
		if list != nil && err == nil {
			log.Info("opt-out list applied", "domains", len(domains))
		}
	}
	return nil
}

func exclude(ctx context.Context, x *index.Index, domains []string) error {
	// Shutting down is no reason to leave a purge undone.
	if err := x.Exclude(context.WithoutCancel(ctx), domains); err != nil {
		return fmt.Errorf("applying the opt-out list: %w", err)
	}
	return nil
}

// awaitOptOut returns when the list can be read, or ctx has ended.
func awaitOptOut(ctx context.Context, list *politeness.OptOut) {
	for _, err := range list.Watch(ctx) {
		if err == nil {
			return
		}
	}
}
