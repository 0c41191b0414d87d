package conn

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"sync"
)

// A systemResolver is Go's own resolver, set up by the system. A net.Resolver
// returns at once when it is cancelled and leaves a goroutine to finish; this
// one closes the socket instead, and waits.
type systemResolver struct {
	dial func(ctx context.Context, network, server string) (net.Conn, error)
}

func (r systemResolver) LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error) {
	var (
		mu          sync.Mutex
		asked       bool  // some name server could be sent the question
		dialFailure error // why another could not
		stops       []func()
	)
	resolver := net.Resolver{PreferGo: true, Dial: func(attempt context.Context, network, server string) (net.Conn, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		socket, err := r.dial(attempt, network, server)
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			if !IsNoRoute(dialFailure) {
				dialFailure = err
			}
			return nil, err
		}
		asked, stops = true, append(stops, closeWhenDone(ctx, socket))
		return socket, nil
	}}
	addrs, err := resolver.LookupNetIP(context.WithoutCancel(ctx), network, host)
	mu.Lock()
	defer mu.Unlock()
	for _, stop := range stops {
		stop()
	}
	if err != nil && !asked && dialFailure != nil { // a net.DNSError would hide the cause from errors.Is
		return nil, fmt.Errorf("lookup %s: %w", host, dialFailure)
	}
	return addrs, err
}

// closeWhenDone closes socket when ctx ends, which interrupts whatever waits on it. Once stop
// returns, the socket is either closed already or will be left open.
func closeWhenDone(ctx context.Context, socket net.Conn) (stop func()) {
	closed := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		socket.Close()
		close(closed)
	})
	return func() {
		if !cancel() {
			<-closed
		}
	}
}
