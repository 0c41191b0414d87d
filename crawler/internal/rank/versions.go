package rank

import (
	"strconv"
	"strings"
)

// A version is the folder by which a manual tells its editions apart, as in /docs/2.4/install.
type version struct {
	manual  shape // of what comes before that folder; 0 if the URL has no version
	recency recency
}

// A manual is what is known of the versions in one folder.
type manual struct {
	wanted     recency
	hasNumbers bool // some version is a number; if none is, /master/ and /current/ may be a university's sections
}

// A recency orders versions by how much visitors want them. Numbered ones lie
// between unreleased and current.
type recency uint32

const (
	unreleased recency = 1
	current    recency = 1 << 31
	unnumbered recency = current + 1 // the same pages, without a version in their URLs
)

// versionOf returns the version in a TwinKey, and the key without it.
func versionOf(key string) (_ version, without string) {
	path, _, _ := strings.Cut(key, "?")
	for start := strings.IndexByte(path, '/'); start >= 0 && start < len(path); {
		folder, _, _ := strings.Cut(path[start+1:], "/")
		end := start + 1 + len(folder)
		if r := recencyOf(folder); r != 0 {
			return version{shapeOf(key[:start]), r}, key[:start] + key[end:]
		}
		start = end
	}
	return version{}, key
}

// recencyOf returns 0 for a folder that names no version.
func recencyOf(folder string) (r recency) {
	switch folder {
	case "latest", "stable", "current":
		return current
	case "next", "dev", "devel", "nightly", "master":
		return unreleased
	}
	number, hasV := strings.CutPrefix(folder, "v")
	if number == "" || !isDigit(number[0]) || !hasV && !strings.Contains(number, ".") {
		return 0
	}
	const parts, bits = 3, 8
	for range parts {
		var part string
		part, number, _ = strings.Cut(number, ".")
		n, err := strconv.ParseUint(part, 10, bits)
		if err != nil && part != "" && part != "x" {
			return 0
		}
		r = r<<bits | recency(n)
	}
	if number != "" {
		return 0
	}
	return unreleased + 1 + r
}

// noteVersion keeps track of the version of each manual that visitors want most.
func (q *Queue) noteVersion(c *candidate, key string) {
	const maxManuals = 100
	v, without := versionOf(key)
	if v.manual == 0 {
		return
	}
	m, isKnown := q.manuals[v.manual]
	if !isKnown && len(q.manuals) == maxManuals {
		return
	}
	c.own().version = v
	m.hasNumbers = m.hasNumbers || unreleased < v.recency && v.recency < current
	isBelowFolder := shapeOf(without) != v.manual // /docs may be only a list of the versions
	if isBelowFolder && q.pages[idOf(without)] != nil {
		v.recency = unnumbered
	}
	m.wanted = max(m.wanted, v.recency)
	q.manuals[v.manual] = m
}

// isOtherVersion reports whether c is in another version than the one that the
// visit started in, or else than the most wanted.
func (q *Queue) isOtherVersion(c *candidate) bool {
	switch v := c.version; {
	case v.manual == 0 || !q.manuals[v.manual].hasNumbers:
		return false
	case v.manual == q.startVersion.manual:
		return v != q.startVersion
	default:
		return v.recency < q.manuals[v.manual].wanted
	}
}
