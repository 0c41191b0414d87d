package list

import (
	"context"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

// A Status counts the crawl list. Each site is one of Visiting, Due and Waiting.
type Status struct {
	Sites    int
	Visiting int // a worker has its lease
	Due      int // it waits for a worker
	Waiting  int // it waits for its next interval, or for the end of a wait that it asked for

	Outcomes    map[crawler.Outcome]int // of each site's last visit
	OptedOut    int                     // domains
	Undelivered int                     // results and purges that no sink has accepted yet
	Unvisited   int                     // sites whose first visit is due or under way
	Candidates  int                     // sites that discovery may add

	OldestDue time.Duration // how long the site that has been Due the longest has waited
}

// Status counts the sites. It reads the whole list, so it is for people and not
// for a tight loop.
func (l *List) Status(ctx context.Context) (Status, error) {
	const dueSince = `greatest(lease_until, due_at, not_before)`
	s := Status{Outcomes: map[crawler.Outcome]int{}}
	err := l.db.Read(ctx, `
		SELECT coalesce(outcome, ''), count(*),
			count(*) FILTER (WHERE lease_until > now()),
			count(*) FILTER (WHERE `+dueSince+` <= now()), min(`+dueSince+`), now()
		FROM lohibot.sites WHERE seed IS NOT NULL GROUP BY outcome`, nil,
		func(r row) error {
			var outcome crawler.Outcome
			var sites, visiting, due int
			var first, now time.Time
			err := r.Scan(&outcome, &sites, &visiting, &due, &first, &now)
			s.OldestDue = max(s.OldestDue, now.Sub(first))
			s.Sites, s.Visiting, s.Due = s.Sites+sites, s.Visiting+visiting, s.Due+due
			if outcome == "" {
				s.Unvisited = visiting + due
			} else {
				s.Outcomes[outcome] = sites
			}
			return err
		})
	if err != nil {
		return s, l.wrap(err)
	}
	s.Waiting = s.Sites - s.Visiting - s.Due
	err = l.db.Read(ctx, `
		SELECT (SELECT count(*) FROM lohibot.opt_outs), (SELECT count(*) FROM lohibot.outbox), (SELECT count(*) FROM lohibot.trust WHERE candidate)`,
		nil, into(&s.OptedOut, &s.Undelivered, &s.Candidates))
	return s, l.wrap(err)
}

// A History is what the list knows of one site: enough to answer its owner.
type History struct {
	Site       string
	Seed       string      // empty if the site is not on the list
	NextVisit  time.Time   // the earliest; zero if the site is not on the list
	Spent      int         // requests that count against its budget now
	Exclusions []Exclusion // the opt-outs that cover the site or a part of it
	Visits     []Visit     // the last 30 and up to 5 with a Via, the latest first; see also [List.Requests]
	LedBy      string      // the site that linked or moved to it; empty if it was given to Add
	Moves      int         // how many site-to-site redirects led here from a seed; 0 if it was given to Add or discovered
	Trust      float64     // see [List.Trust]
}

// A Visit is one period in which a worker held the lease on a site.
type Visit struct {
	Started time.Time
	Worker  string

	// Via is set if the worker only read a robots.txt. It names this site if the owner asked for that
	// (see [List.LookAgain]), or else the site whose robots.txt redirects here.
	Via string

	Requests int // besides those for robots.txt; counted before each is sent
	Pages    int

	// Outcome is empty if Via is set, while the visit runs, and if its worker died or lost the lease.
	Outcome crawler.Outcome
	Detail  string
}

// History returns what is known of the site that a domain or URL belongs to.
// For a site that the list has never heard of, only Site is set.
func (l *List) History(ctx context.Context, domain string) (History, error) {
	domain, err := politeness.Domain(domain)
	if err != nil {
		return History{}, l.wrap(err)
	}
	h := History{Site: weburl.Site(domain)}
	params := args{"site": h.Site}
	err = l.db.Read(ctx, `
		SELECT coalesce(seed, ''), led_by, moves, `+trustOfSite+`,
			CASE WHEN seed IS NULL THEN 'epoch' ELSE greatest(due_at, not_before) END,
			CASE WHEN resets_at > now() THEN spent ELSE 0 END
		FROM lohibot.sites AS s WHERE site = @site`,
		params, into(&h.Seed, &h.LedBy, &h.Moves, &h.Trust, &h.NextVisit, &h.Spent))
	if err != nil {
		return h, l.wrap(err)
	}
	h.NextVisit = fromStored(h.NextVisit)
	h.Exclusions, err = l.exclusionsAround(ctx, h.Site, nil)
	if err != nil {
		return h, l.wrap(err)
	}
	err = l.db.Read(ctx, `SELECT started_at, worker, via, requests, pages, outcome, error FROM lohibot.visits WHERE site = @site ORDER BY epoch DESC`,
		params, func(r row) error {
			var v Visit
			err := r.Scan(&v.Started, &v.Worker, &v.Via, &v.Requests, &v.Pages, &v.Outcome, &v.Detail)
			h.Visits = append(h.Visits, v)
			return err
		})
	return h, l.wrap(err)
}
