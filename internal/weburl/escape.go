package weburl

import (
	"strconv"
	"unicode/utf8"
)

// A ByteSet is a set of bytes, as a table with a 1 for each member.
type ByteSet [256]uint8

// NewByteSet returns the set of the bytes in members.
func NewByteSet(members string) *ByteSet {
	var set ByteSet
	for i := range len(members) {
		set[members[i]] = 1
	}
	return &set
}

func (set *ByteSet) holds(c byte) bool { return set[c] != 0 }

// holdsAll runs over every link, so it takes four bytes in a step.
func (set *ByteSet) holdsAll(s string) bool {
	all := uint8(1)
	for ; len(s) > 4; s = s[4:] {
		all &= set[s[0]] & set[s[1]] & set[s[2]] & set[s[3]]
	}
	for i := range len(s) {
		all &= set[s[i]]
	}
	return all != 0
}

// Unreserved are the characters of RFC 3986 whose escapes mean the same as they do.
const Unreserved = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~"

// NormalizeEscapes returns s with the bytes outside kept escaped, the escapes
// of bytes in decoded undone, and all other escapes in upper case.
func NormalizeEscapes(s string, kept, decoded *ByteSet) string {
	if kept.holdsAll(s) {
		return s
	}
	out := make([]byte, 0, len(s)+8)
	for i := 0; i < len(s); i++ {
		c, literal := s[i], kept.holds(s[i])
		if c == '%' && i+2 < len(s) {
			if n, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, literal = byte(n), decoded.holds(byte(n))
				i += 2
			}
		}
		if literal {
			out = append(out, c)
		} else {
			out = appendEscaped(out, c)
		}
	}
	return string(out)
}

func escapeNonASCII(s string) string {
	out := make([]byte, 0, len(s)+16)
	for _, c := range []byte(s) {
		if c < utf8.RuneSelf {
			out = append(out, c)
		} else {
			out = appendEscaped(out, c)
		}
	}
	return string(out)
}

func appendEscaped(out []byte, c byte) []byte {
	const hex = "0123456789ABCDEF"
	return append(out, '%', hex[c>>4], hex[c&15])
}
