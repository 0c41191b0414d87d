//go:build unix && !aix && !solaris

package main

import (
	"os"
	"syscall"
)

// isLocked reports whether another process holds the file, and otherwise takes
// it until the file is closed.
func isLocked(file *os.File) bool {
	return syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == syscall.EWOULDBLOCK
}
