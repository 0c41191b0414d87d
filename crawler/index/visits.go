package index

import (
	"context"
	"errors"
	"time"

	"github.com/lohisoft/lohibot/crawler/solo"
)

// handOverVisits moves the budgets and waits that version 1 kept in the index to a crawl
// list in the same file. They leave the index only when the list has them, so a kill loses none.
func (x *Index) handOverVisits(ctx context.Context) error {
	const interval = 7 * 24 * time.Hour // any will do: the list recounts the times when it works with another
	const mostTries = 10                // after which version 1 left a site alone for the interval
	var sites []solo.Past
	err := x.read(ctx, func(t *txn) {
		for row := range t.rows(`SELECT site, latest, spent, finished OR tries >= ?, max(not_before, rest_until) FROM visits`, mostTries) {
			var site solo.Past
			var latest, notBefore int64
			t.check(row.Scan(&site.Site, &latest, &site.Spent, &site.Finished, &notBefore))
			site.LastVisit, site.NotBefore = storedTime(latest), storedTime(notBefore)
			sites = append(sites, site)
		}
	})
	if err != nil || len(sites) == 0 {
		return err
	}
	list, err := solo.Open(ctx, x.file)
	if err != nil {
		return err
	}
	err = list.Import(ctx, interval, func(yield func(solo.Past, error) bool) {
		progress := x.progress("handing the sites' budgets and waits to the crawl list", "sites_done", len(sites))
		for done, site := range sites {
			progress(done)
			if !yield(site, nil) {
				return
			}
		}
	})
	if err := errors.Join(err, list.Close()); err != nil {
		return err
	}
	return x.write(ctx, func(t *txn) { t.exec(`DELETE FROM visits`) })
}

// storedTime reads microseconds since 1970, where 0 or less stands for never.
func storedTime(micros int64) time.Time {
	if micros <= 0 {
		return time.Time{}
	}
	return time.UnixMicro(micros)
}
