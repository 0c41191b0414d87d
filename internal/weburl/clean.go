package weburl

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

var (
	errTooLong = fmt.Errorf("longer than %d bytes", MaxLen)
	errBadHost = errors.New("not a valid domain or URL")
	errIPv6    = errors.New("an IPv6 address, and the crawler uses only IPv4")
)

// Clean takes what Resolve returned and drops what does not choose the page:
// the fragment, user info, a host's final dot, session ids, tracking
// parameters and needless escapes.
func Clean(href string) (URL, error) {
	href, fragment, _ := strings.Cut(href, "#")
	if len(fragment) > 32 { // it would stay in memory with the URL, and no limit counts it
		href = strings.Clone(href)
	}
	raw := URL(href)
	authority := raw.authority()
	host, port, hasPort := strings.Cut(authority[strings.LastIndexByte(authority, '@')+1:], ":")
	host = strings.TrimSuffix(host, ".")
	switch {
	case strings.HasPrefix(host, "["):
		return "", errIPv6
	case !isDNSName(host):
		return "", errBadHost
	case hasPort:
		host += ":" + port
	}
	path, query := NormalizeEscapes(withoutPathSession(raw.Path()), keptInPath, unreserved), withoutTracking(raw.Query())
	if host != authority || path != raw.Path() || query != raw.Query() || strings.HasSuffix(href, "?") && query == "" {
		href = raw.Scheme() + "://" + host + path
		if query != "" {
			href += "?" + query
		}
	}
	if len(href) > MaxLen {
		return "", errTooLong
	}
	return URL(href), nil
}

// Follow resolves ref against u and cleans the result.
func (u URL) Follow(ref string) (URL, error) {
	href, ok := NewBase(string(u)).Resolve(ref)
	if !ok {
		return "", errBadHost
	}
	return Clean(href)
}

func isDNSName(host string) bool {
	for label := range strings.SplitSeq(host, ".") {
		if label == "" || len(label) > 63 {
			return false
		}
	}
	return len(host) <= 253 && hostBytes.holdsAll(host)
}

func withoutPathSession(path string) string {
	name, parameters, found := strings.Cut(path, ";")
	// Cutting "/..;jsessionid=1" would leave a dot segment that robots.txt rules do not see.
	if found && !strings.HasSuffix(name, ".") && !strings.Contains(parameters, "/") && isTracking(parameters) {
		return name
	}
	return path
}

func withoutTracking(query string) string {
	for pair := range strings.SplitSeq(query, "&") {
		if isTracking(pair) {
			return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), isTracking), "&")
		}
	}
	return query
}

func isTracking(pair string) bool {
	name, value, _ := strings.Cut(pair, "=")
	switch name = strings.ToLower(name); name {
	case "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "srsltid", "_ga", "_gl",
		"fbclid", "igshid", "msclkid", "yclid", "twclid", "ttclid", "mc_cid", "mc_eid", "mkt_tok", "_hsenc", "_hsmi",
		"phpsessid", "jsessionid", "sessionid", "session_id", "sessid", "cfid", "cftoken", "oscsid", "zenid":
		return true
	case "sid": // a short one is a story or section id
		return len(value) >= 16
	}
	return strings.HasPrefix(name, "utm_") || strings.HasPrefix(name, "mtm_") || strings.HasPrefix(name, "aspsessionid")
}

var (
	unreserved = NewByteSet(Unreserved)
	keptInPath = NewByteSet(Unreserved + "/!$&'()*+,;=:@[]")
)
