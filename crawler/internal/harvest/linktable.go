package harvest

import (
	"encoding/binary"
	"hash/maphash"
	"iter"
	"math"

	"github.com/lohisoft/lohibot/crawler/internal/quota"
)

// hashSeed is random, so that no site can arrange a collision.
var hashSeed = maphash.MakeSeed()

// A linkTable numbers each distinct target and text. Most links are the same
// menu on every page, so a page holds only their numbers.
//
// The strings are packed into blocks. They are most of what an open visit
// holds, and apart they took twice the memory.
type linkTable struct {
	blocks  [][]byte
	places  []place // by number
	numbers map[uint64]uint32
}

type place struct{ block, offset uint16 }

// The blocks grow to this size, which holds the longest link.
const smallestBlock, largestBlock = 256, 8 << 10

// A linkList is the numbers of one page's links, as varints.
type linkList []byte

// add appends a link to list. If the link is new, it must have memory and pass
// admit, unless that is nil.
func (t *linkTable) add(list *linkList, target, text string, memory *quota.Account, admit func() bool) (isNew bool) {
	const perLink, perEntry = 2, 32
	hash := maphash.String(hashSeed, target)*31 + maphash.String(hashSeed, text)
	number, known := t.numbers[hash]
	size := perLink
	if !known {
		size += len(target) + len(text) + perEntry
	}
	if !known && (len(t.blocks) == math.MaxUint16 || admit != nil && !admit()) {
		return false
	}
	fits := memory.Take(size)
	if !fits {
		return false
	}
	if !known {
		number = t.insert(hash, target, text)
	}
	*list = binary.AppendUvarint(*list, uint64(number))
	return !known
}

func (t *linkTable) insert(hash uint64, target, text string) (number uint32) {
	if t.numbers == nil {
		t.numbers = map[uint64]uint32{}
	}
	last, need := len(t.blocks)-1, len(target)+len(text)+4
	if last < 0 || len(t.blocks[last])+need > cap(t.blocks[last]) {
		last++
		t.blocks = append(t.blocks, make([]byte, 0, max(need, min(smallestBlock<<min(last, 10), largestBlock))))
	}
	number = uint32(len(t.places))
	t.numbers[hash], t.places = number, append(t.places, place{uint16(last), uint16(len(t.blocks[last]))})
	for _, s := range [...]string{target, text} {
		t.blocks[last] = append(binary.LittleEndian.AppendUint16(t.blocks[last], uint16(len(s))), s...)
	}
	return number
}

func (t *linkTable) get(number int) (target, text []byte) {
	at := t.places[number]
	target, rest := cutField(t.blocks[at.block][at.offset:])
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
