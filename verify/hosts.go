package verify

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/idna"
)

// A hostList is Config.Hosts, in ASCII and lower case.
type hostList []string

func parseHosts(hosts []string) (hostList, error) {
	var list hostList
	for i, host := range hosts {
		if addr, err := netip.ParseAddr(host); err == nil {
			list = append(list, addr.String())
			continue
		}
		ascii, err := idna.ToASCII(strings.ToLower(host))
		if err != nil || ascii != "*" && !suffixSyntax.MatchString(strings.TrimPrefix(ascii, "*.")) {
			return nil, fmt.Errorf(`%+.64q in Hosts[%d] is not a name without scheme or port, such as "example.com" or "*.example.com"`, host, i)
		}
		list = append(list, canonical(ascii))
	}
	return list, nil
}

// contains reports whether the list covers the host of authority, such as "example.com:8443".
func (l hostList) contains(authority string) bool {
	name := canonical((&url.URL{Host: authority}).Hostname())
	return slices.ContainsFunc(l, func(host string) bool {
		suffix, wildcard := strings.CutPrefix(host, "*")
		return name == host || wildcard && strings.HasSuffix(name, suffix)
	})
}

// requestAuthority returns the host and port that the client asked for, as
// signatures cover them. It drops both default ports, because behind a proxy
// the scheme may not be known.
func requestAuthority(r *http.Request) string {
	host := strings.ToLower(r.Host)
	for _, defaultPort := range []string{":443", ":80", ":"} {
		if name, ok := strings.CutSuffix(host, defaultPort); ok {
			return name
		}
	}
	return host
}
