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
	quickLimit = 100 * time.Millisecond // an ordinary search needs a fraction of it
	slowLimit  = 2 * time.Second
	wholeLimit = 8 * time.Second // with the waiting
)

var (
	errTooSlow = errors.New("that search takes too long; try fewer or rarer words")
	errBusy    = errors.New("the server is busy; try again in a moment")
)

// A gate shares the processor between the visitors and the crawl.
//
// A job first runs in the quick lane, on half the cores at most, and one job of
// an address at a time. One that overruns quickLimit starts again in the slow
// lane, where it holds up only others of its kind. That lane runs one job at a
// time, and then rests for as long as the job took.
type gate struct {
	addresses   [256]lane // by hash, so that their number is bounded
	seed        maphash.Seed
	quick, slow lane
}

// A lane admits as many jobs as its capacity, in the order of their coming.
type lane chan struct{}

func newGate() *gate {
	g := &gate{seed: maphash.MakeSeed(), quick: make(lane, max(1, runtime.GOMAXPROCS(0)/2)), slow: make(lane, 1)}
	for i := range g.addresses {
		g.addresses[i] = make(lane, 1)
	}
	return g
}

func (l lane) enter(ctx context.Context) bool {
	select {
	case l <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (l lane) leave() { <-l }

// run runs job, perhaps twice, with a context that ends when its time is up or its client has gone.
func (g *gate) run(r *http.Request, job func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(r.Context(), wholeLimit)
	defer cancel()
	if err := g.runQuick(ctx, g.laneOf(r.RemoteAddr), job); !errors.Is(err, errTooSlow) {
		return err
	}
	if !g.slow.enter(ctx) {
		return errBusy
	}
	start := time.Now()
	defer func() { time.AfterFunc(time.Since(start), g.slow.leave) }()
	return within(ctx, slowLimit, job)
}

func (g *gate) runQuick(ctx context.Context, own lane, job func(context.Context) error) error {
	for _, l := range []lane{own, g.quick} {
		if !l.enter(ctx) {
			return errBusy
		}
		defer l.leave()
	}
	return within(ctx, quickLimit, job)
}

func within(ctx context.Context, limit time.Duration, job func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	switch err := job(limited); {
	case err == nil || limited.Err() == nil:
		return err
	case ctx.Err() != nil:
		return errBusy
	}
	return errTooSlow
}

func (g *gate) laneOf(remoteAddr string) lane {
	from, _ := netip.ParseAddrPort(remoteAddr) // all that have no address share a lane
	client := from.Addr().Unmap()
	if client.Is6() {
		network, _ := client.Prefix(64) // one subscriber's
		client = network.Addr()
	}
	return g.addresses[maphash.Comparable(g.seed, client)%uint64(len(g.addresses))]
}

// consult runs job through the gate. It returns the answer's status, and an error that the visitor may see.
func (h handler) consult(r *http.Request, job func(context.Context) error) (status int, _ error) {
	switch err := h.gate.run(r, job); {
	case err == nil:
		return http.StatusOK, nil
	case errors.Is(err, errBusy), errors.Is(err, errTooSlow):
		return http.StatusServiceUnavailable, err
	default:
		h.Log.Error("search failed", "err", err)
		return http.StatusInternalServerError, errors.New("the index could not be searched")
	}
}
