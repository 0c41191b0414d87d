package extract

import "bytes"

// A class is a set of the bytes that matter inside a tag.
type class uint8

const (
	space class = 1 << iota
	closes
	slash
	equals

	endsName = space | closes | slash
)

var classes = [256]class{
	' ': space, '\t': space, '\n': space, '\r': space, '\f': space,
	'>': closes, '/': slash, '=': equals,
}

func skipUntil(b []byte, i int, stop class) int {
	for i < len(b) && classes[b[i]]&stop == 0 {
		i++
	}
	return i
}

func skipSpace(b []byte, i int) int {
	for i < len(b) && classes[b[i]]&space != 0 {
		i++
	}
	return i
}

// past returns the index after the first c from b[i] on, or len(b).
func past(b []byte, i int, c byte) int {
	if n := bytes.IndexByte(b[i:], c); n >= 0 {
		return i + n + 1
	}
	return len(b)
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func lower(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

// A nameBuffer is longer than any name that matters.
type nameBuffer [32]byte

func (buf *nameBuffer) lower(name []byte) []byte {
	name = name[:min(len(name), len(buf))]
	for i, c := range name {
		buf[i] = lower(c)
	}
	return buf[:len(name)]
}

// startsWithName reports whether b starts with a whole tag name, in any case.
func startsWithName(b []byte, name string) bool {
	return len(b) > len(name) && hasPrefixFold(b, name) && classes[b[len(name)]]&endsName != 0
}

// hasPrefixFold ignores the case of b. The prefix must be in lower case.
func hasPrefixFold(b []byte, prefix string) bool {
	if len(b) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if lower(b[i]) != prefix[i] {
			return false
		}
	}
	return true
}

func hasSuffixFold(b []byte, suffix string) bool {
	return len(b) >= len(suffix) && hasPrefixFold(b[len(b)-len(suffix):], suffix)
}

func trimSpace(b []byte) []byte {
	b = b[skipSpace(b, 0):]
	for len(b) > 0 && classes[b[len(b)-1]]&space != 0 {
		b = b[:len(b)-1]
	}
	return b
}
