package weburl

import "strings"

var (
	neverEscaped = NewByteSet(Unreserved + "!$&()*+,;=:@/?#%[]")
	hostBytes    = NewByteSet("abcdefghijklmnopqrstuvwxyz0123456789-._")
)

// resolvePlain is the fast path of Resolve. Most links need no escaping, no
// IDNA and no dot segments removed, so resolving them is joining strings.
// It returns "", true for a link that plainly is not to the web.
func (b *Base) resolvePlain(ref string) (href string, decided bool) {
	for _, scheme := range [...]string{"javascript:", "mailto:", "tel:"} {
		if strings.HasPrefix(ref, scheme) {
			return "", true
		}
	}
	if !neverEscaped.holdsAll(ref) {
		return "", false
	}
	path := ref[:indexOrLen(ref, "?#")]
	if mayHaveDotSegment(path) {
		return "", false
	}
	switch {
	case strings.HasPrefix(path, "https://"), strings.HasPrefix(path, "http://"):
		return plainAbsolute(ref)
	case b.href == "", strings.HasPrefix(ref, "?"):
		return "", false
	case path == "":
		return b.href + ref, true
	case strings.HasPrefix(path, "//"):
		return plainAbsolute(URL(b.href).Scheme() + ":" + ref)
	case path[0] == '/':
		return b.origin + ref, true
	case strings.Contains(path, ":"):
		return "", false
	}
	return b.dir + ref, true
}

func mayHaveDotSegment(path string) bool {
	return strings.HasPrefix(path, ".") || strings.Contains(path, "/.") ||
		strings.Contains(path, "%2e") || strings.Contains(path, "%2E")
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
		if end := strings.IndexByte(s, chars[i]); end >= 0 {
			s = s[:end]
		}
	}
	return len(s)
}
