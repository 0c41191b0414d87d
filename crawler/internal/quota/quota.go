// Package quota bounds the memory that all visits hold together.
//
// Each use of memory, such as a visit's queue or the body that it is reading,
// has an allowance that is enough for an ordinary site and needs no asking.
// What goes beyond it comes from a pool that all visits share. So greedy sites
// can empty the pool, but cannot take anything from an ordinary one.
//
// A visit has six such uses, which draw on four pools:
//
//   - Bodies. A large one waits for its share, which counts against no timeout.
//     While others wait, a body that brings under 32 KiB a second fails.
//   - The links of pages that have just been parsed. Parsing waits for a share.
//   - URLs, links and headings. When this pool is empty, further ones are dropped.
//   - robots.txt rules and each site's crawler.Memory. When this pool is empty, a large
//     robots.txt counts as unavailable, and a large Memory is ignored.
//
// Not counted are connections, one page for each processor, and the garbage
// collector's headroom.
package quota

import (
	"context"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// Allowance is how many bytes one use may hold without the pool.
const Allowance = 64 << 10

// A Pool is bytes that visits borrow. It is safe for concurrent use.
type Pool struct {
	free    *semaphore.Weighted
	waiting atomic.Int32
}

// NewPool returns a pool of size bytes.
func NewPool(size int) *Pool { return &Pool{free: semaphore.NewWeighted(int64(size))} }

// Borrow waits until n bytes are free. To rule out a deadlock, a caller
// borrows all that it may need at once.
func (p *Pool) Borrow(ctx context.Context, n int) error {
	if p.free.TryAcquire(int64(n)) {
		return nil
	}
	p.waiting.Add(1)
	defer p.waiting.Add(-1)
	return p.free.Acquire(ctx, int64(n))
}

// Return gives back what was borrowed.
func (p *Pool) Return(n int) { p.free.Release(int64(n)) }

// HasWaiters reports whether someone is waiting in Borrow.
func (p *Pool) HasWaiters() bool { return p.waiting.Load() > 0 }

// An Account counts what one part of a visit keeps until the visit ends. It
// never waits: when the pool is empty, the part does without.
type Account struct {
	pool           *Pool
	limit          int
	used, borrowed int
}

// Open returns an account that may hold up to limit bytes.
func (p *Pool) Open(limit int) *Account { return &Account{pool: p, limit: limit} }

// Take reports whether n more bytes may be kept, and if so counts them.
func (a *Account) Take(n int) bool {
	const step = 16 << 10 // so that the pool's lock is rarely needed
	if a.used+n > a.limit {
		return false
	}
	if lacking := a.used + n - Allowance - a.borrowed; lacking > 0 {
		loan := max(lacking, step)
		if !a.pool.free.TryAcquire(int64(loan)) {
			return false
		}
		a.borrowed += loan
	}
	a.used += n
	return true
}

// Close returns what the account has borrowed.
func (a *Account) Close() {
	a.pool.Return(a.borrowed)
	a.used, a.borrowed = 0, 0
}
