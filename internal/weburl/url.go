package weburl

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// A URL is an absolute HTTP or HTTPS URL as Clean spells it, so two that are
// equal as strings name the same page.
type URL string

// Scheme returns "http" or "https".
func (u URL) Scheme() string {
	if u[len("http")] == 's' {
		return "https"
	}
	return "http"
}

// Origin returns the scheme, host and port.
func (u URL) Origin() string {
	start := len(u.Scheme()) + len("://")
	return string(u[:start+strings.IndexByte(string(u[start:]), '/')])
}

// Root returns the home page of u's origin.
func (u URL) Root() URL { return u[:len(u.Origin())+1] }

// Host returns the host without the port.
func (u URL) Host() string { return before(u.authority(), ':') }

// IsMainHost reports whether u is on its site's own name, or on www.
func (u URL) IsMainHost() bool { return strings.TrimPrefix(u.Host(), "www.") == Site(u.Host()) }

// Port returns the port, or the scheme's default.
func (u URL) Port() string {
	if _, port, ok := strings.Cut(u.authority(), ":"); ok {
		return port
	}
	if u.Scheme() == "https" {
		return "443"
	}
	return "80"
}

// Path returns the path as it is sent.
func (u URL) Path() string { return string(u.WithoutQuery()[len(u.Origin()):]) }

// Query returns what follows the question mark.
func (u URL) Query() string {
	_, query, _ := strings.Cut(string(u), "?")
	return query
}

// WithoutQuery returns the origin and the path.
func (u URL) WithoutQuery() URL { return URL(before(string(u), '?')) }

// Std returns u as net/http takes it.
func (u URL) Std() *url.URL {
	path, _ := url.PathUnescape(u.Path()) // Clean leaves no bad escape
	return &url.URL{Scheme: u.Scheme(), Host: u.authority(), Path: path, RawPath: u.Path(), RawQuery: u.Query()}
}

func (u URL) authority() string { return before(string(u[len(u.Scheme())+len("://"):]), '/') }

// before returns s up to its first c, or all of it. It costs less than strings.Cut.
func before(s string, c byte) string {
	if i := strings.IndexByte(s, c); i >= 0 {
		s = s[:i]
	}
	return s
}

// Site returns the registrable domain of a host in Clean's spelling. An IP
// address, and a host that is itself a public suffix, is its own site.
func Site(host string) string {
	if strings.Count(host, ".") < 2 || IsAddr(host) { // two labels are a site either way, and the list is slow
		return host
	}
	if site, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return site
	}
	return host
}

// IsUnder reports whether host is domain or a subdomain of it.
func IsUnder(host, domain string) bool {
	rest, found := strings.CutSuffix(host, domain)
	return found && (rest == "" || strings.HasSuffix(rest, "."))
}

// Domains returns host and every domain above it, the widest last.
func Domains(host string) (domains []string) {
	for more := true; more; _, host, more = strings.Cut(host, ".") {
		domains = append(domains, host)
	}
	return domains
}

// IsAddr reports whether host is an IP address.
func IsAddr(host string) bool {
	if host == "" || host[len(host)-1] > '9' && !strings.Contains(host, ":") { // plainly a name; ParseAddr would allocate an error
		return false
	}
	_, err := netip.ParseAddr(host)
	return err == nil
}

// CanonicalHost returns host in Clean's spelling, or in lower case if Clean
// would refuse it.
func CanonicalHost(host string) string {
	if !hostBytes.holdsAll(host) {
		if u, _, err := Typed(host); err == nil {
			return u.Host()
		}
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

// Typed reads a URL or a bare domain as a person would type it, and reports
// which it was. A bare domain becomes HTTPS.
func Typed(text string) (u URL, bare bool, err error) {
	text = strings.TrimSpace(text)
	scheme, rest, found := strings.Cut(text, "://")
	bare = !found || strings.ContainsAny(scheme, "/?#")
	if bare {
		scheme, rest = "https", strings.TrimPrefix(text, "//")
	}
	authority := rest[:indexOrLen(rest, "/?#")]
	switch {
	case len(text) > MaxLen:
		return "", false, errTooLong
	case !strings.EqualFold(scheme, "http") && !strings.EqualFold(scheme, "https"):
		return "", false, fmt.Errorf("the scheme %q is not http or https", scheme)
	case authority == "":
		return "", false, errors.New("no host name")
	case bare && strings.Contains(authority, "@"):
		return "", false, errors.New("an email address, not a domain")
	}
	href, ok := new(Base).Resolve(scheme + "://" + rest)
	if !ok {
		return "", false, errBadHost
	}
	u, err = Clean(href)
	if err != nil {
		return "", false, err
	}
	// Browsers read "42" as the address 0.0.0.42, and a stray word as a host.
	host := u.Host()
	if bare && (IsAddr(host) && !strings.HasPrefix(authority, host) || !strings.Contains(host, ".") && host != "localhost") {
		return "", false, errBadHost
	}
	return u, bare, nil
}
