package extract

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A page is made of short runs: an indent, a name, a value. For those, a loop
// over single bytes is slow, and so is a call of bytes.IndexByte. The functions
// here read eight bytes as one number, which is known as SWAR, and mark the
// bytes they seek by a bit.

const (
	ones     = 0x0101010101010101 // times a byte, it has that byte in all eight places
	highBits = 0x80 * ones
)

// eightAt returns the bytes from b[i] on, the first of them lowest.
func eightAt(b []byte, i int) uint64 { return binary.LittleEndian.Uint64(b[i : i+8]) }

// firstMarked returns the place of the first byte of marks that is not zero, or 8.
func firstMarked(marks uint64) int { return int(uint(bits.TrailingZeros64(marks)) / 8) }

// skipIndent is like skipSpace, but faster for the long runs between tags.
func skipIndent(b []byte, i int) int {
	for ; i+8 <= len(b); i += 8 {
		eight := eightAt(b, i)
		spaces := marksBetween(eight, '\t', '\n') | marksBetween(eight, '\f', '\r') | marksBetween(eight, ' ', ' ')
		if others := spaces ^ highBits; others != 0 {
			return i + firstMarked(others)
		}
	}
	return skipSpace(b, i)
}

// marksBetween marks the bytes from low to high, which are ASCII. Each sum
// reaches a byte's high bit if that byte is large enough.
func marksBetween(eight, low, high uint64) uint64 {
	ascii := eight &^ highBits
	return (ascii + (0x80-low)*ones) &^ (ascii + (0x7f-high)*ones) &^ eight & highBits
}

// packName returns the start of the name at b[i] as a number, in lower case, and
// where that start ends: at a digit, a hyphen, the name's end, or after eight
// bytes. Near the end of b it takes nothing.
func packName(b []byte, i int) (packed uint64, end int) {
	if i+8 > len(b) {
		return 0, i
	}
	// Every letter has the bit 0x40, and no byte that ends a name has. The other
	// bytes with that bit pass for letters, and make a name that nobody looks for.
	eight := eightAt(b, i)
	others := ^eight & (0x40 * ones)
	beforeOthers := (others&-others)>>6 - 1 // all bits of the bytes before the first mark
	return (eight | 0x20*ones) & beforeOthers, i + firstMarked(others)
}

// marksBelow marks the first byte of eight that is less than c, and perhaps later ones.
// Only such a byte gains its high bit when c is subtracted.
func marksBelow(eight uint64, c byte) uint64 {
	return (eight - uint64(c)*ones) &^ eight & highBits
}

// marksOf marks the first byte of eight that is c, and perhaps later ones.
func marksOf(eight uint64, c byte) uint64 { return marksBelow(eight^uint64(c)*ones, 1) }

// pastNear is like past, but faster if c is near.
func pastNear(b []byte, i int, c byte) int {
	for limit := min(i+40, len(b)-8); i < limit; i += 8 {
		if marks := marksOf(eightAt(b, i), c); marks != 0 {
			return i + firstMarked(marks) + 1
		}
	}
	return past(b, i, c)
}

// mayNeedDecoding reports whether b has an ampersand or a control character.
func mayNeedDecoding(b []byte) bool {
	if len(b) < 8 {
		return slices.ContainsFunc(b, func(c byte) bool { return c == '&' || c < ' ' })
	}
	var marks uint64
	for i := 0; i < len(b); i += 8 {
		eight := eightAt(b, min(i, len(b)-8))
		marks |= marksOf(eight, '&') | marksBelow(eight, ' ')
	}
	return marks != 0
}
