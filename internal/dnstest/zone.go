package dnstest

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// A Zone is a fixed set of answers, by name in lower case without the final
// dot. Pass its Answer method to [Start].
type Zone map[string]Answer

// Answer answers q. A name that is not in the zone does not exist.
func (z Zone) Answer(q Question) Answer {
	if a, ok := z[q.Name]; ok {
		return a
	}
	return NoSuchName
}

// AddHost adds the records that lead from host to addr and back.
func (z Zone) AddHost(host string, addr netip.Addr) {
	z[host] = Answer{Addrs: append(z[host].Addrs, addr)}
	z[Reverse(addr)] = Answer{Names: append(z[Reverse(addr)].Names, host)}
}

// Reverse returns the name that holds the PTR records of addr.
func Reverse(addr netip.Addr) string {
	var name strings.Builder
	for _, b := range slices.Backward(addr.AsSlice()) {
		if addr.Is4() {
			fmt.Fprintf(&name, "%d.", b)
		} else {
			fmt.Fprintf(&name, "%x.%x.", b&0xf, b>>4)
		}
	}
	if addr.Is4() {
		return name.String() + "in-addr.arpa"
	}
	return name.String() + "ip6.arpa"
}
