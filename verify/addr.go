package verify

import (
	"net/netip"
	"slices"
)

// plain returns addr as DNS and address lists know it.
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
