package fetch

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/internal/internet"
	"github.com/lohisoft/lohibot/internal/pause"
	"github.com/lohisoft/lohibot/politeness"
)

// longestWait is the longest Retry-After that a visit sleeps through.
const longestWait = time.Minute

// pace keeps a visit's time: its pauses, the waits that sites ask for, and the
// site timeout.
type pace struct {
	limiter *politeness.Limiter
	site    string
	delay   time.Duration // the usual pause

	// The bounds of a request's timeout. There is a minimum because a request that we drop at once
	// would still keep the server busy during the pause.
	minTimeout, maxTimeout time.Duration

	deadline   time.Time // of the site timeout
	crawlDelay time.Duration
	hasAsked   bool
	askedUntil time.Time
	deferral   error         // set once the site has asked for more than longestWait
	cpu        time.Duration // used since throttleCPU last slept
}

func newPace(opts *Options, site string) pace {
	return pace{
		limiter: opts.Limiter, site: site, delay: opts.Delay,
		minTimeout: min(time.Second, opts.RequestTimeout/2, opts.SiteTimeout/10), maxTimeout: opts.RequestTimeout,
		deadline: time.Now().Add(opts.SiteTimeout),
	}
}

// noteFloor raises the delay, and warns once, if it is under the least pause allowed towards addr.
func (f *Fetcher) noteFloor(ctx context.Context, addr netip.Addr) {
	if c := f.client; f.pace.delay < internet.LeastPause && internet.IsPublic(addr) {
		f.pace.delay = internet.LeastPause
		c.warned.Do(func() {
			c.opts.Log.WarnContext(ctx, internet.PauseWarning, "delay", c.opts.Delay, "to", internet.LeastPause)
		})
	}
}

// waitTurn waits until site may be asked at addr. It is not the visited site if a robots.txt redirects.
func (p *pace) waitTurn(ctx context.Context, site string, addr netip.Addr) (*politeness.Turn, error) {
	if p.deferral != nil {
		return nil, p.deferral
	}
	start := time.Now()
	patience := p.deadline.Sub(start) - p.minTimeout
	if patience <= 0 {
		return nil, &fate.Error{Fate: fate.TimedOut}
	}
	// If an earlier visit left a wait of over a minute, give up and do not hold a slot.
	waitIsInherited := site != p.site || !p.hasAsked
	if waitIsInherited {
		patience = min(patience, max(longestWait, p.delay))
	} else {
		p.limiter.SetCrawlDelay(site, p.crawlDelay)
	}
	pauseLeft := max(p.limiter.NotBefore(site).Sub(start), 0)

	turn, err := p.limiter.Wait(ctx, site, addr, patience)
	if soon, ok := errors.AsType[*politeness.TooSoonError](err); ok {
		p.noteWait(soon.NotBefore)
		switch {
		case site != p.site:
			return nil, &fate.Error{Fate: fate.Failed, Err: err}
		case waitIsInherited:
			return nil, &fate.Error{Fate: fate.Deferred, Err: err}
		}
		return nil, &fate.Error{Fate: fate.TimedOut, Err: err}
	}
	p.hasAsked = true
	p.extendDeadline(time.Since(start) - pauseLeft) // the time spent queuing for the address
	return turn, err
}

// extendDeadline moves the site timeout back by a delay that was not the site's doing.
func (p *pace) extendDeadline(d time.Duration) { p.deadline = p.deadline.Add(max(d, 0)) }

func (p *pace) timeLeft() time.Duration { return time.Until(p.deadline) }

// timeout returns how long a request may still take, if it has taken used so far.
func (p *pace) timeout(used time.Duration) time.Duration {
	return max(min(p.maxTimeout-used, p.timeLeft()), p.minTimeout)
}

func (p *pace) raiseCrawlDelay(d time.Duration) {
	p.crawlDelay = max(p.crawlDelay, d)
	p.limiter.SetCrawlDelay(p.site, p.crawlDelay)
}

func (p *pace) noteRetryAfter(site string, header http.Header) {
	wait := politeness.RetryAfter(header)
	if wait > 0 {
		p.noteWait(time.Now().Add(wait))
	}
	if wait > longestWait && site == p.site {
		p.deferral = fate.New(fate.Deferred, "the site asked for a wait of %v", wait.Round(time.Second))
	}
}

func (p *pace) noteWait(until time.Time) {
	if until.After(p.askedUntil) {
		p.askedUntil = until
	}
}

func (p *pace) waits() (asked, pause time.Time) {
	now := time.Now()
	if p.askedUntil.After(now) {
		asked = p.askedUntil
	}
	if until := p.limiter.NotBefore(p.site); until.After(now.Add(p.delay)) {
		pause = until
	}
	return asked, pause
}

// throttleCPU sleeps three times as long as parsing and matching took, so that
// one site uses at most a quarter of a core. The sleep counts against its timeout.
func (p *pace) throttleCPU(ctx context.Context) error {
	if p.timeLeft() <= 0 {
		return &fate.Error{Fate: fate.TimedOut}
	}
	if p.cpu < 100*time.Millisecond {
		return ctx.Err()
	}
	sleep := 3 * p.cpu
	p.cpu = 0
	return pause.For(ctx, sleep)
}
