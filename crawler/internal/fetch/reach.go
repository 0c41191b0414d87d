package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/outage"
	"github.com/lohisoft/lohibot/internal/pause"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	maxShortage   = 2 * time.Minute
	shortageRetry = time.Second
	outageRetry   = 5 * time.Second
)

// An outageError is a failure that a detector has found to be ours.
type outageError struct {
	detector *outage.Detector
}

func (*outageError) Error() string { return "our network is down" }

// sendWhenAble waits out our own trouble: a lack of file descriptors, or a
// network that is down. Neither spends budget or counts against the site.
func (f *Fetcher) sendWhenAble(ctx context.Context, r Request) (*content.Reply, error) {
	f.session.ExpectPause(time.Until(f.client.opts.Limiter.NotBefore(f.visit.Site)))
	a := &attempt{Request: r, plan: r.planned()}
	isHeld := false
	for shortage := time.Duration(0); ; {
		start := time.Now()
		reply, err := f.tryAddresses(ctx, a)
		down, isOutage := errors.AsType[*outageError](err)
		wait := outageRetry
		switch {
		case isOutage && !isHeld:
			isHeld = true
			defer f.client.hold(down.detector)()
		case isOutage:
		case conn.StageOf(err) != conn.Shortage:
			return reply, err
		case shortage >= maxShortage:
			return nil, fmt.Errorf("crawler: out of file descriptors or ports for %v; raise the limit or lower Config.Concurrency: %w", shortage, err)
		default:
			wait, shortage = shortageRetry, shortage+shortageRetry
		}
		f.session.Close()
		if err := pause.For(ctx, wait); err != nil {
			return nil, err
		}
		f.pace.extendDeadline(time.Since(start))
	}
}

// hold counts a request as waiting for the network, until release is called.
func (c *Client) hold(d *outage.Detector) (release func()) {
	var unproven int32
	if !d.HasWitness() {
		unproven = 1
	}
	c.held.Add(1)
	c.heldUnproven.Add(unproven)
	return func() {
		c.held.Add(-1)
		c.heldUnproven.Add(-unproven)
	}
}

// tryAddresses moves on to a host's next address when one takes no connection.
func (f *Fetcher) tryAddresses(ctx context.Context, a *attempt) (reply *content.Reply, err error) {
	addrs, err := f.resolve(ctx, a)
	if err != nil {
		return nil, err
	}
	for range addrs {
		first := addrs[0]
		reply, err = f.send(ctx, a, first)
		if conn.StageOf(err) != conn.Dial {
			break
		}
		addrs[copy(addrs, addrs[1:])] = first // for the rest of the visit too
	}
	return reply, err
}

func (f *Fetcher) resolve(ctx context.Context, a *attempt) ([]netip.Addr, error) {
	c, host := f.client, a.URL.Host()
	if addrs := f.addresses[host]; addrs != nil {
		return addrs, nil
	}
	began := c.dns.Begin()
	addrs, err := c.opts.Conn.Resolve(ctx, host, f.pace.timeout(0))
	f.addresses[host] = addrs
	switch stage := conn.StageOf(err); {
	case stage == conn.Shortage, ctx.Err() != nil:
		return nil, cmp.Or(ctx.Err(), err)
	case stage == conn.Lookup:
		err = f.judge(ctx, c.dns, outage.Failure{Began: began, Target: a.plan.Site, Err: err})
	case !weburl.IsAddr(host):
		c.dns.Succeeded(ctx, began, outage.Witness{Target: a.plan.Site, Site: a.plan.Site, Probe: c.lookupProbe(host)})
	}
	if isSitesFailure(err) {
		return nil, f.explain(ctx, err)
	}
	return addrs, err
}

func (f *Fetcher) connect(ctx context.Context, u weburl.URL, addr netip.Addr) error {
	if f.session.IsConnected(u) {
		return nil
	}
	c, to := f.client, addrPort(addr, u)
	began := c.routes.Begin()
	err := f.session.Connect(ctx, u, to, f.pace.timeout(0))
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case conn.IsSilence(err), conn.IsTimeout(err):
		return f.judge(ctx, c.routes, outage.Failure{Began: began, Target: addr.String(), Err: err})
	case err == nil, conn.IsAnswer(err):
		c.routes.Succeeded(ctx, began, outage.Witness{Target: addr.String(), Site: weburl.Site(u.Host()), Probe: c.dialProbe(u.Host(), to)})
	}
	return err
}

// judge returns the failure's own error if it is the site's, and otherwise an
// *outageError or the error that ends the crawl.
func (f *Fetcher) judge(ctx context.Context, d *outage.Detector, failure outage.Failure) error {
	if f.visit.WasUnreachable && !d.HasWitness() { // or a list of only dead sites would pass for an outage
		return failure.Err
	}
	start := time.Now()
	failure.NoRoute = conn.IsNoRoute(failure.Err)
	isOurs, err := d.IsOurs(ctx, failure)
	f.pace.extendDeadline(time.Since(start))
	switch {
	case err != nil:
		return err
	case isOurs:
		return &outageError{d}
	}
	return failure.Err
}

func (c *Client) lookupProbe(host string) outage.Probe {
	return c.probe(host, func(ctx context.Context) bool {
		return c.opts.Conn.DNSFails(ctx, host, c.opts.RequestTimeout)
	})
}

func (c *Client) dialProbe(host string, to netip.AddrPort) outage.Probe {
	return c.probe(host, func(ctx context.Context) bool { return conn.IsSilence(c.opts.Conn.Knock(ctx, to)) })
}

func (c *Client) probe(host string, isSilent func(context.Context) bool) outage.Probe {
	return func(ctx context.Context) outage.Finding {
		optedOut, err := c.opts.OptOut.Match(host)
		switch {
		case optedOut != "", err != nil:
			return outage.Withdrawn
		case isSilent(ctx):
			return outage.Silent
		}
		return outage.Answered
	}
}
