package feed

import (
	"context"
	"time"
)

// count finds how many sites the pass has. It counts mostCounted at most, so as not
// to hold up an opt-out. The rest is estimated.
func (r *run) count(ctx context.Context) error {
	pass := r.at.Pass
	var left, estimate int
	if pass.IsWhole {
		sites, err := r.storedSites(ctx, pass.After.Name, mostCounted)
		if left = len(sites); err == nil && left == mostCounted {
			estimate, err = r.estimateSites(ctx)
		}
		if err != nil {
			return err
		}
	} else {
		sites, err := r.changedSites(ctx, r.at.Copied, pass.To, pass.After, mostCounted)
		if err != nil {
			return err
		}
		left = len(sites)
	}
	r.counted = pass.Done + left
	r.report(func(p *Progress) { p.Done, p.Total = pass.Done, max(r.counted, estimate) })
	return nil
}

// tell reports how far a pass has come. It logs only a pass over all sites or one
// that lags, and not the usual few fresh visits.
func (r *run) tell(ctx context.Context, pass *pass, isOver bool) {
	if isOver {
		r.report(func(p *Progress) { *p = Progress{AsOf: pass.To.At} })
		if pass.IsWhole || !r.loggedAt.IsZero() {
			r.log.InfoContext(ctx, "caught up with the fleet", "sites", pass.Done)
		}
		r.loggedAt = time.Time{}
		return
	}
	r.report(func(p *Progress) { p.Done, p.Total = pass.Done, max(p.Total, pass.Done+1) })
	p := r.Progress()
	if (pass.IsWhole || time.Since(p.AsOf) > logEvery) && time.Since(r.loggedAt) > logEvery {
		r.log.InfoContext(ctx, "catching up with the fleet", "done", p.Done, "total", p.Total)
		r.loggedAt = time.Now()
	}
}
