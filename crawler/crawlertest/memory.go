package crawlertest

import (
	"context"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync"
)

// NewMemoryWeb starts a web that uses no sockets. Made inside a bubble of
// testing/synctest, it lets hours of pauses pass in no time. The caller must
// call Close.
func NewMemoryWeb() *Web {
	w := newWeb()
	plain, secure := newPipeListener(), newPipeListener()
	w.listen(plain, secure)
	w.network = network(w.authority.root, plain, secure, func(ctx context.Context, from netip.Addr, l *pipeListener) (net.Conn, error) {
		return l.dial(ctx, from)
	})
	w.network.Resolver = memoryResolver{w}
	return w
}

type memoryResolver struct{ web *Web }

func (r memoryResolver) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	if addrs := r.web.addresses(strings.TrimSuffix(host, ".")); addrs != nil {
		return addrs, nil
	}
	return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
}

type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	close  sync.Once
}

func newPipeListener() *pipeListener {
	return &pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})}
}

func (l *pipeListener) Addr() net.Addr { return &net.TCPAddr{IP: localhost.AsSlice()} }

func (l *pipeListener) Close() error {
	l.close.Do(func() { close(l.closed) })
	return nil
}

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// dial joins two pipes by a relay. One pipe has no buffer, and TLS would hang
// on it when both ends write at once.
func (l *pipeListener) dial(ctx context.Context, from netip.Addr) (net.Conn, error) {
	client, clientRelay := net.Pipe()
	server, serverRelay := net.Pipe()
	select {
	case l.conns <- pipeConn{server, from}:
	case <-l.closed:
		return nil, net.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from) // until either end is closed
		to.Close()
	}
	go relay(clientRelay, serverRelay)
	go relay(serverRelay, clientRelay)
	return client, nil
}

type pipeConn struct {
	net.Conn
	from netip.Addr
}

func (c pipeConn) RemoteAddr() net.Addr { return &net.TCPAddr{IP: c.from.AsSlice()} }
