package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"time"
)

// slotSize is a disk's sector, which a power cut does not tear.
const slotSize = 512

// A tally is what the ledger file says of one site. Later releases must read it as it is.
type tally struct {
	Site      string    `json:"site"`
	Spent     int       `json:"spent"` // in the whole crawl
	NotBefore time.Time `json:"not_before"`
}

// A slotFile holds tallies as lines of JSON, each padded to a slot of its own
// and rewritten in place. So the file grows only with the number of open sites,
// and a site that has a slot needs no more space when the disk fills up.
type slotFile struct {
	*sharedSync
	size int64
	free []int64 // offsets; the old tallies there are harmless, since counts only grow
}

// readTallies returns the tally in each slot of the file at path, or the zero tally.
func readTallies(path string) ([]tally, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var tallies []tally
	for slot := range slices.Chunk(content, slotSize) {
		var t tally
		// A slot whose first write failed or was lost stands for no request.
		if !isTorn(slot, `{"site":`) && (json.Unmarshal(slot, &t) != nil || t.Site == "") {
			return nil, fmt.Errorf("%s, line %d: not a crawl's count of requests, or it was edited", path, len(tallies)+1)
		}
		tallies = append(tallies, t)
	}
	return tallies, nil
}

// openSlotFile keeps the file's first n slots, none of them free.
func openSlotFile(path string, n int) (*slotFile, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	syncFolder(path)
	return &slotFile{sharedSync: newSharedSync(file), size: int64(n) * slotSize}, nil
}

// add writes t to a free slot, and returns that.
func (f *slotFile) add(t tally) (offset int64, err error) {
	if last := len(f.free) - 1; last >= 0 {
		offset, f.free = f.free[last], f.free[:last]
	} else {
		offset, f.size = f.size, f.size+slotSize
	}
	return offset, f.write(offset, t)
}

func (f *slotFile) write(offset int64, t tally) error {
	text, err := json.Marshal(t)
	if err != nil {
		return err
	}
	if len(text) >= slotSize {
		return fmt.Errorf("the name %.100q is too long to count its requests", t.Site)
	}
	slot := bytes.Repeat([]byte(" "), slotSize)
	copy(slot, text)
	slot[slotSize-1] = '\n'
	_, err = f.file.WriteAt(slot, offset)
	return err
}

func (f *slotFile) release(offset int64) { f.free = append(f.free, offset) }

// close removes the file if no slot is in use.
func (f *slotFile) close() error {
	err := f.file.Close()
	if err == nil && int64(len(f.free))*slotSize == f.size {
		return os.Remove(f.file.Name())
	}
	return err
}
