package crawler

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/internal/conn"
	"github.com/lohisoft/lohibot/internal/pause"
	"github.com/lohisoft/lohibot/internal/wall"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

const (
	maxErrorBody = 128 << 10 // enough to know a challenge, and to keep the connection
	maxShortage  = 2 * time.Minute
)

// fetch is the only way to the network. Every request, whether for a page, a
// redirect, a retry, a sitemap or robots.txt, goes:
//
//	opt-out → robots → limiter → opt-out again → budget → guard → send
//
// Its error is a *refusal, an *ending, or one that stops the crawl. The caller
// releases the reply.
func (v *visit) fetch(ctx context.Context, u weburl.URL, why purpose) (*conn.Reply, error) {
	if err := v.checkOptOut(ctx, u); err != nil {
		return nil, err
	}
	if why != forRobots {
		if v.ledger.left(v.site) == 0 { // so a robots.txt is not fetched in vain
			return nil, errNoBudget
		}
		if err := v.checkRobots(ctx, u); err != nil {
			return nil, err
		}
	}
	r := Request{URL: string(u), Site: weburl.Site(u.Host()), Spends: why != forRobots || !strings.HasSuffix(u.Path(), "robots.txt")}
	for waited := time.Duration(0); ; waited += time.Second {
		reply, err := v.tryAddresses(ctx, u, r, why)
		if conn.StageOf(err) != conn.Shortage {
			return reply, err
		}
		// The fault is ours, so it must not count against the site.
		if v.session.Close(); waited >= maxShortage {
			return nil, fmt.Errorf("crawler: out of file descriptors or ports for %v; raise the limit or lower Config.Concurrency: %w", waited, err)
		}
		v.deadline = v.deadline.Add(time.Second)
		if err := pause.For(ctx, time.Second); err != nil {
			return nil, err
		}
	}
}

// tryAddresses moves on to a host's next address when one takes no connection.
func (v *visit) tryAddresses(ctx context.Context, u weburl.URL, r Request, why purpose) (reply *conn.Reply, err error) {
	addrs := v.addresses[u.Host()]
	if addrs == nil {
		if addrs, err = v.client.Resolve(ctx, u.Host(), v.timeLeft()); err != nil {
			return nil, v.blame(ctx, err)
		}
		v.addresses[u.Host()] = addrs
	}
	for range addrs {
		if reply, err = v.send(ctx, u, r, why, addrs[0]); conn.StageOf(err) != conn.Dial {
			break
		}
		failed := addrs[0]
		addrs[copy(addrs, addrs[1:])] = failed
	}
	return reply, err
}

func (v *visit) send(ctx context.Context, u weburl.URL, r Request, why purpose, addr netip.Addr) (*conn.Reply, error) {
	turn, err := v.waitTurn(ctx, r.Site, addr)
	if err != nil {
		return nil, err
	}
	defer turn.Cancel()
	if err := v.checkOptOut(ctx, u); err != nil {
		return nil, err
	}
	refund, err := v.spend(r)
	if err != nil {
		return nil, err
	}
	if err := v.askGuard(ctx, u, r); err != nil {
		refund()
		return nil, err
	}

	start := time.Now()
	timed, cancel := context.WithTimeout(ctx, v.timeLeft())
	defer cancel()
	reply, err := v.session.Get(timed, u, addr, why.bodyLimit)
	if stage := conn.StageOf(err); stage != 0 && stage < conn.Exchange {
		if refund(); stage == conn.Shortage {
			return nil, err
		}
	}
	if r.Site != v.site {
		v.session.Drop(u.Origin())
	}

	event := Event{Kind: Requested, Site: v.site, URL: r.URL, Elapsed: time.Since(start), Err: err}
	var header http.Header
	if reply != nil {
		event.Status, header = reply.Status, reply.Header
		v.answered = true
		if reply.Status >= http.StatusMultipleChoices {
			err = nil // the status says it all, even if the body broke off
		}
	}
	if err != nil {
		turn.Done(0, header)
	} else {
		turn.Done(event.Status, header)
	}
	v.noteRetryAfter(r.Site, header)
	event.NotBefore = v.limiter.NotBefore(r.Site)
	v.emit(ctx, event)

	if vendor := (wall.Evidence{Status: event.Status, Header: header}).Challenge(); vendor != "" {
		err = v.challenged(r.Site, vendor)
	} else if err != nil {
		err = v.blame(ctx, err)
	}
	if err != nil {
		reply.Release()
		return nil, err
	}
	return reply, nil
}

func (v *visit) timeLeft() time.Duration { return min(v.cfg.RequestTimeout, time.Until(v.deadline)) }

func (v *visit) noteRetryAfter(site string, header http.Header) {
	wait := politeness.RetryAfter(header)
	if wait > 0 {
		v.notBefore(time.Now().Add(wait))
	}
	if wait > longestWait && site == v.site {
		v.deferred = &ending{Deferred, fmt.Errorf("the site asked for a wait of %v", wait.Round(time.Second))}
	}
}

func (v *visit) challenged(site, vendor string) error {
	err := fmt.Errorf("a challenge by %s", vendor)
	if site != v.site {
		return &refusal{ReasonWall, err}
	}
	return &ending{Challenged, err}
}

// blame decides whose fault a network error is.
func (v *visit) blame(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case conn.StageOf(err) == conn.Shortage:
		return err
	case !time.Now().Before(v.deadline):
		return &ending{TimedOut, err}
	}
	return &refusal{ReasonFailed, err}
}

func (why purpose) bodyLimit(r *conn.Reply) int {
	switch {
	case r.Status >= http.StatusMultipleChoices:
		return maxErrorBody
	case why == forPage && !mayBeHTML(r.Header):
		return 0
	}
	return conn.MaxBody
}
