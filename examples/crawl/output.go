package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
)

// An output is only ever appended to, in whole lines.
type output struct {
	io.Writer
	file *os.File // nil for standard output, which is not ours to cut or close
	size int64
}

func openOutput(path string) (*output, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil && info.Mode().IsRegular() && isLocked(file) {
		err = fmt.Errorf("%s is being written by another crawl", path)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return &output{file, file, info.Size()}, nil
}

// Write leaves no torn line behind when the disk is full.
func (o *output) Write(lines []byte) (int, error) {
	n, err := o.Writer.Write(lines)
	if err != nil {
		_ = o.truncate(o.size) // if this fails too, the resume does it
		return 0, err
	}
	o.size += int64(n)
	return n, nil
}

func (o *output) truncate(size int64) error {
	o.size = size
	if o.file == nil {
		return nil
	}
	return o.file.Truncate(size)
}

// checkSpace fails if the disk has no space for the records of a few sites.
func (o *output) checkSpace() error {
	size := o.size
	if _, err := o.Write(bytes.Repeat([]byte(" "), 64<<10)); err != nil {
		return fmt.Errorf("there is still no space to go on: %w", err)
	}
	return o.truncate(size)
}

// diskFile returns the file behind o, or nil if o is a pipe, a terminal or the like.
func (o *output) diskFile() *os.File {
	if file, ok := o.Writer.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file
		}
	}
	return nil
}

func (o *output) sync() error {
	if file := o.diskFile(); file != nil {
		return syncFile(file)
	}
	return nil
}

// close may be called twice, and on a nil output.
func (o *output) close() error {
	if o == nil || o.file == nil {
		return nil
	}
	file := o.file
	o.file = nil
	return file.Close()
}

// syncFile is a variable so that a test can tell what a power cut would leave.
var syncFile = (*os.File).Sync

// syncFolder makes a new file's name survive a power cut. Errors are ignored,
// because some systems cannot sync a folder and do not need to.
func syncFolder(path string) {
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}

// A sharedSync lets one sync of a file serve all who were waiting for one.
type sharedSync struct {
	file    *os.File
	started atomic.Int64  // syncs so far
	turn    chan struct{} // holds a value during a sync, and guards err
	err     error         // stays, because a later sync may succeed although the data is lost
}

func newSharedSync(file *os.File) *sharedSync {
	return &sharedSync{file: file, turn: make(chan struct{}, 1)}
}

// wait returns when all that was written before the call is on the disk.
func (s *sharedSync) wait() error {
	before := s.started.Load()
	s.turn <- struct{}{} // first come, first served: a newcomer cannot hold up those who are done
	defer func() { <-s.turn }()
	if s.err == nil && s.started.Load() == before {
		s.started.Add(1)
		s.err = syncFile(s.file)
	}
	return s.err
}
