package conn

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// nameServer answers each question with a DNS code, or not at all if that is negative.
func nameServer(t *testing.T, code int) func(context.Context, string, string) (net.Conn, error) {
	server, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	go func() {
		for buf := make([]byte, 1500); code >= 0; {
			n, from, err := server.ReadFrom(buf)
			if err != nil {
				return
			}
			buf[2], buf[3] = 0x85, 0x80|byte(code)
			_, _ = server.WriteTo(buf[:n], from) // a lost answer fails the test
		}
	}()
	return func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp4", server.LocalAddr().String())
	}
}

func TestLookupFailures(t *testing.T) {
	const servFail, nxDomain = 2, 3
	type dialer = func(context.Context, string, string) (net.Conn, error)
	failing := func(errno syscall.Errno) dialer {
		return func(context.Context, string, string) (net.Conn, error) {
			return nil, os.NewSyscallError("connect", errno)
		}
	}
	// As when resolv.conf also lists an IPv6 server, and IPv6 is off.
	firstThen := func(first, rest dialer) dialer {
		var used atomic.Bool
		return func(ctx context.Context, network, server string) (net.Conn, error) {
			if used.Swap(true) {
				return rest(ctx, network, server)
			}
			return first(ctx, network, server)
		}
	}
	for name, c := range map[string]struct {
		dial    dialer
		stage   Stage
		noRoute bool
	}{
		"NXDOMAIN":                       {nameServer(t, nxDomain), NoAddress, false},
		"SERVFAIL":                       {nameServer(t, servFail), Lookup, false},
		"SERVFAIL, then no IPv6 address": {firstThen(nameServer(t, servFail), failing(syscall.EADDRNOTAVAIL)), Lookup, false},
		"SERVFAIL, then no IPv6 route":   {firstThen(nameServer(t, servFail), failing(syscall.ENETUNREACH)), Lookup, false},
		"no route to any server":         {failing(syscall.ENETUNREACH), Lookup, true},
		"no file descriptors":            {failing(syscall.EMFILE), Shortage, false},
	} {
		client, _ := NewClient(Options{Resolver: systemResolver{c.dial}})
		if _, err := client.Resolve(t.Context(), "a.test", time.Minute); StageOf(err) != c.stage || IsNoRoute(err) != c.noRoute {
			t.Errorf("%s: stage %d: %v", name, StageOf(err), err)
		}
	}
}

func TestLookupTimeoutSaysSo(t *testing.T) {
	client, _ := NewClient(Options{Resolver: systemResolver{nameServer(t, -1)}})
	_, err := client.Resolve(t.Context(), "a.test", 20*time.Millisecond)
	if StageOf(err) != Lookup || !errors.Is(err, context.DeadlineExceeded) || strings.Contains(err.Error(), "closed") {
		t.Errorf("got %v", err)
	}
}
