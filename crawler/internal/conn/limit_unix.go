//go:build unix

package conn

import (
	"math"
	"syscall"
)

// MaxSessions returns how many sessions the limit on open files has room for,
// leaving some for their second origins and for the rest of the program.
func MaxSessions() int {
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) != nil {
		return math.MaxInt32
	}
	return max(1, int(min(files.Cur, math.MaxInt32))/4*3-16)
}
