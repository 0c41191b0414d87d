package solo

import (
	"context"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/list"
)

// A Status counts the crawl list. Each site is one of Visiting, Due and Waiting.
type Status struct {
	Sites    int
	Visiting int // it is being visited
	Due      int // it waits for Work to have room
	Waiting  int // it waits for its next interval, or as it asked to

	Outcomes    map[crawler.Outcome]int // of each site's last visit
	OptedOut    int                     // domains
	Undelivered int                     // results and purges that no sink has accepted yet
	Unvisited   int                     // sites whose first visit is due or under way
	Candidates  int                     // sites that discovery may add
}

// Status counts the sites. It reads the whole list, so it is for people and not
// for a tight loop.
func (l *List) Status(ctx context.Context) (Status, error) {
	s, err := l.list.Status(ctx)
	return Status(s), err
}

// A History is what the list knows of one site: enough to answer its owner.
type History struct {
	Site       string
	Seed       string      // empty if the site is not on the list
	NextVisit  time.Time   // the earliest; zero if the site is not on the list
	Spent      int         // requests that count against its budget now
	Exclusions []Exclusion // the opt-outs that cover the site or a part of it
	Visits     []Visit     // up to 30, the latest first
	LedBy      string      // the site that linked or moved to it; empty if it was given to Add
	Trust      float64     // see [List.Trust]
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
// For a site that the list has never heard of, only Site is set.
func (l *List) History(ctx context.Context, domain string) (History, error) {
	h, err := l.list.History(ctx, domain)
	return History{
		Site: h.Site, Seed: h.Seed, NextVisit: h.NextVisit, Spent: h.Spent, LedBy: h.LedBy, Trust: h.Trust,
		Exclusions: list.ExclusionsAs[Exclusion](h.Exclusions), Visits: list.VisitsAs[Visit](h.Visits),
	}, err
}

// Exclusions returns all the domains that have opted out, each before those under it.
func (l *List) Exclusions(ctx context.Context) ([]Exclusion, error) {
	all, err := l.list.Exclusions(ctx)
	return list.ExclusionsAs[Exclusion](all), err
}

// Trust returns the trust of those of sites, as [crawler.SiteOf] spells them,
// that are on the list. A site given to Add has 1. With discovery, each site
// also passes 85% of its trust on to those that it links to, so values span
// many powers of ten: rank by their logarithm.
func (l *List) Trust(ctx context.Context, sites ...string) (map[string]float64, error) {
	return l.list.Trust(ctx, sites...)
}
