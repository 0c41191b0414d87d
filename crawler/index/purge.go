package index

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/internal/hosts"
	"github.com/lohisoft/lohibot/internal/weburl"
)

func (x *Index) logPurges(dropped map[string]int) {
	for _, domain := range slices.Sorted(maps.Keys(dropped)) {
		x.log.Info("opted out", "domain", domain, "pages_removed", dropped[domain])
	}
}

// underPrefix is true of a host that begins with ?1. Hosts are ASCII, so DEL sorts after all that can follow.
const underPrefix = `host BETWEEN ?1 AND ?1 || char(127)`

// mayLeadUnder is true of the backlinks to the hosts that begin with value. They are stored without "www.",
// so for a domain that has it, those to the bare host count too.
const mayLeadUnder = `(host BETWEEN value AND value || char(127) OR host = iif(value GLOB '*.www.', substr(value, 1, length(value) - 4), NULL))`

// backwards turns www.example.com into "com.example.www.".
func backwards(host string) string {
	labels := strings.Split(host, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}

// held returns the domains that have pages, or links to them. Most domains of a long opt-out list
// were never crawled, and this one query filters those out.
func (t *txn) held(domains []string) []string {
	if len(domains) == 0 {
		return nil
	}
	return each(column[int](t, `
		SELECT wanted.key FROM json_each(?) AS wanted
		WHERE EXISTS (SELECT 1 FROM pages WHERE host BETWEEN value AND value || char(127))
		   OR EXISTS (SELECT 1 FROM backlinks WHERE `+mayLeadUnder+`)`, array(t, each(domains, backwards))),
		func(i int) string { return domains[i] })
}

// purge drops the pages of some domains and the links from and to them, and returns how many pages each had.
func (t *txn) purge(domains []string) map[string]int {
	dropped := map[string]int{}
	for _, domain := range domains {
		prefix := backwards(domain)
		// Only a site that loses pages may have link texts from them.
		t.exec(`UPDATE pages SET anchors = '[]' WHERE site IN (SELECT site FROM pages WHERE `+underPrefix+`)`, prefix)
		dropped[domain] += t.dropPages(underPrefix, prefix)
		sources := column[int64](t, `SELECT DISTINCT source FROM (SELECT ? AS value) CROSS JOIN backlinks WHERE `+mayLeadUnder, prefix)
		t.dropLinks(sources, func(l link) bool { return weburl.IsUnder(hosts.Of(l.to), domain) })
	}
	return dropped
}

func (t *txn) rememberPurges(domains []string, started time.Time) {
	if len(domains) > 0 {
		t.exec(`
			INSERT INTO purges SELECT value, ?2 FROM json_each(?1) WHERE true
			ON CONFLICT DO UPDATE SET started = max(started, ?2)`, array(t, domains), started.UnixMicro())
	}
}

// bannedHosts tells for each host in r whether it is excluded, or was purged by
// a result that started later.
func (x *Index) bannedHosts(t *txn, r *crawler.Result) map[string]bool {
	banned := map[string]bool{}
	for _, page := range r.Records {
		banned[hosts.Of(page.URL)] = false
	}
	for _, link := range r.Links {
		banned[hosts.Of(link.From)], banned[hosts.Of(link.To)] = false, false
	}
	var candidates []string
	for name := range banned {
		candidates = slices.AppendSeq(candidates, hosts.Domains(name))
	}
	purged := column[string](t, `SELECT domain FROM json_each(?) CROSS JOIN purges ON domain = value WHERE started > ?`,
		array(t, candidates), r.Started.UnixMicro())
	slices.Sort(purged)
	for name := range banned {
		banned[name] = x.excludes(name) || hosts.Covers(purged, name)
	}
	return banned
}
