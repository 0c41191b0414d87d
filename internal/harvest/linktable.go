package harvest

import (
	"encoding/binary"
	"hash/maphash"
	"iter"

	"github.com/lohisoft/lohibot/internal/quota"
)

// hashSeed is random, so that no site can arrange a collision.
var hashSeed = maphash.MakeSeed()

// A linkTable numbers each distinct target and text. Most links are the same
// menu on every page, so a page holds only their numbers.
//
// The strings are packed into one slice. They are most of what an open visit
// holds, and apart they took twice the memory.
type linkTable struct {
	packed  []byte
	starts  []uint32 // in packed, by number
	numbers map[uint64]uint32
}

// A linkList is the numbers of one page's links, as varints.
type linkList []byte

func (t *linkTable) len() int { return len(t.starts) }

func hashOf(target, text string) uint64 {
	return maphash.String(hashSeed, target)*31 + maphash.String(hashSeed, text)
}

func (t *linkTable) has(target, text string) bool {
	_, known := t.numbers[hashOf(target, text)]
	return known
}

// add appends a link to list, unless there is no memory for it.
func (t *linkTable) add(list *linkList, target, text string, memory *quota.Account) {
	const perLink, perEntry = 2, 32
	hash := hashOf(target, text)
	number, known := t.numbers[hash]
	size := perLink
	if !known {
		size += len(target) + len(text) + perEntry
	}
	if !memory.Take(size) {
		return
	}
	if !known {
		number = t.insert(hash, target, text)
	}
	*list = binary.AppendUvarint(*list, uint64(number))
}

func (t *linkTable) insert(hash uint64, target, text string) (number uint32) {
	if t.numbers == nil {
		t.numbers = map[uint64]uint32{}
	}
	// A quarter more at a time, where append would double.
	if need := len(t.packed) + len(target) + len(text) + 4; need > cap(t.packed) {
		t.packed = append(make([]byte, 0, need+need/4+256), t.packed...)
	}
	number = uint32(len(t.starts))
	t.numbers[hash], t.starts = number, append(t.starts, uint32(len(t.packed)))
	for _, s := range [...]string{target, text} {
		t.packed = append(binary.LittleEndian.AppendUint16(t.packed, uint16(len(s))), s...)
	}
	return number
}

// get returns a link's target and text, which are valid until the next add.
func (t *linkTable) get(number int) (target, text []byte) {
	target, rest := cutField(t.packed[t.starts[number]:])
	text, _ = cutField(rest)
	return target, text
}

func cutField(packed []byte) (field, rest []byte) {
	end := 2 + int(binary.LittleEndian.Uint16(packed))
	return packed[2:end], packed[end:]
}

func (l linkList) numbers() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := l; len(rest) > 0; {
			number, size := binary.Uvarint(rest)
			if !yield(int(number)) {
				return
			}
			rest = rest[size:]
		}
	}
}
