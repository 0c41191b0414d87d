package crawler

import (
	"bytes"
	"encoding/binary"
	"iter"
)

// A linkLog packs links into one slice. Their texts are most of what an open
// visit holds, and as structs of strings they took twice the memory.
type linkLog struct {
	packed []byte
	count  int
}

// A loggedLink is from the visit's nth page.
type loggedLink struct {
	from     int
	to, text []byte
}

func (l *linkLog) add(from int, to, text string) {
	// A quarter more at a time, where append would double.
	if need := len(l.packed) + len(to) + len(text) + 3*binary.MaxVarintLen32; need > cap(l.packed) {
		l.packed = append(make([]byte, 0, need+need/4), l.packed...)
	}
	for _, n := range []int{from, len(to), len(text)} {
		l.packed = binary.AppendUvarint(l.packed, uint64(n))
	}
	l.packed = append(append(l.packed, to...), text...)
	l.count++
}

func (l *linkLog) all() iter.Seq[loggedLink] {
	return func(yield func(loggedLink) bool) {
		log := bytes.NewBuffer(l.packed)
		number := func() int {
			n, _ := binary.ReadUvarint(log) // add wrote it
			return int(n)
		}
		for range l.count {
			from, toLen, textLen := number(), number(), number()
			if !yield(loggedLink{from, log.Next(toLen), log.Next(textLen)}) {
				return
			}
		}
	}
}
