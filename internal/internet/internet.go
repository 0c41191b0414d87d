// Package internet tells other people's servers from those in one's own network.
package internet

import (
	"net/netip"
	"slices"
	"strings"
	"time"
)

// LeastPause is the shortest pause towards a public address, whatever the settings.
const LeastPause = 250 * time.Millisecond

// PauseWarning is logged when a shorter pause is first raised to LeastPause.
const PauseWarning = "the delay is too short for a public address, and is raised"

// notPublic is IANA's registry of special-purpose IPv4 blocks, with multicast,
// and the IPv6 blocks for private use and for documentation.
var notPublic = func() (blocks []netip.Prefix) {
	for block := range strings.FieldsSeq(`0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12
		192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3
		fc00::/7 2001:db8::/32`) {
		blocks = append(blocks, netip.MustParsePrefix(block))
	}
	return blocks
}()

// IsPublic reports whether an address belongs to the open internet.
func IsPublic(addr netip.Addr) bool {
	addr = addr.Unmap()
	return addr.IsGlobalUnicast() && !slices.ContainsFunc(notPublic, func(p netip.Prefix) bool { return p.Contains(addr) })
}
