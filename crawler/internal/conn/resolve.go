package conn

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/internal/internet"
)

const maxAddresses = 3 // tried for one host

// ErrPrivate is wrapped by the error for a host with none but refused addresses.
var ErrPrivate = errors.New("not a public IPv4 address, and its network is not allowed")

// A Resolver is the part of [net.Resolver] that is used.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Resolve returns the addresses of host that may be dialled, and at least one.
func (c *Client) Resolve(ctx context.Context, host string, timeout time.Duration) ([]netip.Addr, error) {
	found, err := c.lookup(ctx, "ip4", host, timeout)
	if isNotFound(err) || err == nil && len(found) == 0 {
		return nil, &Error{NoAddress, fmt.Errorf("%s has no IPv4 address", host)}
	} else if err != nil {
		return nil, newError(Lookup, err)
	}
	var usable []netip.Addr
	for _, addr := range found {
		addr = addr.Unmap()
		if addr.Is4() && (internet.IsPublic(addr) || slices.ContainsFunc(c.opts.Private, func(p netip.Prefix) bool { return p.Contains(addr) })) {
			usable = append(usable, addr)
		}
	}
	if len(usable) == 0 {
		return nil, &Error{NoAddress, fmt.Errorf("refused %s for %s: %w", found[0].Unmap(), host, ErrPrivate)}
	}
	return usable[:min(len(usable), maxAddresses)], nil
}

// DNSFails reports whether DNS gives no answer of any kind about host. It asks
// for the IPv6 address, which is never used, because a cache that still has
// the IPv4 one would answer even in an outage.
func (c *Client) DNSFails(ctx context.Context, host string, timeout time.Duration) bool {
	_, err := c.lookup(ctx, "ip6", host, timeout)
	return err != nil && !isNotFound(err) && StageOf(newError(Lookup, err)) == Lookup
}

func isNotFound(err error) bool {
	_, otherFamilyOnly := errors.AsType[*net.AddrError](err)
	dns, _ := errors.AsType[*net.DNSError](err)
	return otherFamilyOnly || dns != nil && dns.IsNotFound
}

func (c *Client) lookup(ctx context.Context, family, host string, timeout time.Duration) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	select {
	case c.lookups <- struct{}{}:
		defer func() { <-c.lookups }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	name := host
	if strings.Contains(host, ".") {
		name += "." // so that no search domain is tried
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	addrs, err := c.opts.Resolver.LookupNetIP(ctx, family, name)
	if err != nil && ctx.Err() != nil { // the resolver may only have seen its socket close
		return nil, fmt.Errorf("lookup %s: no answer from DNS before the timeout: %w", host, ctx.Err())
	}
	return addrs, err
}
