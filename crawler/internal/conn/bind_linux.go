package conn

import "syscall"

const ipBindAddressNoPort = 24 // IP_BIND_ADDRESS_NO_PORT in linux/in.h

// choosePortLate lets connections to different servers share a source port.
// Otherwise binding the source address caps a crawl at one port range, some
// 28,000 connections, for each minute of TIME_WAIT.
func choosePortLate(_, _ string, c syscall.RawConn) error {
	return c.Control(func(fd uintptr) {
		_ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_IP, ipBindAddressNoPort, 1) // it works without, only slower
	})
}
