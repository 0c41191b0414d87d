package verify

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// maxNames is how many names of one address are resolved, or shown in a trace.
// Whoever holds the address chooses how many there are.
const maxNames = 10

// fcrdns does forward-confirmed reverse DNS, with no cache and no timeout.
type fcrdns struct {
	resolver *net.Resolver
	suffix   string // a dot, then a canonical name
	only     string // if set, the one name under suffix that counts
}

func newFCrDNS(r *net.Resolver, suffix string) fcrdns {
	resolver := &net.Resolver{PreferGo: true}
	if r != nil {
		resolver.Dial = r.Dial
	}
	return fcrdns{resolver: resolver, suffix: "." + canonical(suffix)}
}

func canonical(name string) string { return strings.ToLower(strings.Trim(name, ".")) }

// check does both DNS steps for addr, which has been through [plain].
func (d fcrdns) check(ctx context.Context, addr netip.Addr) Verdict {
	names, err := d.reverse(ctx, addr)
	candidates := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasSuffix(name, d.suffix) })

	v := Verdict{Status: Impostor, Addr: addr}
	switch {
	case err != nil:
		v = unknown(addr, fmt.Sprintf("the reverse lookup of %s failed: %v", addr, err))
	case len(names) == 0:
		v.Reason = fmt.Sprintf("%s has no reverse DNS name", addr)
	case len(candidates) == 0:
		v.Host = names[0]
		v.Reason = fmt.Sprintf("%s is not under %s", v.Host, d.suffix)
	case d.only != "" && !slices.Contains(candidates, d.only):
		v.Host = candidates[0]
		v.Reason = fmt.Sprintf("its name is %s, not %s", v.Host, d.only)
	case d.only != "":
		v = d.confirm(ctx, addr, d.only)
	default:
		v = d.confirmAny(ctx, addr, candidates[:min(len(candidates), maxNames)])
	}
	v.Trace = traceLine("reverse", addr.String(), names, err) + v.Trace
	return v
}

// confirmAny resolves the hosts side by side, so that one that hangs cannot use
// up the time of one that would confirm. If no host confirms addr and any lookup
// failed, the verdict is Unknown: the name that failed may be the right one.
func (d fcrdns) confirmAny(ctx context.Context, addr netip.Addr, hosts []string) Verdict {
	results := make(chan Verdict, len(hosts))
	for _, host := range hosts {
		go func() { results <- d.confirm(ctx, addr, host) }()
	}
	var unconfirmed []Verdict
	for range hosts {
		v := <-results
		if v.Status == Genuine {
			return v
		}
		unconfirmed = append(unconfirmed, v)
	}

	slices.SortFunc(unconfirmed, func(a, b Verdict) int { return strings.Compare(a.Host, b.Host) })
	decisive := unconfirmed[0]
	var trace strings.Builder
	for _, v := range unconfirmed {
		trace.WriteString(v.Trace)
		if v.Status == Unknown {
			decisive = v
		}
	}
	decisive.Trace = trace.String()
	return decisive
}

// confirm checks that host resolves back to addr.
func (d fcrdns) confirm(ctx context.Context, addr netip.Addr, host string) Verdict {
	addrs, err := d.forward(ctx, host, addr.Is4())
	v := Verdict{Addr: addr, Host: host, Trace: traceLine("forward", host, addrs, err)}
	switch {
	case err != nil:
		v.Status, v.Reason = Unknown, fmt.Sprintf("the forward lookup of %s failed: %v", host, err)
	case slices.Contains(addrs, addr):
		v.Status, v.Proof, v.Reason = Genuine, ReverseDNS, fmt.Sprintf("%s resolves back to %s", host, addr)
	default:
		v.Status, v.Reason = Impostor, fmt.Sprintf("%s does not resolve back to %s", host, addr)
	}
	return v
}

// reverse returns the canonical names of addr, sorted. An error means that DNS
// gave no answer; "there are none" is an answer.
func (d fcrdns) reverse(ctx context.Context, addr netip.Addr) ([]string, error) {
	names, err := d.resolver.LookupAddr(ctx, addr.String())
	if names == nil {
		return nil, outage(err)
	}
	// If names is not nil, an error only says that malformed names were dropped. The
	// rest are safe to print.
	for i, name := range names {
		names[i] = canonical(name)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	slices.Sort(names)
	return slices.Compact(names), nil
}

// forward returns the plain addresses of host, with errors as for reverse. It asks
// for only IPv4 or only IPv6: asked for both, the resolver reports no error if one
// of the two queries fails.
func (d fcrdns) forward(ctx context.Context, host string, ipv4 bool) ([]netip.Addr, error) {
	network := "ip6"
	if ipv4 {
		network = "ip4"
	}
	rooted := host + "." // the final dot keeps the resolver from appending a search domain
	addrs, err := d.resolver.LookupNetIP(ctx, network, rooted)
	if err := outage(err); err != nil {
		return nil, err
	}
	if ipv4 && len(addrs) == 0 {
		// An AAAA record can hold an IPv4 address, as ::ffff:192.0.2.1. A failure of this
		// extra lookup is ignored.
		addrs, _ = d.resolver.LookupNetIP(ctx, "ip", rooted)
	}
	for i, addr := range addrs {
		addrs[i] = plain(addr)
	}
	return addrs, nil
}

// outage returns a short error if err is a failure of DNS, and nil if it only says
// that there is no such record.
func outage(err error) error {
	if _, ok := errors.AsType[*net.AddrError](err); ok {
		return nil // there are records, but none of the IP version asked for
	}
	dnsErr, ok := errors.AsType[*net.DNSError](err)
	switch {
	case !ok:
		return err
	case dnsErr.IsNotFound:
		return nil
	case dnsErr.IsTimeout:
		return errors.New("DNS timed out")
	}
	// The full text names the system's server, even when Dial went elsewhere.
	return errors.New(dnsErr.Err)
}

func traceLine[T string | netip.Addr](step, question string, answers []T, err error) string {
	var shown []string
	for _, answer := range answers[:min(len(answers), maxNames)] {
		shown = append(shown, fmt.Sprint(answer))
	}
	switch {
	case err != nil:
		shown = append(shown, fmt.Sprintf("(%v)", err))
	case len(answers) == 0:
		shown = append(shown, "(no record)")
	case len(answers) > maxNames:
		shown = append(shown, fmt.Sprintf("(%d more)", len(answers)-maxNames))
	}
	return fmt.Sprintf("%s %s -> %s\n", step, question, strings.Join(shown, ", "))
}
