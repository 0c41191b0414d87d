package crawler

import (
	"context"
	"net/http"

	"github.com/lohisoft/lohibot/crawler/internal/fetch"
	"github.com/lohisoft/lohibot/crawler/internal/quota"
	"github.com/lohisoft/lohibot/politeness"
)

const (
	// Memory that all visits share, on top of quota.Allowance. Robots.txt rules have a pool of their
	// own, because a visit can go on with fewer links, but not without its rules.
	sharedForLinks = 64 << 20 // and for headings
	sharedForRules = 32 << 20 // and for what the last visit left

	linksPerRequest = 128 << 10 // bytes of links that a visit may keep for each request of its budget
)

// A Crawler visits sites. It is safe for concurrent use. All its visits and runs
// share the pauses, waits, ceilings and memory bound, so a process should have
// only one. Between visits it holds no goroutine or connection.
type Crawler struct {
	cfg                Config
	limiter            *politeness.Limiter
	client             *fetch.Client
	linkPool, rulePool *quota.Pool
}

// New returns a Crawler, or a [*ConfigError].
func New(cfg Config) (*Crawler, error) {
	cfg, err := cfg.withDefaults()
	if err != nil {
		return nil, err
	}
	agent, token, err := cfg.identity()
	if err != nil {
		return nil, err
	}
	limiter, err := politeness.NewLimiter(cfg.Limits)
	if err != nil {
		return nil, invalid("Limits", "is refused: %w", err)
	}
	connections, err := cfg.connections()
	if err != nil {
		return nil, err
	}

	c := &Crawler{cfg: cfg, limiter: limiter, linkPool: quota.NewPool(sharedForLinks), rulePool: quota.NewPool(sharedForRules)}
	opts := fetch.Options{
		Conn: connections, Limiter: limiter, OptOut: cfg.OptOut, Log: cfg.Logger, Token: token, Use: cfg.Use,
		Delay: cfg.Limits.Delay, RequestTimeout: cfg.RequestTimeout, SiteTimeout: cfg.SiteTimeout,
		Observe: c.observeRequest,
		Header: http.Header{
			"User-Agent":      {agent},
			"Accept":          {"text/html,application/xhtml+xml,*/*;q=0.8"},
			"Accept-Encoding": {"gzip"},
		},
	}
	if len(cfg.Languages) > 0 {
		opts.Header.Set("Accept-Language", acceptLanguage(cfg.Languages))
	}
	if cfg.Guard != nil {
		opts.Guard = c.askGuard
	}
	if cfg.Signer != nil {
		opts.Sign = cfg.Signer.Sign
	}
	c.client = fetch.NewClient(opts)
	return c, nil
}

// Config returns the crawler's configuration, with the default budget, use, delay,
// timeouts, concurrency and logger filled in.
func (c *Crawler) Config() Config { return c.cfg }

// Visit crawls one site, for a caller that has a queue of its own. Each call has
// a budget of its own, so it is for the caller to space the visits of a site, to
// honour NotBefore across restarts, and to queue MovedTo. Package schedule has
// the rules for that.
//
// An error is never the site's fault. A [*SeedError] or an unreadable opt-out list gives no result.
// [ErrNetworkDown], the error of ctx, a failure to sign and a lasting lack of file descriptors come
// with what the visit had gathered.
func (c *Crawler) Visit(ctx context.Context, seed Seed) (*Result, error) {
	parsed, bad := seed.parse()
	if bad != nil {
		return nil, bad
	}
	v := c.open(ctx, parsed, fetch.NewLedger(c.cfg.Budget))
	defer v.close()
	stopped := v.run(ctx)
	result, err := v.finish(ctx)
	if err != nil {
		return nil, err
	}
	return result, stopped
}

// ClearWait forgets the Retry-After and the back-off of a site, for when its
// owner says that they were a mistake. The pause between requests stays.
func (c *Crawler) ClearWait(site string) { c.limiter.ClearWait(site) }
