package coverage

import (
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// sawAll reports whether what the visit has is the whole site, as far as its
// seed leads. Without a memory, nothing else lets a sink drop an unlinked page.
func (t *Tally) sawAll(o Outcome, v Visit) bool {
	switch {
	case t.doubtsStandIn(v):
		return false
	case o == Moved:
		return !t.home.Temporary && len(t.gaps) == 0
	case o == Forbidden:
		return t.home.Fate == fate.AllDisallowed && !t.homeIsElsewhere
	}
	return o == Completed && v.ChoseAll && t.homeRead && !t.homeIsElsewhere && len(t.gaps) == 0 &&
		!t.isUnderMaintenance(v) && !t.hasOnlyCachedHome(v) && !v.stayedInFolder()
}

// isUnderMaintenance reports whether the whole site is down for maintenance. A single notice among
// real pages is only a page under construction, unless that URL had a stored page before.
func (t *Tally) isUnderMaintenance(v Visit) bool {
	if len(t.notices) != 1 {
		return len(t.notices) > 1
	}
	return len(v.Stored) < 2 || slices.ContainsFunc(v.Remembered, func(p Dated) bool { return slices.Contains(t.notices[0].asked(), p.URL) })
}

// hasOnlyCachedHome reports whether the home page came but nearly all its links gave nothing, as
// when a cache serves the home page of a site that is down. With a memory, looksLikeOutage catches
// this.
func (t *Tally) hasOnlyCachedHome(v Visit) bool {
	empty := 0
	for _, s := range t.settled {
		if !slices.Contains(v.Stored, s.first()) && !effects[s.Fate].gone {
			empty++
		}
	}
	return len(v.Remembered) == 0 && len(v.Stored) <= 2 && empty >= 8
}

// stayedInFolder reports whether a seed such as /~ann/ has kept the visit from the rest of the site.
func (v Visit) stayedInFolder() bool {
	if !v.OutOfBudget || topFolder(v.Seed) == "" {
		return false
	}
	inside := 0
	for _, u := range v.Stored {
		if topFolder(u) == topFolder(v.Seed) {
			inside++
		}
	}
	return 2*inside > len(v.Stored)
}

func topFolder(u weburl.URL) string {
	name, _, _ := strings.Cut(u.Path()[1:], "/")
	return name
}

// doubtsStandIn reports whether the origin that stood in for the seed's may not be the real site.
// It is trusted if the remembered pages are not on the failed origin, or if DNS worked and it gave
// more than one page, which a placeholder would not.
func (t *Tally) doubtsStandIn(v Visit) bool {
	if t.stoodIn == nil {
		return false
	}
	isOnFailedOrigin := func(p Dated) bool { return p.URL.Origin() == t.stoodIn.URL.Origin() }
	if len(v.Remembered) > 0 && !slices.ContainsFunc(v.Remembered, isOnFailedOrigin) {
		return false
	}
	return t.stoodIn.NoDNS || len(v.Stored) < 2
}
