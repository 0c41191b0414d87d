package extract

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// A class is a set of the bytes that matter inside a tag.
type class uint8

const (
	space class = 1 << iota
	closes
	slash
	equals

	endsName = space | closes | slash
)

var classes = [256]class{' ': space, '\t': space, '\n': space, '\r': space, '\f': space, '>': closes, '/': slash, '=': equals}

func skipUntil(b []byte, i int, stop class) int {
	for i < len(b) && classes[b[i]]&stop == 0 {
		i++
	}
	return i
}

func skipSpace(b []byte, i int) int {
	for i < len(b) && classes[b[i]] == space {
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

func isLetter(c byte) bool  { return (c|0x20)-'a' < 26 }
func isCapital(c byte) bool { return c-'A' < 26 }

func needsDecoding(value []byte) bool {
	return bytes.IndexByte(value, '&') >= 0 || bytes.IndexByte(value, '\r') >= 0 || bytes.IndexByte(value, 0) >= 0
}

func lower(c byte) byte {
	if isCapital(c) {
		return c | 0x20
	}
	return c
}

// lookup returns the atom of a tag's name, in any case.
func lookup(name []byte) atom.Atom {
	var buf [32]byte // longer than any atom
	n := copy(buf[:], name)
	for i := range n {
		buf[i] = lower(buf[i])
	}
	return atom.Lookup(buf[:n])
}

// startsWithName reports whether b starts with a whole tag name, in any case.
func startsWithName(b []byte, name string) bool {
	if len(b) <= len(name) {
		return false
	}
	for i := range len(name) {
		if lower(b[i]) != name[i] {
			return false
		}
	}
	return classes[b[len(name)]]&endsName != 0
}
