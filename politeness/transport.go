package politeness

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/lohisoft/lohibot/internal/crawldelay"
	"github.com/lohisoft/lohibot/internal/httpheader"
	"github.com/lohisoft/lohibot/internal/internet"
)

var errResend = errors.New("politeness: the connection was lost, and the request is not sent again without a pause")

// Transport returns a RoundTripper that paces next, or [http.DefaultTransport]
// if next is nil. Each hop of a redirect is a request of its own.
//
// The site's next request waits until the response's body is read to its end or
// closed. If the site's wait would outlast the request's deadline, RoundTrip returns
// a [*TooSoonError] at once. Where [http.Transport] would send a request again by
// itself, RoundTrip fails instead. The ceilings per address apply only to URLs with an IP
// address, because host names are resolved later, by next. When the Transport of a
// robots.Gate wraps this one, it also obeys the longest Crawl-delay of the site's hosts.
//
// If the URL or the connection shows a public address, a Delay under 250 ms is
// raised to that, with one warning to [slog.Default]. Through a proxy, the
// connection shows only the proxy's address.
//
// The time that a request waits for its turn counts against
// [http.Client.Timeout], so a busy client fails requests that it never sent.
// Use [Limiter.TransportWithTimeout] in place of that field.
func (l *Limiter) Transport(next http.RoundTripper) http.RoundTripper {
	return l.TransportWithTimeout(next, 0)
}

// TransportWithTimeout is like [Limiter.Transport], but limits each request to
// timeout, counted from the end of its wait to the end of its body. A request that
// takes longer fails with [context.DeadlineExceeded], and the site's pause doubles.
// Zero means no timeout.
//
// Only the request's context bounds the wait for the turn, which is as long as
// the site's Retry-After says.
func (l *Limiter) TransportWithTimeout(next http.RoundTripper, timeout time.Duration) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	return &transport{l, next, timeout}
}

type transport struct {
	limiter *Limiter
	next    http.RoundTripper
	timeout time.Duration
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if delay, ok := crawldelay.From(req.Context()); ok {
		t.limiter.raiseCrawlDelay(req.URL.Hostname(), delay)
	}
	patience := httpheader.LongestWait
	if deadline, ok := req.Context().Deadline(); ok {
		patience = time.Until(deadline)
	}
	addr, _ := netip.ParseAddr(req.URL.Hostname()) // zero for a name
	turn, err := t.limiter.Wait(req.Context(), req.URL.Hostname(), addr, patience)
	if err != nil {
		crawldelay.TooSoon(req.Context(), err)
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	t.noteAddress(turn, addr)

	ctx, cancel := t.turnContext(req.Context())
	traced := httptrace.WithClientTrace(httptrace.WithClientTrace(ctx, sendOnce(cancel)), t.learnAddress(turn))
	resp, err := t.next.RoundTrip(req.WithContext(traced))
	if err != nil {
		if errors.Is(context.Cause(ctx), errResend) {
			err = errResend
		}
		cancel(nil)
		turn.Done(0, nil)
		return nil, err
	}
	status, header := resp.StatusCode, resp.Header.Clone()
	resp.Body = &turnBody{resp.Body, func(err error) {
		if err == nil || errors.Is(err, io.EOF) {
			turn.Done(status, header)
		} else {
			turn.Done(0, header)
		}
	}, cancel}
	// A body that is abandoned with its request must not hold the site for ever.
	context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			turn.Done(0, header)
		} else {
			turn.Done(status, header)
		}
	})
	return resp, nil
}

// CloseIdleConnections passes on the call that [http.Client] makes.
func (t *transport) CloseIdleConnections() { (&http.Client{Transport: t.next}).CloseIdleConnections() }

// turnContext returns the context of a request whose turn starts now.
func (t *transport) turnContext(parent context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(parent)
	if t.timeout <= 0 {
		return ctx, cancel
	}
	timed, stop := context.WithTimeout(ctx, t.timeout)
	return timed, func(cause error) {
		cancel(cause)
		stop()
	}
}

// learnAddress tells the turn where next has connected to.
func (t *transport) learnAddress(turn *Turn) *httptrace.ClientTrace {
	return &httptrace.ClientTrace{GotConn: func(info httptrace.GotConnInfo) {
		if remote, ok := info.Conn.RemoteAddr().(*net.TCPAddr); ok {
			t.noteAddress(turn, remote.AddrPort().Addr())
		}
	}}
}

func (t *transport) noteAddress(turn *Turn, addr netip.Addr) {
	if l := t.limiter; turn.noteAddress(addr) {
		l.warned.Do(func() {
			slog.Warn("politeness: "+internet.PauseWarning, "delay", l.limits.Delay, "to", internet.LeastPause)
		})
	}
}

// sendOnce stops a request that is given a second connection after it was
// written to a first.
func sendOnce(cancel context.CancelCauseFunc) *httptrace.ClientTrace {
	var written atomic.Bool
	return &httptrace.ClientTrace{
		WroteHeaders: func() { written.Store(true) },
		GotConn: func(info httptrace.GotConnInfo) {
			if written.Load() {
				cancel(errResend)
				info.Conn.Close()
			}
		},
	}
}

type turnBody struct {
	io.ReadCloser
	end    func(readErr error)
	cancel context.CancelCauseFunc
}

func (b *turnBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil {
		b.end(err)
	}
	return n, err
}

func (b *turnBody) Close() error {
	err := b.ReadCloser.Close()
	b.end(nil)
	b.cancel(nil)
	return err
}
