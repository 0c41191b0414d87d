package crawler

import (
	"context"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// naturalEnd is the ending of a visit that ran out of budget or of URLs.
func (v *visit) naturalEnd() *ending {
	if !v.homeRead && v.homeFailure != nil && len(v.harvest.records) == 0 {
		return v.homeFailure
	}
	hadFullBudget := v.result.Spent+v.ledger.left(v.site) == v.cfg.Budget
	v.result.Replace = v.homeRead && !v.partial && hadFullBudget
	return &ending{outcome: Completed}
}

func (v *visit) settle(end *ending) {
	r := &v.result
	r.Outcome, r.Err = end.outcome, end.err
	r.Replace = r.Replace && end.outcome != Canceled && end.outcome != Panicked
	now := time.Now()
	switch {
	case r.NotBefore.After(now): // the site has said when
	case r.Outcome == Unavailable, r.Outcome == Unreachable, r.Outcome == Challenged:
		r.NotBefore = now.Add(tryLater)
	default:
		r.NotBefore = time.Time{}
	}
	// The plain pause is not worth reporting.
	if t := v.limiter.NotBefore(v.site); t.After(now.Add(v.cfg.Limits.Delay)) {
		v.notBefore(t)
	}
}

func (v *visit) notBefore(t time.Time) {
	if t.After(v.result.NotBefore) {
		v.result.NotBefore = t
	}
}

func (v *visit) purge(domain string) {
	if !slices.Contains(v.result.Purge, domain) {
		v.result.Purge = append(v.result.Purge, domain)
	}
}

// gone tells the sink to drop these pages. Thousands may be disallowed, but
// the frontier's room bounds them.
func (v *visit) gone(urls ...weburl.URL) {
	for _, u := range urls {
		v.result.Gone = append(v.result.Gone, string(u))
	}
}

func (v *visit) skip(ctx context.Context, u weburl.URL, why Reason) {
	// Places are kept for the URLs that come up later, whose fate says more.
	sparing := why == ReasonFile || why == ReasonAction || why == ReasonLimit
	if n := len(v.result.Skips); n < maxSkips/2 || n < maxSkips && !sparing {
		v.result.Skips = append(v.result.Skips, Skip{string(u), why})
	}
	v.emit(ctx, Event{Kind: Skipped, Site: v.site, URL: string(u), Reason: why})
}

func (v *visit) reportLeftovers(ctx context.Context) {
	for _, t := range v.retries {
		v.skip(ctx, t.url, ReasonFailed)
	}
	for u, onlyHeld := range v.frontier.Left() {
		if onlyHeld {
			v.skip(ctx, u, ReasonNoFollow)
		} else {
			v.skip(ctx, u, ReasonNotReached)
		}
	}
}

// finish checks all that was gathered against the opt-out list, and returns the result.
func (v *visit) finish(ctx context.Context) (*Result, error) {
	var unreadable error
	listed := map[string]string{}
	optedOut := func(host string) bool {
		domain, known := listed[host]
		if !known && unreadable == nil {
			domain, unreadable = v.optedOut(ctx, host)
			listed[host] = domain
		}
		if domain != "" && weburl.Site(host) == v.site {
			v.purge(domain)
		}
		return domain != ""
	}
	if optedOut(v.site) {
		v.result.Outcome, v.result.Err, v.result.Replace = OptedOut, nil, false
	}
	r := v.result // a copy, so that a sink that keeps it does not keep the visit
	r.Records, r.Links = v.harvest.collect(optedOut)
	r.Purge = v.result.Purge
	r.Gone = slices.Compact(slices.Sorted(slices.Values(r.Gone)))
	if unreadable != nil {
		return nil, unreadable
	}
	v.cfg.Logger.InfoContext(ctx, "visited", "site", r.Site, "outcome", r.Outcome, "records", len(r.Records), "spent", r.Spent, "err", r.Err)
	return &r, nil
}
