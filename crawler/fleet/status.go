package fleet

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Status counts the crawl list. Each site is one of Visiting, Due and Waiting.
type Status struct {
	Sites    int
	Visiting int // a worker has its lease
	Due      int // it waits for a worker
	Waiting  int // it waits for its next interval, or as it asked to

	Outcomes    map[crawler.Outcome]int // of each site's last visit
	OptedOut    int                     // domains
	Undelivered int                     // results and purges that no sink has accepted yet
}

// Status counts the sites. It reads the whole list, so it is for people and not
// for a tight loop.
func (f *Fleet) Status(ctx context.Context) (Status, error) {
	var s Status
	if err := f.check(ctx); err != nil {
		return s, err
	}
	err := f.pool.QueryRow(ctx, `
		WITH counts AS (
			SELECT outcome, count(*) AS sites,
				count(*) FILTER (WHERE lease_until > now()) AS visiting,
				count(*) FILTER (WHERE greatest(lease_until, due_at, not_before) <= now()) AS due
			FROM lohibot.sites WHERE seed IS NOT NULL GROUP BY outcome
		)
		SELECT coalesce(sum(sites), 0), coalesce(sum(visiting), 0), coalesce(sum(due), 0),
			coalesce(json_object_agg(outcome, sites) FILTER (WHERE outcome IS NOT NULL), '{}'),
			(SELECT count(*) FROM lohibot.opt_outs), (SELECT count(*) FROM lohibot.outbox)
		FROM counts`,
	).Scan(&s.Sites, &s.Visiting, &s.Due, &s.Outcomes, &s.OptedOut, &s.Undelivered)
	s.Waiting = s.Sites - s.Visiting - s.Due
	return s, fail(err)
}

// A History is what the fleet knows of one site: enough to answer its owner.
type History struct {
	Site       string
	Seed       string      // empty if the site is not on the list
	NextVisit  time.Time   // the earliest; zero if the site is not on the list
	Spent      int         // requests that count against its budget now
	Exclusions []Exclusion // the opt-outs that cover the site or a part of it
	Visits     []Visit     // up to 30, the latest first
}

// An Exclusion is a domain that has opted out.
type Exclusion struct {
	Domain string
	Since  time.Time
}

// A Visit is one time that a worker had the site.
type Visit struct {
	Started  time.Time
	Worker   string
	Via      string // if set, the worker only followed the robots.txt of this other site here
	Requests int    // besides those for robots.txt; counted before each is sent
	Pages    int

	// Outcome is empty with Via, while the visit runs, and if its worker died
	// or lost the lease.
	Outcome crawler.Outcome
	Detail  string
}

// History returns what is known of the site that a domain or URL belongs to.
// For a site that the fleet has never heard of, only Site is set.
func (f *Fleet) History(ctx context.Context, domain string) (History, error) {
	domain, err := f.domain(ctx, domain)
	if err != nil {
		return History{}, err
	}
	h := History{Site: weburl.Site(domain)}
	var next *time.Time
	err = f.pool.QueryRow(ctx, `
		SELECT coalesce(seed, ''), CASE WHEN seed IS NOT NULL THEN greatest(due_at, not_before) END,
			CASE WHEN resets_at > now() THEN spent ELSE 0 END
		FROM lohibot.sites WHERE site = $1`, h.Site,
	).Scan(&h.Seed, &next, &h.Spent)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return h, fail(err)
	}
	if next != nil {
		h.NextVisit = *next
	}
	rows, _ := f.pool.Query(ctx, `SELECT domain, since FROM lohibot.opt_outs WHERE site = $1 OR domain = ANY($2) ORDER BY domain`,
		h.Site, weburl.Domains(h.Site))
	if h.Exclusions, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Exclusion]); err != nil {
		return h, fail(err)
	}
	rows, _ = f.pool.Query(ctx, `SELECT started_at, worker, via, requests, pages, outcome, error FROM lohibot.visits WHERE site = $1 ORDER BY epoch DESC`, h.Site)
	h.Visits, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Visit])
	return h, fail(err)
}
