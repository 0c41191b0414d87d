package crawler

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/fetch"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

// A Request is what [Config.Guard] is asked about.
type Request struct {
	URL string

	// Site is the site that URL belongs to. It is the one being visited,
	// unless a robots.txt redirects into another.
	Site string

	// Spends says that the request counts against the budget of Site. It is
	// false for a robots.txt. It is also false for the second try of a request that
	// the guard allowed but that could not connect, as that was counted the first time.
	Spends bool

	// Source is our address. It is zero if none is configured and there is no connection yet.
	Source netip.Addr
	Server netip.Addr // the address that is asked
}

// ErrSkip is what a [Config.Guard] returns to skip one URL and let the visit go on.
var ErrSkip = errors.New("skip this URL")

// An OptOutError is what a [Config.Guard] returns if it keeps an opt-out list of
// its own. The visit then treats the domain as opted out. If Domain is a public
// suffix such as co.uk, only the visited site is purged. Erase the site's [Memory]
// when you add to such a list: a guard is not asked about remembered pages.
type OptOutError struct {
	Domain string // in lower-case ASCII; the request's host is it or is under it
}

func (e *OptOutError) Error() string { return e.Domain + " has opted out" }

// An Event is what [Config.Observe] is told.
type Event struct {
	Kind   EventKind
	Site   string // the site being visited; empty for a bad seed
	URL    string
	Reason Reason // of a skip or a dropped seed
	Err    error  // of a request that failed; a *SeedError for a bad seed

	// These are set for a request.
	Started   time.Time
	Elapsed   time.Duration
	Status    int        // 0 if no response came
	Bytes     int        // of the body, as far as it was read and before it was unzipped
	Source    netip.Addr // our address; zero if none is configured and there was no connection
	Server    netip.Addr // the address that was asked
	NotBefore time.Time  // the earliest time for the next request to that site
}

// An EventKind says what happened. Later releases may add more.
type EventKind string

// The kinds of event.
const (
	Requested   EventKind = "requested"
	Skipped     EventKind = "skipped"
	SeedDropped EventKind = "seed-dropped"
)

// askGuard turns the answer of Config.Guard into the fetch path's terms.
func (c *Crawler) askGuard(ctx context.Context, r fetch.Planned) (optedOut string, _ error) {
	err := c.cfg.Guard(ctx, Request(r))
	switch optOut, _ := errors.AsType[*OptOutError](err); {
	case err == nil:
		return "", nil
	case optOut != nil && weburl.IsUnder(weburl.URL(r.URL).Host(), optOut.Domain):
		if new(politeness.OptOut).Add(optOut.Domain) != nil { // a suffix such as co.uk: purge this site, not all under it
			return r.Site, nil
		}
		return optOut.Domain, nil
	case errors.Is(err, ErrSkip):
		return "", &fate.Error{Fate: fate.SkippedByCaller, Err: err}
	}
	return "", &fate.Error{Fate: fate.Vetoed, Err: err}
}

func (c *Crawler) observeRequest(ctx context.Context, r fetch.Tried) {
	c.emit(ctx, Event{
		Kind: Requested, Site: r.Site, URL: r.URL, Err: r.Err, Started: r.Started, Elapsed: r.Elapsed,
		Status: r.Status, Bytes: r.Bytes, Source: r.Source, Server: r.Server, NotBefore: r.NotBefore,
	})
}

func (c *Crawler) emit(ctx context.Context, e Event) {
	level := slog.LevelDebug
	if e.Reason == ReasonBadSeed {
		level = slog.LevelWarn
	}
	if log := c.cfg.Logger; log.Enabled(ctx, level) {
		log.Log(ctx, level, string(e.Kind), "site", e.Site, "url", e.URL, "status", e.Status, "reason", e.Reason, "err", e.Err)
	}
	if c.cfg.Observe != nil {
		c.cfg.Observe(ctx, e)
	}
}
