package politeness

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/lohisoft/lohibot/internal/httpheader"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// Limits set the pace. A zero field takes its default, so no setting turns the
// pause off.
type Limits struct {
	// Delay is the least time from the end of one response to the site's next
	// request. The default is 1 second. Towards a public address, anything under
	// 250 ms is raised to that.
	Delay time.Duration

	// AddressConcurrency is how many requests may be open to one IP address,
	// which on shared hosting serves many sites. The default is 4.
	AddressConcurrency int

	// AddressRate is how many requests a second may start to one IP address.
	// The default is 50.
	AddressRate float64

	// TotalRate is how many requests a second may start in all. The default is
	// no ceiling.
	TotalRate float64
}

func (l Limits) invalidField() string {
	switch {
	case l.Delay < 0:
		return "Delay"
	case l.AddressConcurrency < 0:
		return "AddressConcurrency"
	case !(l.AddressRate >= 0):
		return "AddressRate"
	case !(l.TotalRate >= 0):
		return "TotalRate"
	}
	return ""
}

// A Limiter paces requests. It is safe for concurrent use, runs no goroutine,
// and forgets a site only when its wait is over.
type Limiter struct {
	limits Limits
	total  *rate.Limiter
	warned sync.Once // for the warning that a Transport has raised the pause

	mu        sync.Mutex
	sites     map[string]*site
	addresses map[netip.Addr]*address
	sweepAt   int // the number of sites and addresses at which idle ones are dropped
}

// NewLimiter returns a Limiter, or an error that names the invalid field.
func NewLimiter(limits Limits) (*Limiter, error) {
	if field := limits.invalidField(); field != "" {
		return nil, fmt.Errorf("politeness: Limits.%s must be zero or more", field)
	}
	limits.Delay = cmp.Or(limits.Delay, time.Second)
	limits.AddressConcurrency = cmp.Or(limits.AddressConcurrency, 4)
	limits.AddressRate = cmp.Or(limits.AddressRate, 50)
	return &Limiter{
		limits:    limits,
		total:     newRate(limits.TotalRate),
		sites:     map[string]*site{},
		addresses: map[netip.Addr]*address{},
	}, nil
}

func newRate(perSecond float64) *rate.Limiter {
	if perSecond == 0 || math.IsInf(perSecond, 1) {
		return rate.NewLimiter(rate.Inf, 1)
	}
	return rate.NewLimiter(rate.Limit(perSecond), 1)
}

// A TooSoonError means that the site's pause or Retry-After lasts longer than the
// caller will wait. No request was sent.
type TooSoonError struct {
	NotBefore time.Time
}

func (e *TooSoonError) Error() string {
	return "the site may not be asked before " + e.NotBefore.UTC().Format(time.RFC3339)
}

// Wait blocks until a request to host may be sent, and returns a [Turn]. No other
// request to the site can start until the caller ends it.
//
// Pass the IP address that the request will go to as addr. With the zero Addr, the
// ceilings per address and the 250 ms minimum for public addresses do not apply. If
// more than patience is left of the site's pause, Wait returns a [*TooSoonError]
// without sleeping. Patience does not bound the time spent queuing behind other
// requests; ctx does.
func (l *Limiter) Wait(ctx context.Context, host string, addr netip.Addr, patience time.Duration) (*Turn, error) {
	t := &Turn{limiter: l}
	key := siteOf(host)
	l.mu.Lock()
	t.site = l.site(key)
	t.site.users++
	l.mu.Unlock()
	if err := t.wait(ctx, addr.Unmap(), patience); err != nil {
		t.Cancel()
		return nil, err
	}
	return t, nil
}

// SetCrawlDelay makes the pause of host's site at least d, including the pause that
// is already running, such as the one after robots.txt. Call it before each request:
// the Limiter forgets it once the site has been idle for ten minutes.
func (l *Limiter) SetCrawlDelay(host string, d time.Duration) {
	key := siteOf(host)
	l.mu.Lock()
	defer l.mu.Unlock()
	if d <= l.limits.Delay && l.sites[key] == nil {
		return
	}
	l.site(key).setCrawlDelay(d)
}

// raiseCrawlDelay keeps one host's short Crawl-delay from replacing another's long one.
func (l *Limiter) raiseCrawlDelay(host string, d time.Duration) {
	key := siteOf(host)
	l.mu.Lock()
	defer l.mu.Unlock()
	s := l.site(key)
	s.setCrawlDelay(max(d, s.crawlDelay))
}

// ClearWait forgets the Retry-After and the back-off of host's site, for when its
// owner says that they were a mistake. The pause and the Crawl-delay stay, and
// a call of Wait that is already sleeping is not woken.
func (l *Limiter) ClearWait(host string) {
	key := siteOf(host)
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.sites[key]; s != nil {
		s.doublings = 0
		s.notBefore = s.lastEnd.Add(s.pause(l.limits.Delay))
	}
}

// NotBefore returns when the wait of host's site ends, or the zero Time if it
// is over.
func (l *Limiter) NotBefore(host string) time.Time {
	key := siteOf(host)
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.sites[key]; s != nil && time.Now().Before(s.notBefore) {
		return s.notBefore
	}
	return time.Time{}
}

// RetryAfter returns the wait that a response's headers ask for, or 0. It reads
// seconds, decimals and dates, a date against the response's own Date. An
// absurd wait becomes a century.
func RetryAfter(h http.Header) time.Duration { return httpheader.RetryAfter(h) }

func siteOf(host string) string { return weburl.Site(weburl.CanonicalHost(host)) }

// The three methods below need l.mu.

func (l *Limiter) site(key string) *site {
	if l.sites[key] == nil {
		l.sweep()
		l.sites[key] = &site{turn: make(semaphore, 1)}
	}
	return l.sites[key]
}

func (l *Limiter) address(addr netip.Addr) *address {
	if l.addresses[addr] == nil {
		l.sweep()
		l.addresses[addr] = &address{slots: make(semaphore, l.limits.AddressConcurrency), rate: newRate(l.limits.AddressRate)}
	}
	return l.addresses[addr]
}

// sweep drops idle sites and addresses. It runs each time the maps have doubled, so
// its cost per entry is constant.
func (l *Limiter) sweep() {
	if len(l.sites)+len(l.addresses) < l.sweepAt {
		return
	}
	now := time.Now()
	maps.DeleteFunc(l.sites, func(_ string, s *site) bool { return s.idle(now) })
	maps.DeleteFunc(l.addresses, func(_ netip.Addr, a *address) bool { return a.users == 0 && a.rate.TokensAt(now) >= 1 })
	l.sweepAt = 2*(len(l.sites)+len(l.addresses)) + 64
}
