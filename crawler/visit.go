package crawler

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"runtime/debug"
	"time"

	"github.com/lohisoft/lohibot/internal/conn"
	"github.com/lohisoft/lohibot/internal/frontier"
	"github.com/lohisoft/lohibot/internal/pause"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/robots"
)

const (
	maxOrigins       = 5
	maxDeadHosts     = 20
	maxSitemaps      = 5
	maxRedirects     = 10
	maxFailuresInRow = 4
	maxWallsInRow    = 3
	maxSkips         = 100
	longestWait      = time.Minute      // of Retry-After that a visit sits out
	tryLater         = 10 * time.Minute // when a failing site does not say how long
	roomPerRequest   = 128 << 10        // for a visit's URLs, and as much for its link texts
)

// A visit is the crawl of one site. One goroutine owns it.
type visit struct {
	*Crawler
	ledger *ledger
	site   string
	start  weburl.URL
	bare   bool // the seed named no scheme
	result Result

	// What the fetch path knows.
	session    *conn.Session
	gate       robots.Gate
	addresses  map[string][]netip.Addr // by host
	origins    map[string]*origin
	crawlDelay time.Duration
	deadline   time.Time
	deadHosts  int // origins without an address, which do not count as used
	hasAsked   bool
	answered   bool          // some request got a response
	deferred   error         // set once the site has asked for a long wait
	busy       time.Duration // spent computing since the last rest

	// What is left to ask for.
	frontier     *frontier.Frontier
	retries      []task
	sitemaps     []weburl.URL
	sitemapsRead int
	signIns      map[weburl.URL]bool // without their queries; never asked for
	walled       map[weburl.URL]bool // a redirect to one of these is a wall too
	httpsOnly    map[string]bool     // HTTP origins that have moved a page to HTTPS for good

	// How it is going.
	failures, walls int // in a row
	homeRead        bool
	homeFailure     *ending // why the home page was not read
	partial         bool    // a page may be missing for a passing reason
	harvest         harvest
}

// A task is a URL to ask for, and how the visit came to it.
type task struct {
	url       weburl.URL
	purpose   purpose
	home      bool
	seed      bool
	retried   bool
	trail     []weburl.URL // the URLs that redirected here
	temporary bool         // one of those redirects was
}

type purpose int

const (
	forPage purpose = iota
	forSitemap
	forRobots
)

func (c *Crawler) newVisit(seed Seed, ledger *ledger) (*visit, *SeedError) {
	start, bare, bad := seed.parse()
	if bad != nil {
		return nil, bad
	}
	site := weburl.Site(start.Host())
	return &visit{Crawler: c, ledger: ledger, site: site, start: start, bare: bare, result: Result{Site: site, Seed: seed}}, nil
}

// run crawls the site and settles the outcome. Its error is not the site's
// fault, and should stop the whole crawl.
func (v *visit) run(ctx context.Context) (stopped error) {
	room := min(max(v.cfg.Budget, 20), 8000) * roomPerRequest
	v.result.Started = time.Now()
	v.deadline = v.result.Started.Add(v.cfg.SiteTimeout)
	v.gate = robots.Gate{Token: v.token, Fetch: v.fetchRobots}
	v.addresses, v.origins, v.httpsOnly = map[string][]netip.Addr{}, map[string]*origin{}, map[string]bool{}
	v.signIns, v.walled = map[weburl.URL]bool{}, map[weburl.URL]bool{}
	v.frontier, v.harvest = frontier.New(room), newHarvest(room)
	v.ledger.spend(v.site, max(v.result.Seed.Spent, 0))
	v.session = v.client.NewSession()
	defer v.session.Close()
	defer func() {
		if p := recover(); p != nil {
			v.settle(&ending{Panicked, fmt.Errorf("panic: %v\n%s", p, debug.Stack())})
		}
	}()

	err := v.crawl(ctx)
	end, isEnding := errors.AsType[*ending](err)
	switch {
	case err == nil:
		end = v.naturalEnd()
	case ctx.Err() != nil:
		end, stopped = &ending{Canceled, context.Cause(ctx)}, ctx.Err()
	case !isEnding:
		end, stopped = &ending{Canceled, err}, err
	}
	v.settle(end)
	v.reportLeftovers(ctx)
	return stopped
}

func (v *visit) crawl(ctx context.Context) error {
	start, err := v.findStart(ctx)
	if err != nil {
		return err
	}
	first := []task{{url: start.Root(), home: true, seed: true}, {url: start, seed: true}}
	for v.deferred == nil && v.ledger.left(v.site) > 0 {
		t, ok := v.next(&first)
		if !ok {
			break
		}
		if err := v.rest(ctx); err != nil {
			v.skip(ctx, t.url, ReasonNotReached)
			return err
		}
		if err := v.follow(ctx, t); err != nil {
			return err
		}
		if v.failures >= maxFailuresInRow {
			return &ending{Unavailable, fmt.Errorf("%d requests in a row failed", v.failures)}
		}
		if v.walls >= maxWallsInRow {
			return &ending{Walled, fmt.Errorf("%d pages in a row are behind a wall", v.walls)}
		}
	}
	return v.deferred
}

// next returns the home page, the seed, links, retries and sitemaps, in that order.
func (v *visit) next(first *[]task) (task, bool) {
	for len(*first) > 0 {
		if t := shift(first); v.frontier.Take(t.url) {
			return t, true
		}
	}
	if u, ok := v.frontier.Next(); ok {
		return task{url: u}, true
	}
	if len(v.retries) > 0 {
		return shift(&v.retries), true
	}
	// A sitemap is worth a request only if one is left for a page, and it is
	// no way round a home page that is walled or down.
	homeShut := v.homeFailure != nil && v.homeFailure.outcome != Forbidden && v.homeFailure.outcome != Completed
	for !homeShut && len(v.sitemaps) > 0 && v.sitemapsRead < maxSitemaps && v.ledger.left(v.site) > 1 {
		if u := shift(&v.sitemaps); v.frontier.Take(u) {
			v.sitemapsRead++
			return task{url: u, purpose: forSitemap}, true
		}
	}
	return task{}, false
}

func shift[T any](queue *[]T) T {
	head := (*queue)[0]
	*queue = (*queue)[1:]
	return head
}

// rest keeps a site whose pages or rules are made to be costly to a quarter of
// one processor. It pays for them with its own time.
func (v *visit) rest(ctx context.Context) error {
	if !time.Now().Before(v.deadline) {
		return &ending{outcome: TimedOut}
	}
	if v.busy < 100*time.Millisecond {
		return ctx.Err()
	}
	defer func() { v.busy = 0 }()
	return pause.For(ctx, 3*v.busy)
}
