package crawlertest

import (
	"crypto/tls"
	"hash/crc32"
	"net/netip"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Host holds the settings of one host of a [Web]. The zero value has one address,
// and serves HTTP, and HTTPS with a valid certificate.
type Host struct {
	// Addrs are its addresses in DNS. Only those in 127.0.0.0/8 take
	// connections. The default is one such address, made from its name.
	Addrs []netip.Addr

	// NoHTTPS closes port 443 of the default address.
	NoHTTPS bool

	// BadCert gives it a certificate for another name.
	BadCert bool
}

// httpOnly holds the addresses whose port 443 is closed. NoHTTPS is encoded in the address
// because a dialer in another process (see Attach) cannot see the Web's hosts.
var httpOnly = netip.MustParsePrefix("127.255.0.0/16")

// SetHost makes a host exist and behave as h says.
func (w *Web) SetHost(name string, h Host) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.hosts[weburl.CanonicalHost(name)] = h
}

func (w *Web) host(name string) (h Host, exists bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if h, exists = w.hosts[name]; !exists {
		h, exists = w.hosts["*"]
	}
	return h, exists
}

func (w *Web) addresses(name string) []netip.Addr {
	h, exists := w.host(name)
	if !exists || h.Addrs != nil {
		return h.Addrs
	}
	sum := crc32.ChecksumIEEE([]byte(name))
	addr := [4]byte{127, 1 + byte(sum>>16)%127, byte(sum >> 8), byte(sum)}
	if h.NoHTTPS {
		addr[1] = httpOnly.Addr().As4()[1]
	}
	return []netip.Addr{netip.AddrFrom4(addr)}
}

func (w *Web) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if h, _ := w.host(hello.ServerName); h.BadCert || hello.ServerName == "" {
		return w.authority.issue("another-name.invalid")
	}
	return w.authority.issue(hello.ServerName)
}
