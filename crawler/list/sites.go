package list

import (
	"context"
	"iter"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// A Site is one entry of the list. [List.History] tells more of it.
type Site struct {
	Name      string // as [crawler.SiteOf] spells it
	Seed      string
	LedBy     string          // the site that linked or moved to it; empty if it was given to Add
	Outcome   crawler.Outcome // of its last visit; empty if it has had none
	NextVisit time.Time       // the earliest
	Trust     float64         // see [List.Trust]
}

const sitesPerRead = 1000

// Sites yields the sites on the list, by name. It holds no transaction open, so
// the loop may be slow and may change the list. An error is the last thing it yields.
func (l *List) Sites(ctx context.Context) iter.Seq2[Site, error] {
	return func(yield func(Site, error) bool) {
		for after := ""; ; {
			sites, err := l.sitesAfter(ctx, after)
			if err != nil {
				yield(Site{}, l.wrap(err))
				return
			}
			for _, site := range sites {
				if !yield(site, nil) {
					return
				}
				after = site.Name
			}
			if len(sites) < sitesPerRead {
				return
			}
		}
	}
}

func (l *List) sitesAfter(ctx context.Context, name string) (sites []Site, _ error) {
	err := l.db.Read(ctx, `
		SELECT site, seed, led_by, coalesce(outcome, ''), greatest(due_at, not_before), `+trustOfSite+`
		FROM lohibot.sites AS s WHERE site > @after AND seed IS NOT NULL ORDER BY site LIMIT @most`,
		args{"after": name, "most": sitesPerRead}, func(r row) error {
			var s Site
			err := r.Scan(&s.Name, &s.Seed, &s.LedBy, &s.Outcome, &s.NextVisit, &s.Trust)
			sites = append(sites, s)
			return err
		})
	return sites, err
}
