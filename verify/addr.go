package verify

import (
	"net/netip"
	"slices"
)

// plain returns addr without a zone, and ::ffff:192.0.2.1 as 192.0.2.1, which is how
// DNS and address lists write it.
func plain(addr netip.Addr) netip.Addr { return addr.Unmap().WithZone("") }

// plainPrefix returns the prefix that holds the plain form of p's addresses.
func plainPrefix(p netip.Prefix) netip.Prefix {
	p = p.Masked()
	if p.Addr().Is4In6() {
		return netip.PrefixFrom(p.Addr().Unmap(), p.Bits()-96)
	}
	return p
}

func within(prefixes []netip.Prefix, addr netip.Addr) bool {
	addr = plain(addr)
	return slices.ContainsFunc(prefixes, func(p netip.Prefix) bool { return plainPrefix(p).Contains(addr) })
}
