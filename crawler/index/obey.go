package index

import (
	"context"
	"fmt"

	"github.com/lohisoft/lohibot/politeness"
)

// Obey drops the pages of the domains on an opt-out list, and the links from and to
// them, and goes on doing so within a second of each change until the index is closed.
// While a domain is listed, Put stores nothing of it. Call Obey once; a nil list is empty.
//
// A crawl sends its purges to Put, so Obey is for when none may be running.
func (x *Index) Obey(ctx context.Context, list *politeness.OptOut) error {
	if list == nil {
		return nil
	}
	for domains, err := range list.Watch(ctx) {
		if err == nil {
			err = x.Exclude(ctx, domains)
		}
		if err != nil {
			return fmt.Errorf("applying the opt-out list: %w", err)
		}
		break
	}
	x.chores.Go(func() {
		for domains, readErr := range list.Watch(x.open) {
			if readErr != nil {
				x.log.Warn("the opt-out list cannot be read whole; serving by what is known of it, and crawling nothing", "err", readErr)
			}
			if err := x.Exclude(context.WithoutCancel(x.open), domains); err != nil {
				x.log.Error("the opt-out list is not applied", "err", err)
			} else if readErr == nil {
				x.log.Info("opt-out list applied", "domains", len(domains))
			}
		}
	})
	return nil
}
