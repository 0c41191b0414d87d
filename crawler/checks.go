package crawler

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/lohisoft/lohibot/internal/pause"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

var errNoBudget = &refusal{ReasonNotReached, errors.New("the budget is spent")}

func (v *visit) checkOptOut(ctx context.Context, u weburl.URL) error {
	domain, err := v.optedOut(ctx, u.Host())
	if domain == "" {
		return err
	}
	return v.obeyOptOut(u, domain)
}

// optedOut returns the opted-out domain that covers host, or "". It waits a
// second for a list that cannot be read, since editors replace a file in steps.
func (v *visit) optedOut(ctx context.Context, host string) (string, error) {
	for _, domain := range v.result.Purge { // some are known only from the guard
		if weburl.IsUnder(host, domain) {
			return domain, nil
		}
	}
	for tries := 0; ; tries++ {
		domain, err := v.cfg.OptOut.Match(host)
		if err == nil {
			return domain, nil
		}
		if tries == 10 || pause.For(ctx, 100*time.Millisecond) != nil {
			return "", fmt.Errorf("crawler: %w", err)
		}
	}
}

func (v *visit) obeyOptOut(u weburl.URL, domain string) error {
	if weburl.Site(u.Host()) == v.site {
		if v.purge(domain); len(domain) <= len(v.site) {
			return &ending{outcome: OptedOut}
		}
	}
	return &refusal{ReasonOptOut, &OptOutError{domain}}
}

func (v *visit) waitTurn(ctx context.Context, site string, addr netip.Addr) (*politeness.Turn, error) {
	if v.deferred != nil {
		return nil, v.deferred
	}
	start := time.Now()
	patience := v.deadline.Sub(start)
	if patience <= 0 {
		return nil, &ending{outcome: TimedOut}
	}
	// A long wait that this visit did not bring about is not its to sit out.
	inherited := site != v.site || !v.hasAsked
	if inherited {
		patience = min(patience, max(longestWait, v.cfg.Limits.Delay))
	} else {
		v.limiter.SetCrawlDelay(site, v.crawlDelay)
	}
	pauseLeft := max(v.limiter.NotBefore(site).Sub(start), 0)

	turn, err := v.limiter.Wait(ctx, site, addr, patience)
	if soon, ok := errors.AsType[*politeness.TooSoonError](err); ok {
		switch v.notBefore(soon.NotBefore); {
		case site != v.site:
			return nil, &refusal{ReasonFailed, err}
		case inherited:
			return nil, &ending{Deferred, err}
		}
		return nil, &ending{TimedOut, err}
	}
	v.hasAsked = true
	v.deadline = v.deadline.Add(max(time.Since(start)-pauseLeft, 0)) // queuing is not the site's slowness
	return turn, err
}

// spend charges the site that is asked and, if that is another, the visited one too.
func (v *visit) spend(r Request) (refund func(), err error) {
	if !r.Spends {
		return func() {}, nil
	}
	if !v.ledger.spend(v.site, 1) {
		return nil, errNoBudget
	}
	if r.Site != v.site && !v.ledger.spend(r.Site, 1) {
		v.ledger.refund(v.site)
		return nil, errNoBudget
	}
	v.result.Spent++
	return func() {
		v.result.Spent--
		if v.ledger.refund(v.site); r.Site != v.site {
			v.ledger.refund(r.Site)
		}
	}, nil
}

func (v *visit) askGuard(ctx context.Context, u weburl.URL, r Request) error {
	if v.cfg.Guard == nil {
		return ctx.Err()
	}
	err := v.cfg.Guard(ctx, r)
	switch optOut, _ := errors.AsType[*OptOutError](err); {
	case optOut != nil && weburl.IsUnder(u.Host(), optOut.Domain):
		return v.obeyOptOut(u, optOut.Domain)
	case errors.Is(err, ErrSkip):
		return &refusal{ReasonVeto, err}
	case err != nil:
		return &ending{Vetoed, err}
	}
	return ctx.Err()
}
