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

// Each opt-out has a source, which decides what may end it. It is one of these, or
// the name that was given to FollowOptOuts with "file " before it.
const (
	byPerson = "person" // only OptIn ends it
	byWorker = ""       // from a worker's own list, or from an earlier release; a file that lists it takes it over
)

// An Exclusion is a domain that has opted out.
type Exclusion struct {
	Domain string
	Since  time.Time
}

// OptOut excludes a domain and all under it, in any form that [politeness.Domain]
// reads, and refuses a public suffix. When it returns, no worker starts another
// request there, though one may be under way, and the list has deleted all that it
// remembered of the domain's pages. The first worker to run sends its sink a purge.
// Only [List.OptIn] ends such an opt-out.
func (l *List) OptOut(ctx context.Context, domain string) error {
	if err := new(politeness.OptOut).Add(domain); err != nil { // it refuses a public suffix
		return l.wrap(err)
	}
	domain, err := politeness.Domain(domain)
	if err != nil {
		return l.wrap(err)
	}
	if err := l.exclude(ctx, []string{domain}, byPerson); err != nil {
		return l.wrap(err)
	}
	err = l.erase(ctx, []string{domain}) // if this fails, a worker does it
	if err == nil {
		err = l.db.Scrub(ctx)
	}
	if err != nil {
		return l.wrap(fmt.Errorf("%s has opted out, but its text may still be in the list's storage: %w", domain, err))
	}
	return nil
}

// isRegistrySuffix is true of a domain such as co.uk. If an opt-out file lists one, it stops
// requests but erases nothing, as it may be a typo.
func isRegistrySuffix(domain string) bool {
	return domain != "" && !weburl.IsAddr(domain) && new(politeness.OptOut).Add(domain) != nil
}

// exclude stores the opt-outs of domains, and queues one purge for all that are new.
func (l *List) exclude(ctx context.Context, domains []string, source string) error {
	known, err := l.exclusionsWhere(ctx, `domain = ANY(@domains)`, args{"domains": domains})
	if err != nil {
		return err
	}
	isNew := sitesByDomain(domains)
	for _, e := range known {
		delete(isNew, e.Domain)
	}
	purge := crawler.Result{Outcome: crawler.OptedOut, Purge: slices.DeleteFunc(slices.Sorted(maps.Keys(isNew)), isRegistrySuffix)}
	if len(purge.Purge) > 0 {
		purge.Site, purge.Seed.URL = weburl.Site(purge.Purge[0]), purge.Purge[0]
	}
	packed, err := purge.Pack()
	if err != nil {
		return err
	}
	// The purge's stamp is later than that of any result which may still reach the sink. Earlier
	// opt-ins are dated back to 1970, so that none can cancel this purge.
	return l.db.Write(ctx, `
		UPDATE lohibot.totals SET purge_stamp = greatest(now(), purge_stamp + @step,
			coalesce((SELECT max(started) FROM lohibot.outbox), 'epoch') + @step,
			coalesce((SELECT max(stamp) FROM lohibot.sites WHERE site = ANY(@sites)), 'epoch') + @step)
		WHERE @purges;
		INSERT INTO lohibot.outbox (result, started, priority, has_pages) SELECT @purge, purge_stamp, @priority, false FROM lohibot.totals WHERE @purges;

		UPDATE lohibot.opt_ins SET since = 'epoch' WHERE domain = ANY(@domains) AND `+inTurn+`;
		INSERT INTO lohibot.opt_outs AS o (domain, site, since, source, is_erased)
		SELECT key, value, now(), @source, false FROM json_each_text(@by_domain) WHERE `+inTurn+` ORDER BY key
		ON CONFLICT (domain) DO UPDATE SET source = excluded.source WHERE o.source <> @by_person AND excluded.source <> @by_worker`,
		args{
			"domains": domains, "by_domain": sitesByDomain(domains), "sites": slices.Collect(maps.Values(isNew)),
			"purges": len(purge.Purge) > 0, "purge": packed, "priority": purgePriority, "step": stampStep,
			"source": source, "by_person": byPerson, "by_worker": byWorker,
		}, nil)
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
// has no opt-out of its own, or stays excluded by a wider one. The first worker
// to run logs the opt-in.
func (l *List) OptIn(ctx context.Context, domain string) error {
	domain, err := politeness.Domain(domain)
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
	_, err = l.include(ctx, []string{domain}, byPerson)
	return l.wrap(err)
}

// include ends those opt-outs of domains that source may end, and returns their
// domains. A person's opt-ins are left for a worker to log.
func (l *List) include(ctx context.Context, domains []string, source string) (included []string, _ error) {
	const ending = ` FROM lohibot.opt_outs WHERE domain = ANY(@domains) AND (@by_person OR source = @source)`
	const due = `greatest(now(), resets_at, not_before)`
	err := l.db.Write(ctx, `
		INSERT INTO lohibot.opt_ins (domain, since, is_logged)
		SELECT domain, greatest(now(), (SELECT purge_stamp FROM lohibot.totals)), NOT @by_person`+ending+` AND `+inTurn+`
		ON CONFLICT (domain) DO UPDATE SET since = excluded.since, is_logged = excluded.is_logged;
		UPDATE lohibot.sites SET due_at = `+due+`, wake_at = `+due+` WHERE site IN (SELECT site`+ending+`) AND seed IS NOT NULL;
		DELETE`+ending+` RETURNING domain`,
		args{"domains": domains, "source": source, "by_person": source == byPerson}, appendTo(&included))
	if err != nil {
		return nil, err
	}
	return included, nil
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

// optOutsOfDomains selects the opt-outs of @domains. It is a join, because for an ANY SQLite would
// first sort the list into a temporary table.
const optOutsOfDomains = `unnest(CAST(@domains AS text[])) AS value CROSS JOIN lohibot.opt_outs WHERE domain = value`

// exclusionsAround returns the opt-outs that cover a part of site, all of it, or one of hosts.
func (l *List) exclusionsAround(ctx context.Context, site string, hosts []string) ([]Exclusion, error) {
	domains := weburl.Domains(site)
	for _, host := range hosts {
		domains = append(domains, weburl.Domains(host)...)
	}
	slices.Sort(domains)
	return l.exclusionsWhere(ctx, `site = @site OR domain = ANY(ARRAY(SELECT domain FROM `+optOutsOfDomains+`))`,
		args{"site": site, "domains": slices.Compact(domains)})
}

func (l *List) widestOptOut(ctx context.Context, host string) (string, error) {
	found, err := l.exclusionsWhere(ctx, `domain = ANY(@domains)`, args{"domains": weburl.Domains(host)})
	if len(found) == 0 {
		return "", err
	}
	return found[0].Domain, err
}
