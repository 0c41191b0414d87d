package crawlertest

import (
	"context"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"syscall"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/dnstest"
)

var localhost = netip.MustParseAddr("127.0.0.1")

// NewWeb starts a web on real sockets: DNS, HTTP and HTTPS on free ports of
// 127.0.0.1. It panics if it cannot. The caller must call Close.
func NewWeb() *Web {
	w := newWeb()
	dns, err := dnstest.Start(func(q dnstest.Question) dnstest.Answer {
		if addrs := w.addresses(q.Name); addrs != nil {
			return dnstest.Answer{Addrs: addrs}
		}
		return dnstest.NoSuchName
	})
	check(err)
	plain, err := net.Listen("tcp4", "127.0.0.1:0")
	check(err)
	secure, err := net.Listen("tcp4", "127.0.0.1:0")
	check(err)
	w.closers = append(w.closers, dns.Close)
	w.listen(plain, secure)

	root := base64.RawURLEncoding.EncodeToString(w.authority.root.Raw)
	w.locator = strings.Join([]string{dns.Addr(), plain.Addr().String(), secure.Addr().String(), root}, ",")
	w.network, err = Attach(w.locator)
	check(err)
	return w
}

// Locator returns a string with which another process on this machine can
// [Attach] to the web. It is empty for a web in memory.
func (w *Web) Locator() string { return w.locator }

// Attach returns the Network of the web that gave the locator.
func Attach(locator string) (crawler.Network, error) {
	parts := strings.Split(locator, ",")
	if len(parts) != 4 {
		return crawler.Network{}, errors.New("crawlertest: not the locator of a Web on sockets")
	}
	dns, plain, secure := parts[0], parts[1], parts[2]
	der, err := base64.RawURLEncoding.DecodeString(parts[3])
	var root *x509.Certificate
	if err == nil {
		root, err = x509.ParseCertificate(der)
	}
	if err != nil {
		return crawler.Network{}, fmt.Errorf("crawlertest: the locator's certificate: %w", err)
	}
	n := network(root, plain, secure, func(ctx context.Context, from netip.Addr, server string) (net.Conn, error) {
		var d net.Dialer
		if from.IsValid() && from != localhost { // binding uses up ports, so only when it matters
			d.LocalAddr = &net.TCPAddr{IP: from.AsSlice()}
		}
		return d.DialContext(ctx, "tcp4", server)
	})
	n.Resolver = dnstest.Resolver(dns)
	return n, nil
}

// network returns a Network that connects port 80 of every loopback address to plain
// and port 443 to secure. It refuses all other connections.
func network[Server any](root *x509.Certificate, plain, secure Server, connect func(context.Context, netip.Addr, Server) (net.Conn, error)) crawler.Network {
	roots := x509.NewCertPool()
	roots.AddCert(root)
	return crawler.Network{
		Source:       localhost,
		AllowPrivate: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")},
		RootCAs:      roots,
		Dial: func(ctx context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error) {
			switch {
			case to.Addr().IsLoopback() && to.Port() == 80:
				return connect(ctx, from, plain)
			case to.Addr().IsLoopback() && to.Port() == 443 && !httpOnly.Contains(to.Addr()):
				return connect(ctx, from, secure)
			}
			return nil, &net.OpError{Op: "dial", Net: "tcp", Addr: net.TCPAddrFromAddrPort(to), Err: syscall.ECONNREFUSED}
		},
	}
}
