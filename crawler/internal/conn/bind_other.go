//go:build !linux

package conn

import "syscall"

func choosePortLate(_, _ string, _ syscall.RawConn) error { return nil }
