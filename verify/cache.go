package verify

import (
	"cmp"
	"context"
	"net/netip"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/internal/lru"
)

// A cache stands between callers and DNS. It remembers verdicts, shares one lookup
// among callers who ask about the same address, and limits the lookups in flight.
type cache struct {
	check   func(context.Context, netip.Addr) Verdict
	timeout time.Duration
	ttl     time.Duration
	slots   chan struct{}

	mu       sync.Mutex
	verdicts *lru.Cache[netip.Addr, entry] // never Unknown
	flights  map[netip.Addr]*flight
}

type entry struct {
	verdict Verdict
	stored  time.Time
}

// A flight is a lookup under way. Its verdict is set before done is closed.
type flight struct {
	done    chan struct{}
	verdict Verdict
}

func newCache(cfg Config, check func(context.Context, netip.Addr) Verdict) *cache {
	return &cache{
		check:    check,
		timeout:  cmp.Or(cfg.Timeout, defaultTimeout),
		ttl:      cmp.Or(cfg.CacheTTL, defaultCacheTTL),
		slots:    make(chan struct{}, cmp.Or(cfg.MaxLookups, defaultMaxLookups)),
		verdicts: lru.New[netip.Addr, entry](cmp.Or(cfg.CacheSize, defaultCacheSize)),
		flights:  map[netip.Addr]*flight{},
	}
}

func (c *cache) get(ctx context.Context, addr netip.Addr) Verdict {
	c.mu.Lock()
	if e, ok := c.verdicts.Get(addr); ok && time.Since(e.stored) < c.ttl {
		c.mu.Unlock()
		return e.verdict
	}
	f, ok := c.flights[addr]
	if !ok && ctx.Err() == nil {
		f = &flight{done: make(chan struct{})}
		c.flights[addr] = f
		// Other callers may wait for this lookup, so it must not end with this caller's ctx.
		go c.fly(context.WithoutCancel(ctx), addr, f)
	}
	c.mu.Unlock()

	if f != nil {
		select {
		case <-f.done:
			return f.verdict
		case <-ctx.Done():
		}
	}
	return unknown(addr, "gave up waiting for DNS: "+ctx.Err().Error())
}

func (c *cache) fly(ctx context.Context, addr netip.Addr, f *flight) {
	f.verdict = c.inTurn(ctx, addr, c.check)

	c.mu.Lock()
	defer c.mu.Unlock()
	if f.verdict.Status != Unknown {
		c.verdicts.Put(addr, entry{f.verdict, time.Now()})
	}
	delete(c.flights, addr)
	close(f.done)
}

// inTurn runs check within the timeout and the limit on lookups in flight.
func (c *cache) inTurn(ctx context.Context, addr netip.Addr, check func(context.Context, netip.Addr) Verdict) Verdict {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
		return check(ctx, addr)
	case <-ctx.Done():
		return unknown(addr, "gave up waiting for a turn to ask DNS: "+ctx.Err().Error())
	}
}
