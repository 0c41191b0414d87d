package conn

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/netip"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Session holds the connections of one visit, one for each origin. It is
// not safe for concurrent use.
type Session struct {
	client *Client
	conns  map[string]*http.ClientConn
}

// NewSession returns a session that the caller must close.
func (c *Client) NewSession() *Session {
	return &Session{c, map[string]*http.ClientConn{}}
}

// Close closes the session's connections. It can still be used.
func (s *Session) Close() {
	for origin := range s.conns {
		s.Drop(origin)
	}
}

// Drop closes the connection to an origin.
func (s *Session) Drop(origin string) {
	if conn := s.conns[origin]; conn != nil {
		conn.Close()
		delete(s.conns, origin)
	}
}

// Get sends one request for u to addr, and reads as many bytes of the body as
// limit says. The response has ended when Get returns. If only the body
// failed, Get returns both the reply and an error.
func (s *Session) Get(ctx context.Context, u weburl.URL, addr netip.Addr, limit func(*Reply) int) (*Reply, error) {
	conn, err := s.reserve(ctx, u, addr)
	if err != nil {
		return nil, newError(Handshake, err)
	}
	req := &http.Request{Method: http.MethodGet, URL: u.Std(), Header: s.client.header}
	resp, err := conn.RoundTrip(req.WithContext(ctx))
	if err != nil {
		s.Drop(u.Origin())
		return nil, newError(Exchange, err)
	}
	defer resp.Body.Close()
	reply := &Reply{Status: resp.StatusCode, Header: resp.Header, client: s.client}
	if resp.StatusCode < http.StatusOK { // 101: the "body" is the connection, and ctx no longer ends it
		s.Drop(u.Origin())
		return reply, nil
	}
	// A server may answer the hang-up itself, with an empty 200 that must not
	// pass for a robots.txt. So nothing counts that ends after ctx has.
	if err = cmp.Or(reply.read(resp.Body, limit(reply)), ctx.Err()); err != nil || reply.cut {
		s.Drop(u.Origin()) // so that the server has stopped before the pause starts
	}
	if err != nil {
		return reply, newError(Exchange, err)
	}
	return reply, nil
}

func (s *Session) reserve(ctx context.Context, u weburl.URL, addr netip.Addr) (*http.ClientConn, error) {
	if conn := s.conns[u.Origin()]; conn != nil && conn.Reserve() == nil {
		return conn, nil
	}
	s.Drop(u.Origin())
	target, err := netip.ParseAddrPort(net.JoinHostPort(addr.String(), u.Port()))
	if err != nil {
		return nil, err
	}
	var conn *http.ClientConn
	aside(func() {
		conn, err = s.client.transport.NewClientConn(context.WithValue(ctx, targetKey{}, target), u.Scheme(), net.JoinHostPort(u.Host(), u.Port()))
	})
	if err != nil {
		return nil, err
	}
	s.conns[u.Origin()] = conn
	return conn, conn.Reserve()
}

// aside calls f on a stack of its own. Dialling needs twice the stack that the
// rest of a visit does, and thousands of sleeping visits would each keep it.
func aside(f func()) {
	panicked := make(chan any)
	go func() {
		defer func() { panicked <- recover() }()
		f()
	}()
	if p := <-panicked; p != nil {
		panic(p)
	}
}
