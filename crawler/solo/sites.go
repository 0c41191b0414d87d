package solo

import (
	"context"
	"iter"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/list"
)

// Added says what became of the seeds given to [List.Add].
type Added struct {
	New      int                  // sites put on the list, or given a new seed
	Known    int                  // seeds whose site was on it
	Bad      int                  // seeds that name no site
	FirstBad []*crawler.SeedError // up to 100 of those
}

// Add puts the site of each seed on the list, due now. A site that is already
// there keeps its seed, unless that came from a move or a link, or its last
// visit found it unreachable or opted out. Only the seeds' URLs count.
//
// Add commits in batches, so after an error some sites are on the list, and
// adding them again is harmless.
func (l *List) Add(ctx context.Context, seeds iter.Seq2[crawler.Seed, error]) (Added, error) {
	added, err := l.list.Add(ctx, seeds)
	return Added(added), err
}

// Removed is the Outcome of the result that drops a removed site's pages.
const Removed crawler.Outcome = list.Removed

// Remove takes a site off the list, and ends any visit to it. Work sends its
// sink a result that replaces the site with nothing. Only Add brings the site
// back, with the budget and the wait that it had.
func (l *List) Remove(ctx context.Context, site string) error { return l.list.Remove(ctx, site) }

// ClearWait ends a wait that a site has asked for, as with Retry-After. Use it
// only if the site's owner says that the wait was a mistake.
func (l *List) ClearWait(ctx context.Context, site string) error { return l.list.ClearWait(ctx, site) }

// MakeDue has a site visited now, on what is left of its budget. If none is
// left, or the site has asked for a wait, the visit comes as soon as it may.
func (l *List) MakeDue(ctx context.Context, site string) error { return l.list.MakeDue(ctx, site) }

// OptOut excludes a domain and all under it, in any form that
// [github.com/lohisoft/lohibot/politeness.Domain] reads, and refuses a public
// suffix. When it returns, no further request starts there, though one may be
// under way, and all that the list remembered of the domain's pages has been
// deleted and overwritten. Work sends its sink a purge.
func (l *List) OptOut(ctx context.Context, domain string) error { return l.list.OptOut(ctx, domain) }

// OptIn takes back the opt-out of a domain. Its site is visited again as soon
// as the interval and the site's own wait allow. It is an error if the domain
// has no opt-out of its own, or stays excluded by a wider one.
func (l *List) OptIn(ctx context.Context, domain string) error { return l.list.OptIn(ctx, domain) }
