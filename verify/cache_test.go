package verify

import (
	"context"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/internal/dnstest"
)

// slowDNS takes a second to reach its status. Sockets cannot be in a synctest
// bubble, so it stands in for DNS where time matters.
type slowDNS struct {
	status   Status
	lookups  atomic.Int32
	inFlight atomic.Int32
}

func (d *slowDNS) check(ctx context.Context, addr netip.Addr) Verdict {
	d.lookups.Add(1)
	d.inFlight.Add(1)
	defer d.inFlight.Add(-1)
	select {
	case <-time.After(time.Second):
		return Verdict{Status: d.status, Addr: addr}
	case <-ctx.Done():
		return unknown(addr, "timed out")
	}
}

func (d *slowDNS) wantLookups(t *testing.T, want int32, when string) {
	t.Helper()
	if got := d.lookups.Load(); got != want {
		t.Errorf("%s: %d lookups, want %d", when, got, want)
	}
}

func nthAddr(n int) netip.Addr { return netip.AddrFrom4([4]byte{192, 0, 2, byte(n)}) }

func TestVerdictsAreKeptForTheTTL(t *testing.T) {
	for _, status := range []Status{Genuine, Impostor} {
		synctest.Test(t, func(t *testing.T) {
			dns := &slowDNS{status: status}
			c := newCache(Config{}, dns.check)
			c.get(t.Context(), ip(client))
			time.Sleep(10*time.Minute - time.Second)
			if got := c.get(t.Context(), ip(client)); got.Status != status {
				t.Errorf("got %v, want %v", got, status)
			}
			dns.wantLookups(t, 1, "just before the TTL")
			time.Sleep(time.Second)
			c.get(t.Context(), ip(client))
			dns.wantLookups(t, 2, "at the TTL")
		})
	}
}

func TestCacheIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dns := &slowDNS{status: Impostor}
		c := newCache(Config{CacheSize: 2}, dns.check)
		for _, n := range []int{1, 2, 1, 3, 1} {
			c.get(t.Context(), nthAddr(n))
		}
		dns.wantLookups(t, 3, "the address in use stays")
		c.get(t.Context(), nthAddr(2))
		dns.wantLookups(t, 4, "the idle one has gone")
	})
}

func TestConcurrentCallersShareALookupThatOutlivesTheFirst(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dns := &slowDNS{status: Genuine}
		c := newCache(Config{}, dns.check)
		var callers sync.WaitGroup
		callers.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			defer cancel()
			start := time.Now()
			if got := c.get(ctx, ip(client)); got.Status != Unknown || time.Since(start) != time.Millisecond {
				t.Errorf("the caller who gave up got %v after %v", got, time.Since(start))
			}
		})
		synctest.Wait()
		for range 100 {
			callers.Go(func() {
				if got := c.get(t.Context(), ip(client)); got.Status != Genuine {
					t.Errorf("a patient caller got %v", got)
				}
			})
		}
		callers.Wait()
		dns.wantLookups(t, 1, "101 callers")
	})
}

func TestACancelledCallerStartsNoLookup(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dns := &slowDNS{status: Genuine}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if got := newCache(Config{}, dns.check).get(ctx, ip(client)); got.Status != Unknown {
			t.Errorf("got %v", got)
		}
		synctest.Wait()
		dns.wantLookups(t, 0, "after a cancel")
	})
}

func TestLookupsInFlightAreCapped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const timeout = 2500 * time.Millisecond
		dns := &slowDNS{status: Impostor}
		c := newCache(Config{MaxLookups: 4, Timeout: timeout}, dns.check)
		start := time.Now()
		var callers sync.WaitGroup
		var judged atomic.Int32
		for n := range 100 {
			callers.Go(func() {
				if c.get(t.Context(), nthAddr(n)).Status != Unknown {
					judged.Add(1)
				}
			})
		}
		synctest.Wait()
		if got := dns.inFlight.Load(); got != 4 {
			t.Errorf("%d lookups in flight, want 4", got)
		}
		callers.Wait()
		if judged.Load() != 8 || time.Since(start) != timeout {
			t.Errorf("%d judged and the rest unknown after %v, want 8 after %v", judged.Load(), time.Since(start), timeout)
		}
		if len(c.flights)+len(c.slots) != 0 {
			t.Errorf("%d flights and %d slots are left", len(c.flights), len(c.slots))
		}
	})
}

func TestAnOutageIsNeitherCachedNorErasesAVerdict(t *testing.T) {
	var down atomic.Bool
	zone := publishedZone()
	v := newVerifier(t, Config{}, func(q dnstest.Question) dnstest.Answer {
		if down.Load() {
			return servfail
		}
		return zone.Answer(q)
	})
	for i, step := range []struct {
		down bool
		addr string
		want Status
	}{
		{true, "79.139.58.98", Unknown},
		{false, "79.139.58.98", Genuine},
		{true, "::ffff:79.139.58.98", Genuine},
	} {
		down.Store(step.down)
		if got := v.Verify(t.Context(), ip(step.addr)); got.Status != step.want {
			t.Errorf("step %d: got %v, want %v", i, got, step.want)
		}
	}
}
