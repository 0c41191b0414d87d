package weburl

import (
	"strings"
	"unicode/utf8"
)

var (
	neverEscaped = NewByteSet(Unreserved + "!$&()*+,;=:@/?#%[]")
	// escapedAlike adds the bytes that are escaped in a path, a query and a fragment alike.
	escapedAlike = func() *ByteSet {
		set := *neverEscaped
		for c := utf8.RuneSelf; c < len(set); c++ {
			set[c] = 1
		}
		set[' '] = 1
		return &set
	}()

	hostBytes = NewByteSet("abcdefghijklmnopqrstuvwxyz0123456789-._")
)

// resolvePlain is the fast path of Resolve. Most links can be resolved by joining strings:
// they need no IDNA, have ../ only at their start, and need only spaces and non-ASCII
// letters escaped. It returns "", true for a link that plainly is not to the web.
func (b *Base) resolvePlain(ref string) (href string, decided bool) {
	if !neverEscaped.holdsAll(ref) {
		ref = strings.Trim(ref, " \t\r\n")
		if hasOtherScheme(ref) {
			return "", true
		}
		if !escapedAlike.holdsAll(ref) || !utf8.ValidString(ref) {
			return "", false
		}
		ref = strings.ReplaceAll(escapeNonASCII(ref), " ", "%20")
	}
	path := ref[:indexOrLen(ref, "?#")]
	switch {
	case strings.HasPrefix(path, "https://"), strings.HasPrefix(path, "http://"):
		if hasDotSegment(path) {
			return "", false
		}
		return plainAbsolute(ref)
	case hasOtherScheme(ref):
		return "", true
	case b.href == "":
		return "", false
	case strings.HasPrefix(ref, "?"):
		return string(URL(b.href).WithoutQuery()) + ref, true
	case path == "":
		return b.href + ref, true
	case path[0] != '/':
		return b.plainRelative(ref, path)
	case hasDotSegment(path):
		return "", false
	case strings.HasPrefix(path, "//"):
		return plainAbsolute(URL(b.href).Scheme() + ":" + ref)
	}
	return b.origin + ref, true
}

func hasOtherScheme(ref string) bool {
	scheme, _, found := strings.Cut(ref[:min(len(ref), len("javascript:"))], ":")
	switch scheme {
	case "javascript", "mailto", "tel", "whatsapp", "data", "about":
		return found
	}
	return false
}

func (b *Base) plainRelative(ref, path string) (href string, decided bool) {
	dir, rest := b.dir, strings.TrimPrefix(path, "./")
	for strings.HasPrefix(rest, "../") {
		rest = rest[len("../"):]
		if len(dir) > len(b.origin)+len("/") {
			dir = dir[:strings.LastIndexByte(dir[:len(dir)-1], '/')+1]
		}
	}
	if hasDotSegment(rest) || strings.Contains(rest, ":") {
		return "", false
	}
	return dir + ref[len(path)-len(rest):], true
}

// hasDotSegment may also report true for a path without one.
func hasDotSegment(path string) bool { return startsSegment(path, ".") || startsSegment(path, "%2") }

// startsSegment reports whether any segment of path starts with prefix.
func startsSegment(path, prefix string) bool {
	for i := 0; ; i++ {
		skipped := strings.IndexByte(path[i:], prefix[0])
		if skipped < 0 {
			return false
		}
		i += skipped
		if (i == 0 || path[i-1] == '/') && strings.HasPrefix(path[i:], prefix) {
			return true
		}
	}
}

func plainAbsolute(ref string) (href string, decided bool) {
	start := strings.IndexByte(ref, ':') + len("://")
	end := start + indexOrLen(ref[start:], "/?#")
	host := ref[start:end]
	// A last label that starts with a digit may make the host an IPv4 address.
	last := host[strings.LastIndexByte(host, '.')+1:]
	if last == "" || last[0] < 'a' || !hostBytes.holdsAll(host) || strings.Contains(host, "xn--") {
		return "", false
	}
	if !strings.HasPrefix(ref[end:], "/") {
		return ref[:end] + "/" + ref[end:], true
	}
	return ref, true
}

func indexOrLen(s, chars string) int {
	for i := range len(chars) {
		s = before(s, chars[i])
	}
	return len(s)
}
