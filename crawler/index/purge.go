package index

import (
	"context"
	"maps"
	"slices"

	"github.com/lohisoft/lohibot/crawler"
)

// Exclude drops the pages of the listed domains and the links from and to them.
// Until its next call, Put stores nothing of them either. The list must be
// sorted, and the file is searched only for the domains that are new on it.
func (x *Index) Exclude(ctx context.Context, list []string) error {
	list = append([]string{}, list...) // not nil, which stands for no list yet
	// A Put that has read the old list holds the writer, so the purge comes after it.
	old := x.excluded.Swap(&list)
	added := without(list, *old)
	if len(added) == 0 {
		return nil
	}
	var dropped map[string]int
	err := x.write(ctx, func(t *txn) {
		dropped = t.purge(added)
		t.reindex()
	})
	if err != nil {
		x.excluded.CompareAndSwap(&list, old) // so that they count as new again
		return err
	}
	// A domain without pages is logged too, unless a result has just purged it or it is on the first list, which may be long.
	for _, domain := range without(added, slices.Sorted(maps.Keys(dropped))) {
		_, isLogged := x.logged.LoadAndDelete(domain)
		if !isLogged && *old != nil {
			dropped[domain] = 0
		}
	}
	x.logPurges(dropped)
	x.AskForScrub() // even if nothing was dropped now: words of earlier visits may be left
	return nil
}

// without returns what is in list and not in old. Both are sorted.
func without(list, old []string) (rest []string) {
	for _, domain := range list {
		for len(old) > 0 && old[0] < domain {
			old = old[1:]
		}
		if len(old) == 0 || old[0] != domain {
			rest = append(rest, domain)
		}
	}
	return rest
}

func (x *Index) logPurges(dropped map[string]int) {
	for _, domain := range slices.Sorted(maps.Keys(dropped)) {
		x.log.Info("opted out", "domain", domain, "pages_removed", dropped[domain])
	}
}

// underPrefix is true of a host that begins with ?1. Hosts are ASCII, so DEL sorts after all that can follow.
const underPrefix = `host BETWEEN ?1 AND ?1 || char(127)`

// purge returns the domains of which it dropped anything, and how many pages of each.
func (t *txn) purge(domains []string) map[string]int {
	var prefixes []string
	for _, domain := range domains {
		prefixes = append(prefixes, backwards(domain))
	}
	// Most of a long list was never crawled, and one query passes over that.
	held := column[int](t, `
		SELECT key FROM json_each(?)
		WHERE EXISTS (SELECT 1 FROM pages WHERE host BETWEEN value AND value || char(127))
		   OR EXISTS (SELECT 1 FROM links WHERE host BETWEEN value AND value || char(127))`, array(t, prefixes))
	dropped := map[string]int{}
	for _, i := range held {
		t.exec(`UPDATE pages SET anchors = '[]' WHERE site IN (SELECT site FROM pages WHERE `+underPrefix+`)`, prefixes[i])
		dropped[domains[i]] += len(column[int64](t, `DELETE FROM pages WHERE `+underPrefix+` RETURNING id`, prefixes[i]))
		t.exec(`DELETE FROM links WHERE `+underPrefix, prefixes[i])
	}
	return dropped
}

func (t *txn) rememberPurges(r *crawler.Result) {
	for _, domain := range r.Purge {
		t.exec(`INSERT INTO purges VALUES (?1, ?2) ON CONFLICT DO UPDATE SET started = max(started, ?2)`, domain, r.Started.UnixMicro())
	}
}

// bannedHosts tells for each host in r whether it is excluded, or was purged by
// a result that started later.
func (x *Index) bannedHosts(t *txn, r *crawler.Result) map[string]bool {
	banned := map[string]bool{}
	for _, page := range r.Records {
		banned[host(page.URL)] = false
	}
	for _, link := range r.Links {
		banned[host(link.From)], banned[host(link.To)] = false, false
	}
	var candidates []string
	for name := range banned {
		candidates = slices.AppendSeq(candidates, domains(name))
	}
	purged := column[string](t, `SELECT domain FROM purges WHERE domain IN (SELECT value FROM json_each(?)) AND started > ?`,
		array(t, candidates), r.Started.UnixMicro())
	slices.Sort(purged)
	for name := range banned {
		banned[name] = x.Excludes(name) || covers(purged, name)
	}
	return banned
}

// Excludes reports whether the list last given to [Index.Exclude] covers a host.
func (x *Index) Excludes(host string) bool { return covers(*x.excluded.Load(), host) }

func covers(sorted []string, host string) bool {
	for domain := range domains(host) {
		if _, listed := slices.BinarySearch(sorted, domain); listed {
			return true
		}
	}
	return false
}
