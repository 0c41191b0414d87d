package crawler

import (
	"hash/maphash"
	"sync"
)

// A ledger counts what each site has been asked. The visits of a Run share
// one, because the robots.txt of one site can redirect into another.
//
// It is all that a Run keeps of finished sites, so it holds 64-bit hashes and
// not names. Among 100 million sites, the chance that any two collide, and one
// is left out, is 1 in 3,700.
type ledger struct {
	budget int

	mu       sync.Mutex
	accounts map[uint64]account
}

type account struct {
	spent   int32
	visited bool
}

func newLedger(budget int) *ledger {
	return &ledger{budget: budget, accounts: map[uint64]account{}}
}

func (l *ledger) update(site string, change func(*account)) {
	key := maphash.String(hashSeed, site)
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.accounts[key]
	change(&a)
	l.accounts[key] = a
}

// claim reports whether this is the site's first visit.
func (l *ledger) claim(site string) (first bool) {
	l.update(site, func(a *account) { first, a.visited = !a.visited, true })
	return first
}

// spend takes up to n requests from the site's budget, and reports whether it had them all.
func (l *ledger) spend(site string, n int) (ok bool) {
	l.update(site, func(a *account) {
		left := l.budget - int(a.spent)
		a.spent += int32(min(n, left))
		ok = n <= left
	})
	return ok
}

// refund gives back a request that was never sent.
func (l *ledger) refund(site string) { l.update(site, func(a *account) { a.spent-- }) }

func (l *ledger) left(site string) (n int) {
	l.update(site, func(a *account) { n = l.budget - int(a.spent) })
	return n
}
