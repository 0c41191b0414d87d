package list

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

const optOutBatch = 1000

// An Exclusion is a domain that has opted out.
type Exclusion struct {
	Domain string
	Since  time.Time
}

// OptOut excludes a domain and all under it, in any form that
// [github.com/lohisoft/lohibot/politeness.Domain] reads, and refuses a public
// suffix. When it returns, no further request starts there, though one may be
// under way, and all that the list remembered of the domain's pages has been
// deleted. Work sends its sink a purge.
func (l *List) OptOut(ctx context.Context, typed string) error {
	if err := new(politeness.OptOut).Add(typed); err != nil { // it refuses a public suffix
		return l.wrap(err)
	}
	domain, err := politeness.Domain(typed)
	if err != nil {
		return l.wrap(err)
	}
	added, err := l.exclude(ctx, []string{domain})
	if err != nil {
		return l.wrap(err)
	}
	err = l.erase(ctx, added) // if this fails, the worker that delivers the purge does it
	if err == nil {
		err = l.db.Scrub(ctx)
	}
	if err != nil {
		return l.wrap(fmt.Errorf("%s has opted out, but its text may still be in the list's storage: %w", domain, err))
	}
	return nil
}

// exclude stores those of domains that had not opted out yet, and returns them.
// It queues one purge for them all, ahead of all results.
func (l *List) exclude(ctx context.Context, domains []string) (added []string, _ error) {
	known, err := l.exclusionsWhere(ctx, `domain = ANY(@domains)`, args{"domains": domains})
	if err != nil {
		return nil, err
	}
	sites := sitesByDomain(domains)
	for _, e := range known {
		delete(sites, e.Domain)
	}
	added = slices.Sorted(maps.Keys(sites))
	if len(added) == 0 {
		return nil, nil
	}
	purge, err := (&crawler.Result{Site: sites[added[0]], Seed: crawler.Seed{URL: added[0]}, Outcome: crawler.OptedOut, Purge: added}).Pack()
	if err != nil {
		return nil, err
	}
	return added, l.db.Write(ctx, `
		INSERT INTO lohibot.outbox (result, started, due_at, has_pages) VALUES (@purge, now(), 'epoch', false);
		INSERT INTO lohibot.opt_outs (domain, site, since) SELECT key, value, now() FROM json_each_text(@sites) ORDER BY key ON CONFLICT DO NOTHING`,
		args{"sites": sites, "purge": purge}, nil)
}

func sitesByDomain(domains []string) map[string]string {
	sites := map[string]string{}
	for _, domain := range domains {
		sites[domain] = weburl.Site(domain)
	}
	return sites
}

// OptIn takes back the opt-out of a domain. Its site is visited again as soon
// as the interval and the site's own wait allow. It is an error if the domain
// has no opt-out of its own, or stays excluded by a wider one.
func (l *List) OptIn(ctx context.Context, typed string) error {
	domain, err := politeness.Domain(typed)
	if err != nil {
		return l.wrap(err)
	}
	widest, err := l.widestOptOut(ctx, domain)
	switch {
	case err != nil:
		return l.wrap(err)
	case widest == "":
		return l.wrap(fmt.Errorf("%s has not opted out", domain))
	case widest != domain:
		return l.wrap(fmt.Errorf("%s is covered by the opt-out of %s", domain, widest))
	}
	return l.wrap(l.db.Write(ctx, `
		DELETE FROM lohibot.opt_outs WHERE domain = @domain;
		INSERT INTO lohibot.opt_ins (domain, since) VALUES (@domain, now()) ON CONFLICT (domain) DO UPDATE SET since = now();
		UPDATE lohibot.sites SET due_at = greatest(now(), resets_at, not_before), wake_at = greatest(now(), resets_at, not_before)
		WHERE site = @site AND seed IS NOT NULL`,
		args{"domain": domain, "site": weburl.Site(domain)}, nil))
}

// Exclusions returns all the domains that have opted out, each before those under it.
func (l *List) Exclusions(ctx context.Context) ([]Exclusion, error) {
	all, err := l.exclusionsWhere(ctx, `true`, nil)
	return all, l.wrap(err)
}

func (l *List) exclusionsWhere(ctx context.Context, condition string, params args) (found []Exclusion, _ error) {
	err := l.db.Read(ctx, `SELECT domain, since FROM lohibot.opt_outs WHERE `+condition+` ORDER BY length(domain), domain`, params, func(r row) error {
		var e Exclusion
		err := r.Scan(&e.Domain, &e.Since)
		found = append(found, e)
		return err
	})
	return found, err
}

// exclusionsAround returns the opt-outs that cover a part of site, all of it, or one of hosts.
func (l *List) exclusionsAround(ctx context.Context, site string, hosts []string) ([]Exclusion, error) {
	domains := weburl.Domains(site)
	for _, host := range hosts {
		domains = append(domains, weburl.Domains(host)...)
	}
	slices.Sort(domains)
	return l.exclusionsWhere(ctx, `site = @site OR domain = ANY(@domains)`, args{"site": site, "domains": slices.Compact(domains)})
}

// widestOptOut returns the widest opted-out domain that covers host, or "".
func (l *List) widestOptOut(ctx context.Context, host string) (string, error) {
	found, err := l.exclusionsWhere(ctx, `domain = ANY(@domains)`, args{"domains": weburl.Domains(host)})
	if len(found) == 0 {
		return "", err
	}
	return found[0].Domain, err
}

// shareOptOuts copies the domains of the crawler's own list into the database,
// where all workers see them.
func (w *worker) shareOptOuts(ctx context.Context) {
	var shared []string // sorted, as Watch yields them
	for domains, err := range w.cfg.Crawler.OptOut.Watch(ctx) {
		w.report(ctx, "reading the opt-out list", err)
		unshared := slices.DeleteFunc(slices.Clone(domains), func(domain string) bool {
			_, found := slices.BinarySearch(shared, domain)
			return found
		})
		for some := range slices.Chunk(unshared, optOutBatch) {
			err := retry(ctx, func() error {
				_, err := w.exclude(ctx, some)
				return err
			})
			if err != nil {
				return // ctx has ended
			}
		}
		shared = domains
	}
}
