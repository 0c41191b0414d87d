package fetch

import (
	"hash/maphash"
	"sync"
)

// siteSeed is random, so that no site can arrange a collision.
var siteSeed = maphash.MakeSeed()

// A Ledger counts what each site has been asked. The visits of a Run share
// one, because the robots.txt of one site can redirect into another.
//
// It is all that a Run keeps of finished sites, so it holds 64-bit hashes and
// not names. Among 100 million sites, the chance that any two collide, and one
// is left out, is 1 in 3,700.
type Ledger struct {
	budget int

	mu       sync.Mutex
	accounts map[uint64]account
}

type account struct {
	spent   int32
	visited bool
}

// NewLedger returns a ledger that gives each site budget requests.
func NewLedger(budget int) *Ledger {
	return &Ledger{budget: budget, accounts: map[uint64]account{}}
}

func (l *Ledger) update(site string, change func(*account)) {
	key := maphash.String(siteSeed, site)
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.accounts[key]
	change(&a)
	l.accounts[key] = a
}

// Claim marks the site as visited, and reports whether it was not before.
func (l *Ledger) Claim(site string) (first bool) {
	l.update(site, func(a *account) { first, a.visited = !a.visited, true })
	return first
}

// spend takes up to n requests from the site's budget, and reports whether it had them all.
func (l *Ledger) spend(site string, n int) (ok bool) {
	l.update(site, func(a *account) {
		left := l.budget - int(a.spent)
		a.spent += int32(min(n, left))
		ok = n <= left
	})
	return ok
}

// spendOne takes one request from the budget of each site, or from none.
func (l *Ledger) spendOne(sites []string) bool {
	for i, site := range sites {
		if !l.spend(site, 1) {
			l.refund(sites[:i])
			return false
		}
	}
	return true
}

// refund gives back a request that was never sent.
func (l *Ledger) refund(sites []string) {
	for _, site := range sites {
		l.update(site, func(a *account) { a.spent-- })
	}
}

func (l *Ledger) left(site string) (n int) {
	l.update(site, func(a *account) { n = l.budget - int(a.spent) })
	return n
}
