package verify

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// clientAddr returns the address that r came from. Each proxy appends the address
// that it saw to X-Forwarded-For. So the client is the last address there that is
// not a trusted proxy, and it may have made up all that stands before.
func clientAddr(r *http.Request, proxies []netip.Prefix) (netip.Addr, error) {
	addr, ok := parseHop(r.RemoteAddr)
	if !ok {
		return netip.Addr{}, fmt.Errorf("the connection's peer %+.64q is not an IP address", r.RemoteAddr)
	}
	if !within(proxies, addr) {
		return addr, nil
	}

	header := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	hops := strings.FieldsFunc(header, func(c rune) bool { return c == ',' || c == ' ' || c == '\t' })
	if len(hops) == 0 {
		return netip.Addr{}, fmt.Errorf("the trusted proxy %s sent no X-Forwarded-For", addr)
	}
	for _, hop := range slices.Backward(hops) {
		addr, ok = parseHop(hop)
		if !ok {
			return netip.Addr{}, fmt.Errorf("%+.64q in X-Forwarded-For is not an IP address", hop)
		}
		if !within(proxies, addr) {
			break
		}
	}
	return addr, nil
}

// clientScheme returns the scheme that the client used. A trusted proxy that has
// ended TLS says so in X-Forwarded-Proto.
func clientScheme(r *http.Request, proxies []netip.Prefix) string {
	peer, _ := parseHop(r.RemoteAddr)
	if r.TLS != nil || within(proxies, peer) && strings.HasPrefix(r.Header.Get("X-Forwarded-Proto"), "https") {
		return "https"
	}
	return "http"
}

// parseHop reads an address with or without a port, brackets or a zone.
func parseHop(s string) (netip.Addr, bool) {
	if addrPort, err := netip.ParseAddrPort(s); err == nil {
		return plain(addrPort.Addr()), true
	}
	addr, err := netip.ParseAddr(strings.Trim(s, "[]"))
	return plain(addr), err == nil
}
