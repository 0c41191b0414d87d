package list

import (
	"context"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

// A Status counts the list.
type Status struct {
	Sites, Visiting, Due, Waiting int
	Outcomes                      map[crawler.Outcome]int
	OptedOut, Undelivered         int
	Unvisited, Candidates         int
}

// Status reads the whole list.
func (l *List) Status(ctx context.Context) (Status, error) {
	s := Status{Outcomes: map[crawler.Outcome]int{}}
	err := l.db.Read(ctx, `
		SELECT coalesce(outcome, ''), count(*),
			count(*) FILTER (WHERE lease_until > now()),
			count(*) FILTER (WHERE greatest(lease_until, due_at, not_before) <= now())
		FROM lohibot.sites WHERE seed IS NOT NULL GROUP BY outcome`, nil,
		func(row Row) error {
			var outcome crawler.Outcome
			var sites, visiting, due int
			err := row.Scan(&outcome, &sites, &visiting, &due)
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

// A History is what the list knows of one site.
type History struct {
	Site, Seed, LedBy string
	Trust             float64
	NextVisit         time.Time
	Spent             int
	Exclusions        []Exclusion
	Visits            []Visit
}

// A Visit is one time that a worker had the site.
type Visit = struct {
	Started         time.Time
	Worker, Via     string
	Requests, Pages int
	Outcome         crawler.Outcome
	Detail          string
}

// History returns what is known of the site that a domain or URL belongs to.
func (l *List) History(ctx context.Context, typed string) (History, error) {
	domain, err := politeness.Domain(typed)
	if err != nil {
		return History{}, l.wrap(err)
	}
	h := History{Site: weburl.Site(domain)}
	args := Args{"site": h.Site}
	err = l.db.Read(ctx, `
		SELECT coalesce(seed, ''), led_by, `+trustOfSite+`,
			CASE WHEN seed IS NULL THEN 'epoch' ELSE greatest(due_at, not_before) END,
			CASE WHEN resets_at > now() THEN spent ELSE 0 END
		FROM lohibot.sites AS s WHERE site = @site`,
		args, into(&h.Seed, &h.LedBy, &h.Trust, &h.NextVisit, &h.Spent))
	if err != nil {
		return h, l.wrap(err)
	}
	h.NextVisit = fromStored(h.NextVisit)
	h.Exclusions, err = l.exclusionsAround(ctx, h.Site, nil)
	if err != nil {
		return h, l.wrap(err)
	}
	err = l.db.Read(ctx, `SELECT started_at, worker, via, requests, pages, outcome, error FROM lohibot.visits WHERE site = @site ORDER BY epoch DESC`,
		args, func(row Row) error {
			var v Visit
			err := row.Scan(&v.Started, &v.Worker, &v.Via, &v.Requests, &v.Pages, &v.Outcome, &v.Detail)
			h.Visits = append(h.Visits, v)
			return err
		})
	return h, l.wrap(err)
}

// VisitsAs converts visits to a public package's type.
func VisitsAs[T ~Visit](visits []Visit) []T {
	converted := make([]T, len(visits))
	for i, v := range visits {
		converted[i] = T(v)
	}
	return converted
}

// ExclusionsAs converts exclusions to a public package's type.
func ExclusionsAs[T ~Exclusion](exclusions []Exclusion) []T {
	converted := make([]T, len(exclusions))
	for i, e := range exclusions {
		converted[i] = T(e)
	}
	return converted
}
