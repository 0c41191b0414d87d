package index

import (
	"cmp"
	"context"
	"slices"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/internal/hosts"
	"github.com/lohisoft/lohibot/crawler/index/internal/rank"
)

// Put applies a result in one transaction, by the steps that [crawler.Sink] lists.
// It purges no registry's suffix, such as co.uk. The result's Trust counts in the ranking.
// Calls that overlap share a transaction, which makes each cheaper.
func (x *Index) Put(ctx context.Context, r *crawler.Result) error {
	purges := hosts.Purgeable(r.Purge)
	x.leaving.add(purges)
	defer x.leaving.remove(purges)

	var dropped map[string]int
	var needsScrub bool
	err := x.writeTogether(ctx, func(t *txn) {
		dropped = t.purge(t.held(purges))
		for domain := range dropped {
			x.logged.Store(domain, nil)
		}
		t.rememberPurges(purges, r.Started)
		if !onlyPurges(r) && t.claimNewest(r) {
			t.store(r, x.bannedHosts(t, r))
		}
		// Scrub even if nothing was dropped now: the file may hold text of pages dropped earlier, or erased
		// by the crawl list.
		if needsScrub = len(dropped) > 0 || onlyPurges(r); needsScrub {
			t.askForScrub()
		}
	})
	if err == nil && needsScrub {
		x.logPurges(dropped)
		x.wakeScrubber()
	}
	return err
}

func onlyPurges(r *crawler.Result) bool { return r.Outcome == crawler.OptedOut && len(r.Records) == 0 }

// claimNewest reports whether no later result of the site has been stored.
func (t *txn) claimNewest(r *crawler.Result) bool {
	return len(column[string](t, `
		INSERT INTO results VALUES (?1, ?2)
		ON CONFLICT DO UPDATE SET started = ?2 WHERE started <= ?2
		RETURNING site`, r.Site, r.Started.UnixMicro())) > 0
}

// store writes only what differs from the rows that are there, so an unchanged site makes nothing stale.
func (t *txn) store(r *crawler.Result, banned map[string]bool) {
	records := slices.DeleteFunc(slices.Clone(r.Records), func(page crawler.Record) bool { return banned[hosts.Of(page.URL)] })
	var urls []string
	for _, page := range records {
		urls = append(urls, page.URL)
	}
	// A page that is stored again keeps its id, and so its place among equal matches.
	t.dropPages(`site = ? AND (? OR url IN (SELECT value FROM json_each(?))) AND url NOT IN (SELECT value FROM json_each(?))`,
		r.Site, r.Replace, array(t, r.Gone), array(t, urls))

	for _, page := range records {
		if len(records) < len(r.Records) {
			page.Anchors = nil // they may be from the banned pages
		}
		t.exec(`
			INSERT INTO pages (url, site, host, address, title, description, headings, anchors, original)
			VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
			ON CONFLICT (url) DO UPDATE SET site = ?2, title = ?5, description = ?6, headings = ?7, anchors = ?8, original = ?9
			WHERE (site, title, description, headings, anchors, original) != (?2, ?5, ?6, ?7, ?8, ?9)`,
			page.URL, r.Site, backwards(hosts.Of(page.URL)), crawler.PageKey(page.URL),
			page.Title, page.Description, array(t, page.Headings), array(t, page.Anchors), addressHash(r.Originals[page.URL]))
	}
	t.storeLinks(urls, slices.DeleteFunc(slices.Clone(r.Links), func(l crawler.Link) bool { return banned[hosts.Of(l.From)] || banned[hosts.Of(l.To)] }))

	if len(urls) > 0 {
		t.exec(`
			INSERT INTO sites (site, trust, start) VALUES (?1, ?2, ?3)
			ON CONFLICT DO UPDATE SET trust = ?2, start = iif(?4, ?3, start) WHERE trust != ?2 OR ?4 AND start != ?3`,
			r.Site, rank.TrustLevel(cmp.Or(r.Trust, 1)), urls[0], r.Replace)
	}
}

// dropPages drops the pages that meet an SQL condition, with the links from them, and returns how many they were.
func (t *txn) dropPages(condition string, args ...any) int {
	pages := column[int64](t, `DELETE FROM pages WHERE `+condition+` RETURNING id`, args...)
	t.dropLinks(pages, func(link) bool { return true })
	return len(pages)
}
