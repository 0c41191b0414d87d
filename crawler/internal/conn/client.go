// Package conn is the crawler's side of the network: it resolves names, checks
// addresses, and sends each request exactly once.
//
// It does not use http.Transport, which sends a GET again by itself when a
// connection drops, writes to the process's log, and leaves goroutines behind.
// net/http still writes each request and parses each response.
package conn

import (
	"context"
	"crypto/x509"
	"fmt"
	"net"
	"net/netip"
	"runtime"

	"github.com/lohisoft/lohibot/crawler/internal/quota"
)

const (
	maxLookups  = 512      // more at once overflow a resolver's socket buffer
	largeBodies = 96 << 20 // bytes for all bodies together, beyond each one's allowance
)

// Options mirror crawler.Network, which documents them.
type Options struct {
	Source   netip.Addr
	Private  []netip.Prefix
	Resolver Resolver
	RootCAs  *x509.CertPool
	Dial     func(ctx context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error)
}

// A Client holds what all visits share.
type Client struct {
	opts      Options
	chains    *chainVerifier
	lookups   chan struct{}
	unzippers chan *unzipper
	bodies    *quota.Pool
}

// NewClient fills in the defaults of opts.
func NewClient(opts Options) (*Client, error) {
	if opts.Resolver == nil {
		opts.Resolver = systemResolver{dial: new(net.Dialer).DialContext}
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
		opts:      opts,
		chains:    newChainVerifier(opts.RootCAs),
		lookups:   make(chan struct{}, maxLookups),
		unzippers: make(chan *unzipper, runtime.GOMAXPROCS(0)),
		bodies:    quota.NewPool(largeBodies),
	}
	for i := range cap(c.unzippers) {
		c.unzippers <- &unzipper{keepsLarge: i < 2}
	}
	return c, nil
}

// Knock opens a TCP connection and closes it, to learn whether the address can
// be reached. It sends nothing.
func (c *Client) Knock(ctx context.Context, to netip.AddrPort) error {
	socket, err := c.opts.Dial(ctx, c.opts.Source, to)
	if err != nil {
		return newError(Dial, err)
	}
	socket.Close()
	return nil
}

func dial(ctx context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error) {
	d := net.Dialer{KeepAlive: -1}
	if from.IsValid() {
		d.LocalAddr, d.Control = net.TCPAddrFromAddrPort(netip.AddrPortFrom(from, 0)), choosePortLate
	}
	return d.DialContext(ctx, "tcp4", to.String())
}
