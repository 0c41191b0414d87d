package fetch

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/internal/pause"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

// An OptOutError is the detail of a request that an opt-out stopped.
type OptOutError struct{ Domain string }

func (e *OptOutError) Error() string { return e.Domain + " has opted out" }

type optOuts struct {
	list *politeness.OptOut
	site string
	met  []string // the domains that cover a host of the site, from the list or from the guard
}

func (o *optOuts) check(ctx context.Context, u weburl.URL) error {
	domain, err := o.match(ctx, u.Host())
	if domain == "" {
		return err
	}
	return o.refuse(u.Host(), domain)
}

// match returns the opted-out domain that covers host, or "". It waits a second
// for a list that cannot be read, since editors replace a file in steps.
func (o *optOuts) match(ctx context.Context, host string) (string, error) {
	for _, domain := range o.met {
		if weburl.IsUnder(host, domain) {
			return domain, nil
		}
	}
	for tries := 0; ; tries++ {
		domain, err := o.list.Match(host)
		if domain != "" {
			o.note(host, domain)
		}
		if err == nil {
			return domain, nil
		}
		if tries == 10 || pause.For(ctx, 100*time.Millisecond) != nil {
			return "", fmt.Errorf("crawler: %w", err)
		}
	}
}

func (o *optOuts) note(host, domain string) {
	if weburl.Site(host) == o.site && !slices.Contains(o.met, domain) {
		o.met = append(o.met, domain)
	}
}

// refuse returns the error for a request to host, which domain covers.
func (o *optOuts) refuse(host, domain string) error {
	o.note(host, domain)
	if weburl.Site(host) == o.site && weburl.IsUnder(o.site, domain) {
		return &fate.Error{Fate: fate.SiteOptedOut}
	}
	return &fate.Error{Fate: fate.HostOptedOut, Err: &OptOutError{domain}}
}
