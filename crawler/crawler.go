package crawler

import (
	"context"

	"github.com/lohisoft/lohibot/internal/conn"
	"github.com/lohisoft/lohibot/politeness"
)

// A Crawler visits sites for a caller that has a queue of its own. It is safe
// for concurrent use. Its visits share the pauses and ceilings, so a process
// should have only one. Between visits it holds no goroutine or connection.
type Crawler struct {
	cfg     Config
	token   string
	limiter *politeness.Limiter
	client  *conn.Client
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
	client, err := cfg.client(agent)
	if err != nil {
		return nil, err
	}
	return &Crawler{cfg, token, limiter, client}, nil
}

// Config returns the crawler's configuration, with the default budget, delay,
// timeouts, concurrency and logger filled in.
func (c *Crawler) Config() Config { return c.cfg }

// Visit crawls one site. Each call has a budget of its own, so it is for the
// caller to space the visits of a site, to honour NotBefore across restarts,
// and to queue MovedTo.
//
// An error is never the site's fault. It is a [*SeedError], an opt-out list that
// cannot be read, a lasting lack of file descriptors, or the error of ctx. With
// the last two, Visit also returns what it had gathered.
func (c *Crawler) Visit(ctx context.Context, seed Seed) (*Result, error) {
	v, bad := c.newVisit(seed, newLedger(c.cfg.Budget))
	if bad != nil {
		return nil, bad
	}
	stopped := v.run(ctx)
	result, err := v.finish(ctx)
	if err != nil {
		return nil, err
	}
	return result, stopped
}
