// Package conn is the crawler's side of the network: it resolves names, checks
// addresses, and sends each request exactly once.
//
// http.Transport sends a GET again by itself when a connection drops, which
// would be a request without a pause. Transport.NewClientConn does not, so a
// Session holds its own connections.
package conn

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"runtime"
)

const (
	maxHeaderBytes = 256 << 10
	maxLookups     = 512 // more at once overflow a resolver's socket buffer
)

// Options mirror crawler.Network, which documents them.
type Options struct {
	UserAgent string
	Source    netip.Addr
	Private   []netip.Prefix
	Resolver  Resolver
	RootCAs   *x509.CertPool
	Dial      func(ctx context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error)
}

// A Client holds what all visits share.
type Client struct {
	opts      Options
	transport *http.Transport
	header    http.Header
	lookups   chan struct{}
	unzippers chan *unzipper
}

// targetKey carries the checked address past the Transport, which knows only the name.
type targetKey struct{}

// NewClient fills in the defaults of opts.
func NewClient(opts Options) (*Client, error) {
	if opts.Resolver == nil {
		opts.Resolver = systemResolver()
	}
	if opts.Dial == nil {
		opts.Dial = dial
	}
	if opts.RootCAs == nil {
		// crypto/x509 loads them once. Left until the first handshake, a lack
		// of file descriptors then would fail every certificate for good.
		if _, err := x509.SystemCertPool(); err != nil {
			return nil, fmt.Errorf("the system's certificates: %w", err)
		}
	}
	c := &Client{
		opts: opts,
		header: http.Header{
			"User-Agent":      {opts.UserAgent},
			"Accept":          {"text/html,application/xhtml+xml,*/*;q=0.8"},
			"Accept-Encoding": {"gzip"},
		},
		lookups:   make(chan struct{}, maxLookups),
		unzippers: make(chan *unzipper, runtime.GOMAXPROCS(0)),
	}
	for range cap(c.unzippers) {
		c.unzippers <- new(unzipper)
	}
	// With one request at a time, HTTP/2 has nothing to offer but its costs.
	protocols := new(http.Protocols)
	protocols.SetHTTP1(true)
	c.transport = &http.Transport{
		Protocols:              protocols,
		TLSClientConfig:        &tls.Config{RootCAs: opts.RootCAs},
		DisableCompression:     true,
		MaxResponseHeaderBytes: maxHeaderBytes,
		ReadBufferSize:         1 << 10, // TLS has buffers of its own
		WriteBufferSize:        512,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			conn, err := opts.Dial(ctx, opts.Source, ctx.Value(targetKey{}).(netip.AddrPort))
			if err != nil {
				return nil, newError(Dial, err)
			}
			return conn, nil
		},
	}
	return c, nil
}

func dial(ctx context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error) {
	d := net.Dialer{KeepAlive: -1}
	if from.IsValid() {
		d.LocalAddr, d.Control = net.TCPAddrFromAddrPort(netip.AddrPortFrom(from, 0)), choosePortLate
	}
	return d.DialContext(ctx, "tcp4", to.String())
}
