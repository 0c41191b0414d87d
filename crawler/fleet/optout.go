package fleet

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

// OptOut excludes a domain and all under it, in any form that
// [politeness.Domain] reads. When it returns, no machine starts another request
// there, though one may be under way. The first worker to run sends its sink a purge.
func (f *Fleet) OptOut(ctx context.Context, domain string) error {
	domain, err := f.domain(ctx, domain)
	if err != nil {
		return err
	}
	return f.exclude(ctx, domain)
}

func (f *Fleet) exclude(ctx context.Context, domain string) error {
	site := weburl.Site(domain)
	purge, err := pack(&crawler.Result{Site: site, Seed: crawler.Seed{URL: domain}, Outcome: crawler.OptedOut, Purge: []string{domain}})
	if err != nil {
		return fail(err)
	}
	_, err = f.pool.Exec(ctx, `
		WITH listed AS (INSERT INTO lohibot.opt_outs (domain, site) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING since)
		INSERT INTO lohibot.outbox (result, started, due_at) SELECT $3, since, '-infinity' FROM listed`,
		domain, site, purge)
	return fail(err)
}

// OptIn takes back the opt-out of a domain. Its site is visited again as soon
// as the interval and the site's own wait allow. It is an error if the domain
// has no opt-out of its own, or stays excluded by a wider one.
func (f *Fleet) OptIn(ctx context.Context, domain string) error {
	domain, err := f.domain(ctx, domain)
	if err != nil {
		return err
	}
	listed, err := f.listed(ctx, weburl.Domains(domain))
	switch {
	case err != nil:
		return fail(err)
	case len(listed) == 0:
		return fmt.Errorf("fleet: %s has not opted out", domain)
	case listed[0] != domain:
		return fmt.Errorf("fleet: %s is covered by the opt-out of %s", domain, listed[0])
	}
	_, err = f.pool.Exec(ctx, `
		WITH unlisted AS (DELETE FROM lohibot.opt_outs WHERE domain = $1)
		UPDATE lohibot.sites SET due_at = greatest(now(), resets_at, not_before), wake_at = greatest(now(), resets_at, not_before)
		WHERE site = $2 AND seed IS NOT NULL`,
		domain, weburl.Site(domain))
	return fail(err)
}

func (f *Fleet) domain(ctx context.Context, typed string) (string, error) {
	domain, err := politeness.Domain(typed)
	if err != nil {
		return "", fail(err)
	}
	return domain, f.check(ctx)
}

// listed returns those of domains that have opted out, the widest first.
func (f *Fleet) listed(ctx context.Context, domains []string) ([]string, error) {
	rows, _ := f.pool.Query(ctx, `SELECT domain FROM lohibot.opt_outs WHERE domain = ANY($1) ORDER BY length(domain)`, domains)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// shareOptOuts gives the whole fleet the domains of this worker's own list.
func (w *worker) shareOptOuts(ctx context.Context) {
	shared := map[string]bool{}
	for domains, err := range w.cfg.Crawler.OptOut.Watch(ctx) {
		w.report(ctx, "reading the opt-out list", err)
		for _, domain := range domains {
			if !shared[domain] {
				shared[domain] = persist(ctx, func() error { return w.exclude(ctx, domain) }) == nil
			}
		}
	}
}

// withoutOptedOut removes from r all that the list forbids by now.
func (f *Fleet) withoutOptedOut(ctx context.Context, r *crawler.Result) error {
	hosts := map[string]bool{}
	for _, record := range r.Records {
		hosts[weburl.URL(record.URL).Host()] = true
	}
	for _, link := range r.Links {
		hosts[weburl.URL(link.To).Host()] = true
	}
	var domains []string
	for host := range hosts {
		domains = append(domains, weburl.Domains(host)...)
	}
	if len(domains) == 0 {
		return nil
	}
	listed, err := f.listed(ctx, domains)
	for _, domain := range listed {
		isUnder := func(url string) bool { return weburl.IsUnder(weburl.URL(url).Host(), domain) }
		r.Links = slices.DeleteFunc(r.Links, func(l crawler.Link) bool { return isUnder(l.From) || isUnder(l.To) })
		before := len(r.Records)
		if r.Records = slices.DeleteFunc(r.Records, func(page crawler.Record) bool { return isUnder(page.URL) }); len(r.Records) < before {
			r.Purge = append(r.Purge, domain)
			for i := range r.Records {
				r.Records[i].Anchors = []string{} // they do not say which page they are from
			}
		}
	}
	return err
}
