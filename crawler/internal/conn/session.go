package conn

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Session holds the connections of one visit, one for each origin. It is
// not safe for concurrent use.
type Session struct {
	client  *Client
	origins map[string]*origin
}

type origin struct {
	conn      *connection // nil if there is none
	reused    bool        // conn has carried a request before
	keepAlive keepAlive
}

// NewSession returns a session that the caller must close.
func (c *Client) NewSession() *Session { return &Session{c, map[string]*origin{}} }

// Close closes the session's connections, and leaves no goroutine. The session
// can still be used.
func (s *Session) Close() {
	for _, o := range s.origins {
		o.hangUp()
	}
}

// HangUp closes the connection to u's origin.
func (s *Session) HangUp(u weburl.URL) { s.origin(u).hangUp() }

// ExpectPause closes the connections that might not outlast the pause.
func (s *Session) ExpectPause(pause time.Duration) {
	for _, o := range s.origins {
		if !o.keepAlive.outlastsPause(pause) {
			o.hangUp()
		}
	}
}

// IsConnected reports whether there is a connection to u's origin that is safe to use.
func (s *Session) IsConnected(u weburl.URL) bool {
	o := s.origin(u)
	return o.conn != nil && o.conn.isQuiet() && (!o.reused || o.keepAlive.outlasts(time.Since(o.conn.idleSince)))
}

// Source returns our address on the connection to u's origin. Without one it
// returns the address that was configured, which may be zero.
func (s *Session) Source(u weburl.URL) netip.Addr {
	if conn := s.origin(u).conn; conn != nil {
		if local, ok := conn.socket.LocalAddr().(*net.TCPAddr); ok {
			return local.AddrPort().Addr().Unmap()
		}
	}
	return s.client.opts.Source
}

// Connect opens a new connection to u's origin.
func (s *Session) Connect(ctx context.Context, u weburl.URL, to netip.AddrPort, timeout time.Duration) (err error) {
	o := s.origin(u)
	o.hangUp()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	onOwnStack(func() { o.conn, err = s.client.connect(ctx, u, to) })
	return err
}

// Send sends req for u, once, on the connection to its origin, which must
// be open. It reads as many bytes of the body as limit says, and the response
// has ended when it returns. If only the body failed, it returns both the reply
// and an error.
func (s *Session) Send(ctx context.Context, u weburl.URL, req *http.Request, timeout time.Duration, limit func(*Reply) int) (*Reply, error) {
	o := s.origin(u)
	idle := time.Since(o.conn.idleSince)
	ctx, clock := startClock(ctx, timeout)
	defer clock.stop()
	stop := closeWhenDone(ctx, o.conn.socket)

	var reply *Reply
	reusable := false
	resp, err := o.conn.roundTrip(req) //nolint:bodyclose // Close would read the rest of an endless body; hangUp ends it.
	if err == nil {
		reply = &Reply{Status: resp.StatusCode, Header: resp.Header, client: s.client}
		if resp.StatusCode != http.StatusSwitchingProtocols {
			err = reply.read(ctx, resp, limit(reply), clock)
			reusable = !resp.Close && !reply.cut
		}
		o.keepAlive.noteHeader(resp.Header)
	}
	stop()
	// A server may answer our hang-up with an empty 200, which must not pass
	// for a robots.txt. So nothing counts that ends after ctx has.
	err = cmp.Or(context.Cause(ctx), err)
	if o.reused && errors.Is(err, errHungUp) {
		o.keepAlive.noteTimeout(idle)
	}
	if err == nil && reusable {
		o.reused = true
		o.conn.watch()
	} else {
		o.hangUp() // now, so that the server has stopped before the pause starts
	}
	if err != nil {
		return reply, newError(Exchange, err)
	}
	return reply, nil
}

func (s *Session) origin(u weburl.URL) *origin {
	if s.origins[u.Origin()] == nil {
		s.origins[u.Origin()] = new(origin)
	}
	return s.origins[u.Origin()]
}

func (o *origin) hangUp() {
	if o.conn != nil {
		o.conn.close()
		o.conn, o.reused = nil, false
	}
}

// onOwnStack calls f in a goroutine and waits. Dialling needs twice the stack
// that the rest of a visit does, and thousands of sleeping visits would each keep it.
func onOwnStack(f func()) {
	panicked := make(chan any)
	go func() {
		defer func() { panicked <- recover() }()
		f()
	}()
	if p := <-panicked; p != nil {
		panic(p)
	}
}
