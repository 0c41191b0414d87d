package index

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/index/internal/hosts"
	"github.com/lohisoft/lohibot/internal/pause"
	"github.com/lohisoft/lohibot/politeness"
)

// Obey drops the pages of the domains on an opt-out list, and the links from and to
// them, and goes on doing so within a second of each change until the index is closed.
// While a domain is listed, Put stores nothing of it. A registry's suffix, such
// as co.uk, is passed over. Call Obey once; a nil list is empty.
//
// Obey is needed only where the index may be served without a crawl, since a crawl sends its purges to Put.
func (x *Index) Obey(ctx context.Context, list *politeness.OptOut) error {
	if list == nil {
		return nil
	}
	for domains, err := range list.Watch(ctx) {
		if err == nil {
			err = x.applyList(ctx, x.takeList(domains))
		}
		if err != nil {
			return fmt.Errorf("applying the opt-out list: %w", err)
		}
		break
	}
	x.chores.Go(func() { x.follow(list) })
	return ctx.Err()
}

func (x *Index) follow(list *politeness.OptOut) {
	for domains, readErr := range list.Watch(x.open) {
		if readErr != nil {
			x.log.Warn("the opt-out list cannot be read whole; serving by what is known of it, and crawling nothing", "err", readErr)
		}
		change := x.takeList(domains)
		// The file may be locked for a while, and the next change must not wait for that.
		x.chores.Go(func() {
			for {
				// Finish the purge even if the index is being closed.
				err := x.applyList(context.WithoutCancel(x.open), change)
				if err == nil {
					break
				}
				x.log.Warn("opted-out pages are hidden, but not removed yet", "err", err)
				if pause.For(x.open, retryAfter) != nil {
					return
				}
			}
			if readErr == nil {
				x.log.Info("opt-out list applied", "domains", len(domains))
			}
		})
	}
}

// A listChange is a new version of the opt-out list.
type listChange struct {
	added   []string // sorted; they are hidden until the change is applied
	hash    int64    // of the whole list
	isFirst bool
}

// takeList hides the domains that are new on a sorted list, and keeps Put from storing any that are on it.
func (x *Index) takeList(domains []string) listChange {
	old := x.excluded.Load()
	change := listChange{isFirst: old == nil, hash: int64(hash(strings.Join(domains, " ")))}
	if change.isFirst {
		old = new([]string)
	}
	change.added = hosts.Purgeable(without(domains, *old))
	list := slices.DeleteFunc(slices.Clone(domains), func(domain string) bool { return !isListed(*old, domain) && !isListed(change.added, domain) })
	x.leaving.add(change.added)
	// A Put that has read the old list still holds the write lock, so the purge runs after it and drops its pages.
	x.excluded.Store(&list)
	return change
}

// applyList purges the added domains, a few at a time so that other writes get their turns.
func (x *Index) applyList(ctx context.Context, change listChange) error {
	const domainsPerWrite = 50
	if len(change.added) == 0 {
		return nil
	}
	var held []string
	err := x.write(ctx, func(t *txn) { held = t.held(change.added) })
	dropped := map[string]int{}
	for some := range slices.Chunk(held, domainsPerWrite) {
		if err == nil {
			err = x.write(ctx, func(t *txn) {
				maps.Copy(dropped, t.purge(some))
				t.reindex()
				t.askForScrub()
			})
		}
	}
	if err == nil {
		// Scrub even if nothing was dropped now, as the file may hold text of pages dropped earlier. A
		// restart with an unchanged list needs no scrub.
		err = x.write(ctx, func(t *txn) {
			t.exec(`UPDATE upkeep SET scrubs_due = scrubs_due + EXISTS (SELECT 1 FROM results), opt_outs = ?1 WHERE opt_outs != ?1 OR NOT ?2`, change.hash, change.isFirst)
		})
	}
	if err != nil {
		return err
	}
	x.leaving.remove(change.added)
	x.wakeScrubber()

	// A domain without pages is logged too, unless a result has just purged it or it came with very many others.
	for _, domain := range without(change.added, held) {
		_, isLogged := x.logged.LoadAndDelete(domain)
		if !isLogged && !change.isFirst && len(change.added) <= domainsPerWrite {
			dropped[domain] = 0
		}
	}
	x.logPurges(dropped)
	return nil
}

// without returns what is in list and not in old. Both are sorted.
func without(list, old []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(domain string) bool { return isListed(old, domain) })
}

func isListed(sorted []string, domain string) bool {
	_, found := slices.BinarySearch(sorted, domain)
	return found
}

func (x *Index) excludes(host string) bool {
	list := x.excluded.Load()
	return list != nil && hosts.Covers(*list, host)
}
