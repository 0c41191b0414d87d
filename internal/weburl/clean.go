package weburl

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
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
	if isPlainlyClean(href) {
		return URL(href), nil
	}
	return clean(href, false)
}

// isPlainlyClean is the fast path of Clean. Most links are only a host name and
// a path without escapes, and have nothing to drop.
func isPlainlyClean(href string) bool {
	u := URL(href)
	return len(href) <= MaxLen && plainInPath.holdsAll(href[len(u.Origin()):]) && isDNSName(u.authority())
}

func clean(href string, keepSession bool) (URL, error) {
	href, fragment, _ := strings.Cut(href, "#")
	if len(fragment) > 32 { // without a copy, the URL would keep a long fragment in memory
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
	rawPath, rawQuery := raw.Path(), raw.Query()
	path, query := rawPath, withoutParameters(rawQuery, isTracking)
	if !keepSession {
		path, query = withoutPathSession(path), withoutParameters(query, isSession)
	}
	path = NormalizeEscapes(path, keptInPath, unreserved)
	if host != authority || path != rawPath || query != rawQuery || strings.HasSuffix(href, "?") && query == "" {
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
func (u URL) Follow(ref string) (URL, error) { return u.follow(ref, false) }

// FollowWithSession is like Follow, but keeps session ids and cookie probes.
// Some servers redirect until they get those back. The result is for sending;
// [Clean] turns it into the URL to store.
func (u URL) FollowWithSession(ref string) (URL, error) { return u.follow(ref, true) }

func (u URL) follow(ref string, keepSession bool) (URL, error) {
	if !utf8.ValidString(ref) {
		ref = escapeNonASCII(ref) // as browsers do with a Location in a legacy encoding
	}
	href, ok := NewBase(string(u)).Resolve(ref)
	if !ok {
		return "", errBadHost
	}
	return clean(href, keepSession)
}

func isDNSName(host string) bool {
	const longestName, longestLabel = 253, 63
	label := 0 // its length so far
	for i := range len(host) {
		label++
		if host[i] == '.' {
			if label == 1 {
				return false
			}
			label = 0
		} else if label > longestLabel || !hostBytes.holds(host[i]) {
			return false
		}
	}
	return label > 0 && len(host) <= longestName
}

var (
	unreserved  = NewByteSet(Unreserved)
	keptInPath  = NewByteSet(Unreserved + "/!$&'()*+,;=:@[]")
	plainInPath = NewByteSet(Unreserved + "/!$&'*+,=:@[]") // without the ; ( and ) that mark a session id
)
