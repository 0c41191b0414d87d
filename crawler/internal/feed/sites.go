package feed

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/list"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

// read returns a result for each of sites that replaces it with what the store holds, less what has been withdrawn.
func (s source) read(ctx context.Context, sites []string) ([]*crawler.Result, error) {
	// Earlier releases kept no order, so there the shortest URL stands for the home page.
	// Here and below, a LIMIT that cuts nothing makes PostgreSQL look each name up in
	// the index, and not scan the table.
	results, err := query(ctx, s, func(row pgx.CollectableRow) (*crawler.Result, error) {
		r := &crawler.Result{Outcome: crawler.Completed, Replace: true}
		err := row.Scan(&r.Site, &r.Started, &r.Trust, &r.Records, &r.Originals, &r.Links)
		r.Seed.URL = r.Site
		return r, err
	}, `
		SELECT name, coalesce(started, 'epoch'), coalesce(trust, 0), records, originals, links
		FROM unnest(@sites::text[]) WITH ORDINALITY AS asked (name, n)
		LEFT JOIN LATERAL (SELECT * FROM pages.latest WHERE site = name LIMIT 1) AS latest ON true,
		LATERAL (
			SELECT json_agg(json_build_object('url', url, 'title', title, 'description', description, 'headings', headings, 'anchors', anchors)
					ORDER BY url IS DISTINCT FROM home, place, length(url), url) AS records,
				json_object_agg(url, original) FILTER (WHERE original IS NOT NULL) AS originals
			FROM pages.records WHERE site = name) AS own,
		LATERAL (
			SELECT json_agg(json_build_object('from', source, 'to', target, 'text', text) ORDER BY source, target, text) AS links
			FROM pages.links WHERE source = ANY(ARRAY(SELECT url FROM pages.records WHERE site = name))) AS outward
		ORDER BY n`, pgx.NamedArgs{"sites": sites})
	if err == nil {
		err = s.dropWithdrawn(ctx, results)
	}
	if err == nil {
		err = s.addTrust(ctx, results)
	}
	return results, err
}

// A withdrawal is a row of lohibot.withdrawals.
type withdrawal struct {
	Name       string
	IsPurge    bool
	Stamp      time.Time
	IsOptedOut bool // the domain has not been opted in since
}

// dropWithdrawn takes opted-out domains and removed sites out of results, as a
// worker may not have erased them from the store yet. Pages from before an opt-out
// are dropped even if the domain has since opted in.
func (s source) dropWithdrawn(ctx context.Context, results []*crawler.Result) error {
	hosts := map[string]bool{}
	for _, r := range results {
		hosts[r.Site] = true
		for _, page := range r.Records {
			hosts[hostOf(page.URL)] = true
		}
		for _, link := range r.Links {
			hosts[hostOf(link.To)] = true
		}
		for _, original := range r.Originals {
			hosts[hostOf(original)] = true
		}
	}
	var domains []string
	for host := range hosts {
		domains = append(domains, weburl.Domains(host)...)
	}
	found, err := query(ctx, s, pgx.RowToStructByPos[withdrawal], `
		SELECT name, is_purge, stamp, EXISTS (SELECT FROM lohibot.opt_outs WHERE domain = name)
		FROM unnest(@domains::text[]) AS asked, LATERAL (SELECT * FROM lohibot.withdrawals WHERE name = asked LIMIT 2) AS w`,
		pgx.NamedArgs{"domains": slices.Compact(slices.Sorted(slices.Values(domains)))})
	removals, purges := map[string]withdrawal{}, map[string]withdrawal{}
	for _, w := range found {
		if !w.IsPurge {
			removals[w.Name] = w
		} else if !isRegistrySuffix(w.Name) {
			purges[w.Name] = w
		}
	}
	for _, r := range results {
		if removal, isRemoved := removals[r.Site]; isRemoved && !removal.Stamp.Before(r.Started) {
			r.Outcome, r.Records, r.Links, r.Originals = list.Removed, nil, nil, nil
		}
		drop(r, func(url string) bool {
			return slices.ContainsFunc(weburl.Domains(hostOf(url)), func(domain string) bool {
				return purges[domain].IsOptedOut || purges[domain].Stamp.After(r.Started)
			})
		})
	}
	return err
}

func drop(r *crawler.Result, isPurged func(url string) bool) {
	before := len(r.Records)
	r.Records = slices.DeleteFunc(r.Records, func(page crawler.Record) bool { return isPurged(page.URL) })
	if len(r.Records) < before {
		for i := range r.Records {
			r.Records[i].Anchors = []string{} // they may be from the purged pages
		}
	}
	r.Links = slices.DeleteFunc(r.Links, func(l crawler.Link) bool { return isPurged(l.From) || isPurged(l.To) })
	maps.DeleteFunc(r.Originals, func(page, original string) bool { return isPurged(page) || isPurged(original) })
}

func hostOf(url string) string { return weburl.URL(url).Host() }

// isRegistrySuffix is true of a domain such as co.uk, whose opt-out stops requests and erases nothing.
func isRegistrySuffix(domain string) bool {
	return !weburl.IsAddr(domain) && new(politeness.OptOut).Add(domain) != nil
}

// addTrust asks the list about the sites that an earlier release stored without their trust.
func (s source) addTrust(ctx context.Context, results []*crawler.Result) error {
	const least = 1e-12 // sinks read 0 as the full trust of a seed
	var unknown []string
	for _, r := range results {
		if r.Trust == 0 && len(r.Records) > 0 {
			unknown = append(unknown, r.Site)
		}
	}
	if len(unknown) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	trust, err := s.trust(ctx, unknown...)
	for _, r := range results {
		if value, isListed := trust[r.Site]; isListed {
			r.Trust = max(value, least)
		}
	}
	return err
}
