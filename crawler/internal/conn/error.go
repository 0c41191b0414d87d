package conn

import (
	"errors"
	"net"
	"slices"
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

// IsNoRoute reports whether this machine would not send a packet at all: it has
// no route, or its own firewall or a blackhole route is in the way.
func IsNoRoute(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return slices.Contains([]syscall.Errno{syscall.ENETUNREACH, syscall.ENETDOWN, syscall.EACCES, syscall.EPERM, syscall.EINVAL}, errno)
}

// IsAnswer reports whether a failed connection heard from the other end all the same.
func IsAnswer(err error) bool { return StageOf(err) > Dial || errors.Is(err, syscall.ECONNREFUSED) }

// IsSilence reports whether a connection failed with no word from the other end.
func IsSilence(err error) bool {
	return StageOf(err) == Dial && (IsTimeout(err) || IsNoRoute(err) || errors.Is(err, syscall.EHOSTUNREACH))
}

// IsTimeout reports whether err is a timeout.
func IsTimeout(err error) bool {
	netErr, ok := errors.AsType[net.Error](err)
	return ok && netErr.Timeout()
}

var (
	outOfFiles = []syscall.Errno{syscall.EMFILE, syscall.ENFILE, syscall.ENOBUFS}

	// These mean a shortage only when dialling. In a lookup they come from an IPv6 name server where IPv6 is off.
	outOfPorts = []syscall.Errno{syscall.EADDRINUSE, syscall.EADDRNOTAVAIL}
)

func newError(stage Stage, err error) error {
	// A net.DNSError keeps only the text of its cause.
	endsWith := func(errno syscall.Errno) bool { return strings.HasSuffix(err.Error(), errno.Error()) }
	if stage <= Dial && slices.ContainsFunc(outOfFiles, endsWith) || stage == Dial && slices.ContainsFunc(outOfPorts, endsWith) {
		stage = Shortage
	}
	return &Error{stage, err}
}
