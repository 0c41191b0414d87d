package extract

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A page is made of short runs: an indent, a name, a value. For those, a loop
// over single bytes is slow, and so is a call of bytes.IndexByte. The functions
// here read eight bytes as one number, and mark the bytes they seek by a bit.

// ones, times a byte, has that byte in all eight places.
const ones = 0x0101010101010101

// eightAt returns the bytes from b[i] on, the first of them lowest.
func eightAt(b []byte, i int) uint64 { return binary.LittleEndian.Uint64(b[i : i+8]) }

// firstMarked returns the place of the first byte of marks that is not zero, or 8.
func firstMarked(marks uint64) int { return int(uint(bits.TrailingZeros64(marks)) / 8) }

// skipBlanks passes over white space and control characters.
func skipBlanks(b []byte, i int) int {
	for ; i+8 <= len(b); i += 8 {
		// The sum takes any byte above a space to 0x80 or more.
		eight := eightAt(b, i)
		if marks := ((eight + (0x7f-' ')*ones) | eight) & (0x80 * ones); marks != 0 {
			return i + firstMarked(marks)
		}
	}
	for i < len(b) && b[i] <= ' ' {
		i++
	}
	return i
}

// shortWord returns the letters from b[i] on as a number, in lower case, and where
// they end. It takes eight at most, and none near the end of b.
func shortWord(b []byte, i int) (word uint64, end int) {
	if i+8 > len(b) {
		return 0, i
	}
	// Every letter has the bit 0x40, and no byte that ends a name has. The other
	// bytes with that bit pass for letters, and make a word that nobody looks for.
	eight := eightAt(b, i)
	others := ^eight & (0x40 * ones)
	beforeOthers := (others&-others)>>6 - 1
	return (eight | 0x20*ones) & beforeOthers, i + firstMarked(others)
}

// marksBelow marks the first byte of eight that is less than c, and perhaps later ones.
// Only such a byte gains its high bit by losing c.
func marksBelow(eight uint64, c byte) uint64 {
	return (eight - uint64(c)*ones) &^ eight & (0x80 * ones)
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
