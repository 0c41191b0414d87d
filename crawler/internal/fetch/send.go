package fetch

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/outage"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

// An attempt is a request on its way, which may need several connections.
type attempt struct {
	Request
	plan    Planned
	charged bool // the guard has allowed it once, and so has counted it
}

// send is the rest of the path after robots.txt: pause, opt-out again, budget,
// guard, sign and send.
func (f *Fetcher) send(ctx context.Context, a *attempt, addr netip.Addr) (*content.Reply, error) {
	a.plan.Source, a.plan.Server = f.session.Source(a.URL), addr
	f.noteFloor(ctx, addr)
	turn, err := f.pace.waitTurn(ctx, a.plan.Site, addr)
	if err != nil {
		return nil, err
	}
	defer turn.Cancel()
	if err := f.optOuts.check(ctx, a.URL); err != nil {
		return nil, err
	}
	payers := f.payers(a.plan)
	if !f.visit.Ledger.spendOne(payers) {
		return nil, errNoBudget
	}
	start := time.Now()
	req, connecting, err := f.prepare(ctx, a, addr)
	if err != nil {
		f.visit.Ledger.refund(payers)
		if isSitesFailure(err) {
			f.endTurn(ctx, turn, a, nil, time.Since(start), err)
			return nil, f.explain(ctx, err)
		}
		return nil, err
	}

	if a.plan.Spends {
		f.spent++
	}
	began, start := f.client.routes.Begin(), time.Now()
	raw, err := f.session.Send(ctx, a.URL, req, f.pace.timeout(connecting), a.Kind.BodyLimit)
	defer raw.Release()
	f.endTurn(ctx, turn, a, raw, connecting+time.Since(start), err)
	if raw != nil {
		return f.read(ctx, a, raw, err)
	}
	// A page gets a second try, but without robots.txt the visit is over. So
	// make sure that it was the site that fell silent.
	if !a.plan.Spends && conn.IsTimeout(err) {
		err = f.judge(ctx, f.client.routes, outage.Failure{Began: began, Target: addr.String(), Err: err})
	}
	if isSitesFailure(err) {
		return nil, f.explain(ctx, err)
	}
	return nil, err
}

// payers are the sites whose budgets a request spends: the one that is asked
// and, if that is another, the visited one too.
func (f *Fetcher) payers(p Planned) []string {
	switch {
	case !p.Spends:
		return nil
	case p.Site == f.visit.Site:
		return []string{p.Site}
	}
	return []string{f.visit.Site, p.Site}
}

// prepare asks the guard, connects and signs. It returns how long connecting took.
func (f *Fetcher) prepare(ctx context.Context, a *attempt, addr netip.Addr) (_ *http.Request, connecting time.Duration, _ error) {
	connect := func() error {
		start := time.Now()
		err := f.connect(ctx, a.URL, addr)
		connecting += time.Since(start)
		a.plan.Source = f.session.Source(a.URL)
		return err
	}
	// A guard counts what it allows, so connect first, in case that fails. But
	// an origin that the guard has not heard of yet is not even dialled.
	if f.approved[a.URL.Origin()] {
		if err := connect(); err != nil {
			return nil, 0, err
		}
	}
	if err := f.askGuard(ctx, a); err != nil {
		return nil, 0, err
	}
	if err := connect(); err != nil { // costs nothing if the connection is still good
		return nil, 0, err
	}
	if err := f.optOuts.check(ctx, a.URL); err != nil { // connecting and the guard may have been slow
		return nil, 0, err
	}

	opts := &f.client.opts
	req := &http.Request{Method: http.MethodGet, URL: a.target().Std(), Header: opts.Header}
	if opts.Sign != nil || len(a.Validators) > 0 {
		req.Header = opts.Header.Clone()
		maps.Copy(req.Header, a.Validators)
	}
	if opts.Sign != nil {
		if err := opts.Sign(req); err != nil {
			return nil, 0, fmt.Errorf("crawler: signing a request: %w", err)
		}
	}
	return req, connecting, nil
}

func (f *Fetcher) askGuard(ctx context.Context, a *attempt) error {
	guard := f.client.opts.Guard
	if guard == nil {
		return ctx.Err()
	}
	plan := a.plan
	plan.Spends = plan.Spends && !a.charged
	optedOut, err := guard(ctx, plan)
	switch {
	case optedOut != "":
		return f.optOuts.refuse(a.URL.Host(), optedOut)
	case err != nil:
		return err
	}
	a.charged = true
	if plan.Site == f.visit.Site {
		f.approved[a.URL.Origin()] = true
	}
	return ctx.Err()
}

// endTurn starts the pause and reports the request. raw is nil if no response came.
func (f *Fetcher) endTurn(ctx context.Context, turn *politeness.Turn, a *attempt, raw *conn.Reply, elapsed time.Duration, err error) {
	tried := Tried{
		Site: f.visit.Site, URL: a.plan.URL, Source: a.plan.Source, Server: a.plan.Server,
		Started: time.Now().Add(-elapsed), Elapsed: elapsed, Err: err,
	}
	var header http.Header
	if raw != nil {
		tried.Status, tried.Bytes, header = raw.Status, raw.Size, raw.Header
		f.answered = true
		f.bytes += int64(raw.Size)
	}
	if a.plan.Site != f.visit.Site {
		f.session.HangUp(a.URL)
	}
	if err != nil && tried.Status < http.StatusMultipleChoices { // a 3xx, 4xx or 5xx counts as that status, even if the body broke off
		turn.Done(0, header)
	} else {
		turn.Done(tried.Status, header)
	}
	f.pace.noteRetryAfter(a.plan.Site, header)
	tried.NotBefore = f.client.opts.Limiter.NotBefore(a.plan.Site)
	f.client.opts.Observe(ctx, tried)
}

// read parses a reply whose body may have broken off with bodyErr.
func (f *Fetcher) read(ctx context.Context, a *attempt, raw *conn.Reply, bodyErr error) (*content.Reply, error) {
	if bodyErr != nil && raw.Status < http.StatusMultipleChoices {
		f.pace.extendDeadline(raw.Waited)
		if err := f.explain(ctx, bodyErr); fate.Of(err).StopsVisit() {
			return nil, err
		}
		return &content.Reply{URL: a.URL, Kind: a.Kind, Status: raw.Status, Header: raw.Header, Err: bodyErr}, nil
	}
	reply := f.client.reader.Read(raw, a.URL, a.Kind, f.visit.Site)
	f.pace.extendDeadline(raw.Waited)
	f.pace.cpu += reply.CPU
	return reply, nil
}

// isSitesFailure reports whether err is a network error that is not our own trouble.
func isSitesFailure(err error) bool {
	return conn.StageOf(err) > conn.Shortage
}

// explain returns the fate of a request that failed with a network error.
func (f *Fetcher) explain(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case f.pace.timeLeft() <= 0:
		return &fate.Error{Fate: fate.TimedOut, Err: err}
	case conn.StageOf(err) < conn.Exchange:
		return &fate.Error{Fate: fate.NotConnected, Err: err}
	}
	return &fate.Error{Fate: fate.Failed, Err: err}
}

func addrPort(addr netip.Addr, u weburl.URL) netip.AddrPort {
	to, _ := netip.ParseAddrPort(addr.String() + ":" + u.Port()) // a URL's port is valid
	return to
}
