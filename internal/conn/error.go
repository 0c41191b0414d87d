package conn

import (
	"errors"
	"strings"
	"syscall"
)

// A Stage says how far a failed request got.
type Stage int

// The stages. Only from Handshake on has the server heard of us, and only in
// Exchange has it been asked for anything.
const (
	Shortage  Stage = iota + 1 // this machine is out of file descriptors or ports
	NoAddress                  // the host has no IPv4 address that may be dialled
	Lookup                     // DNS failed
	Dial
	Handshake
	Exchange
)

// An Error is a failed request.
type Error struct {
	Stage Stage
	Err   error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// StageOf returns the stage of the Error in err, or 0.
func StageOf(err error) Stage {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Stage
	}
	return 0
}

func newError(stage Stage, err error) error {
	if StageOf(err) != 0 {
		return err
	}
	for _, errno := range []syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS, syscall.EADDRINUSE, syscall.EADDRNOTAVAIL} {
		// A net.DNSError keeps only the text of its cause.
		if stage <= Dial && strings.HasSuffix(err.Error(), errno.Error()) {
			stage = Shortage
		}
	}
	return &Error{stage, err}
}
