package web

import (
	"context"
	"errors"
	"hash/maphash"
	"net/http"
	"net/netip"
	"runtime"
	"time"
)

const (
	quickLimit  = 50 * time.Millisecond  // an ordinary search needs less than half
	secondLimit = 300 * time.Millisecond // for an ordinary search on a busy machine
	slowLimit   = 2 * time.Second
	wholeLimit  = 8 * time.Second // including the time in the queues
)

// A gate shares the processor between the visitors and the crawl.
//
// A job first runs in the quick lane, on half the cores at most. One that overruns quickLimit gets
// a second try in a lane of its own, and only then goes to the slow lane, where it delays only
// other slow jobs. Those two lanes run one job at a time, and then rest for as long as the job
// took. An address has one job in the queue of each lane.
type gate struct {
	lanes
	addresses [256]lanes // each client address's own lanes; by hash, so that their number is bounded
	seed      maphash.Seed
	firstTry  time.Duration // the limit of the quick lane
}

type lanes struct{ quick, second, slow lane }

// A lane admits as many jobs as its capacity, in the order of their coming.
type lane chan struct{}

func newLanes(quickJobs int) lanes { return lanes{make(lane, quickJobs), make(lane, 1), make(lane, 1)} }

func newGate(isRemote bool) *gate {
	atOnce, perAddress, firstTry := max(1, runtime.GOMAXPROCS(0)/2), 1, quickLimit
	if isRemote { // waiting for other machines uses no core here
		atOnce, perAddress, firstTry = 16, 8, slowLimit
	}
	g := &gate{lanes: newLanes(atOnce), seed: maphash.MakeSeed(), firstTry: firstTry}
	for i := range g.addresses {
		g.addresses[i] = newLanes(perAddress)
	}
	return g
}

// enter waits for a place in an address's own lane, and then in the shared one.
func enter(ctx context.Context, own, shared lane) (leave func(), ok bool) {
	select {
	case own <- struct{}{}:
	case <-ctx.Done():
		return nil, false
	}
	select {
	case shared <- struct{}{}:
		return func() { <-shared; <-own }, true
	case <-ctx.Done():
		<-own
		return nil, false
	}
}

// run runs job, perhaps more than once, with a context that ends when its time is up or its client has gone.
// A job that looks slow goes straight to the slow lane.
func (g *gate) run(r *http.Request, looksSlow bool, job func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(r.Context(), wholeLimit)
	defer cancel()
	own := g.lanesOf(r.RemoteAddr)
	if !looksSlow {
		err := g.runQuick(ctx, own, job)
		if errors.Is(err, errTooSlow) {
			err = runAndRest(ctx, own.second, g.second, secondLimit, job)
		}
		if !errors.Is(err, errTooSlow) {
			return err
		}
	}
	return runAndRest(ctx, own.slow, g.slow, slowLimit, job)
}

func runAndRest(ctx context.Context, own, shared lane, limit time.Duration, job func(context.Context) error) error {
	leave, ok := enter(ctx, own, shared)
	if !ok {
		return errBusy
	}
	start := time.Now()
	defer func() { time.AfterFunc(time.Since(start), leave) }()
	return within(ctx, limit, job)
}

func (g *gate) runQuick(ctx context.Context, own lanes, job func(context.Context) error) error {
	leave, ok := enter(ctx, own.quick, g.quick)
	if !ok {
		return errBusy
	}
	defer leave()
	return within(ctx, g.firstTry, job)
}

func within(ctx context.Context, limit time.Duration, job func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err := job(limited)
	switch {
	case err == nil || limited.Err() == nil:
		return err
	case ctx.Err() != nil:
		return errBusy
	}
	return errTooSlow
}

func (g *gate) lanesOf(remoteAddr string) lanes {
	from, _ := netip.ParseAddrPort(remoteAddr) // all that have no address share a lane
	client := from.Addr().Unmap()
	if client.Is6() {
		network, _ := client.Prefix(64) // one subscriber usually has a whole /64
		client = network.Addr()
	}
	return g.addresses[maphash.Comparable(g.seed, client)%uint64(len(g.addresses))]
}
