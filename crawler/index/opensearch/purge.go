package opensearch

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/internal/hosts"
	"github.com/lohisoft/lohibot/internal/pause"
	"github.com/lohisoft/lohibot/politeness"
)

// mostTerms keeps a list of values well below the engine's limit for one clause.
const mostTerms = 10000

const (
	updateMatches = "_update_by_query?refresh=true"
	deleteMatches = "_delete_by_query?refresh=true"
)

// purge drops the pages of some domains, and the links from and to them. It may stop anywhere and be run again.
func (x *Index) purge(ctx context.Context, domains []string) error {
	for some := range slices.Chunk(domains, mostTerms) {
		if err := x.dropPages(ctx, some); err != nil {
			return err
		}
		err := x.onAllShards(ctx, updateMatches, object{"query": inLinks(oneOf("links.domains", some...)), "script": object{
			"source": "ctx._source.links.removeIf(link -> !Collections.disjoint(link.domains, params.domains))",
			"params": object{"domains": some},
		}})
		if err != nil {
			return err
		}
	}
	return nil
}

func (x *Index) dropPages(ctx context.Context, domains []string) error {
	if err := x.refresh(ctx); err != nil {
		return err
	}
	under := oneOf("filters", domains...)
	a, err := x.search(ctx, "", object{"size": 0, "query": under, "aggs": within(
		object{"terms": object{"field": "filters", "include": domains, "size": len(domains), "execution_hint": "map"}})})
	held := a.Aggregations.buckets()
	if err != nil || len(held) == 0 {
		return err
	}
	var sites []string
	for _, domain := range held {
		sites = append(sites, crawler.SiteOf(domain.Key))
	}
	// Clear the anchors first. If the pages went first and this stopped, a retry would not know which
	// sites to clear.
	err = x.onAllShards(ctx, updateMatches, object{
		"query":  object{"bool": object{"filter": oneOf("site", sites...), "must_not": under}},
		"script": "ctx._source.anchors = []; ctx._source.words.anchors = []",
	})
	if err == nil {
		err = x.onAllShards(ctx, deleteMatches, object{"query": under})
	}
	if err != nil {
		return err
	}
	for _, domain := range held {
		x.log.Info("opted out", "domain", domain.Key, "pages_removed", domain.Count)
	}
	return nil
}

// Obey drops the pages of the domains on an opt-out list, and the links from and to
// them, and goes on doing so within a second of each change until the index is closed.
// While a domain is listed, Put stores nothing of it. A registry's suffix, such
// as co.uk, is passed over. Call Obey once; a nil list is empty.
//
// A crawl sends its purges to Put, so Obey matters when the index is served without one.
func (x *Index) Obey(ctx context.Context, list *politeness.OptOut) error {
	if list == nil {
		return nil
	}
	for domains, err := range list.Watch(ctx) {
		if err == nil {
			domains = hosts.Purgeable(domains)
			x.listed.Store(&domains)
			err = x.persist(ctx, func() error { return x.purge(ctx, domains) })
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
	for domains, err := range list.Watch(x.open) {
		if err != nil {
			x.log.Warn("the opt-out list cannot be read whole; serving by what is known of it", "err", err)
		}
		domains = hosts.Purgeable(domains)
		old := *x.listed.Swap(&domains)
		added := slices.DeleteFunc(slices.Clone(domains), func(domain string) bool { return hosts.Covers(old, domain) })
		done := x.leaving.hide(added)
		x.chores.Go(func() { // the next change must not wait for the cluster
			for x.open.Err() == nil {
				err := x.purge(x.open, added)
				if err == nil {
					done()
					return
				}
				x.log.Warn("opted-out pages are hidden, but not removed yet", "err", err)
				_ = pause.For(x.open, longestWait) // the loop sees whether it was closed
			}
		})
	}
}

// leaving holds the domains whose purge is not done. A cluster with full disks
// takes no writes and still answers searches, which must not show them meanwhile.
type leaving struct{ purges sync.Map } // a set, keyed by each purge's *[]string

func (l *leaving) hide(domains []string) (done func()) {
	l.purges.Store(&domains, nil)
	return func() { l.purges.Delete(&domains) }
}

func (l *leaving) now() (domains []string) {
	for purge := range l.purges.Range {
		domains = append(domains, *purge.(*[]string)...)
	}
	slices.Sort(domains)
	return domains
}

// visible narrows a query to the pages that are not leaving.
func (l *leaving) visible(query object) object {
	hidden := []object{}
	for some := range slices.Chunk(l.now(), mostTerms) {
		hidden = append(hidden, oneOf("filters", some...))
	}
	return object{"bool": object{"must": query, "must_not": hidden}}
}
