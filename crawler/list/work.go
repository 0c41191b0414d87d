package list

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/schedule"
)

// afterStop is the time to commit what cancelled visits had gathered, and again to deliver it.
const afterStop = 10 * time.Second

// Work visits due sites and gives the results to sink, purges first and one Put at
// a time unless [Config.Puts] allows more, until ctx ends. It then takes no more sites,
// lets the open visits run for [Config.Grace], stores what they have, and returns nil.
//
// It outlasts a database, a sink or a network that is down, and a full disk.
// Their errors go to the crawler's Logger. A refused result is delivered again
// later, and visits wait meanwhile. If the database is still down 10 seconds after
// the grace, what the open visits had is lost. Work returns an error only if it
// cannot start, or if [crawler.Crawler.Visit] fails for another reason than the network.
func (l *List) Work(ctx context.Context, cfg Config, sink crawler.Sink) error {
	w, err := l.newWorker(cfg, sink)
	if err != nil {
		return err
	}
	l.workers.Add(1)
	defer l.workers.Add(-1)
	working, stop := driver.UntilStopped(ctx)
	defer stop()
	var failure sync.Once
	var crawlerErr error
	w.fail = func(err error) {
		failure.Do(func() { crawlerErr = err })
		stop()
	}

	w.looks.ctx, w.looks.slots = working, make(chan struct{}, lookSlots)
	stopSharing := beside(working, func(ctx context.Context) { w.takeUp(ctx, w.cfg.Crawler.OptOut, byWorker) })
	err = l.db.Drive(working, w, driver.Settings{
		Concurrency: w.cfg.Crawler.Concurrency, Backlog: w.backlog(), Puts: w.cfg.Puts, Log: w.log,
		Interval: w.cfg.Interval, Lease: w.cfg.Lease, Grace: w.cfg.Grace, Delay: w.policy.Delay, SiteTimeout: w.cfg.Crawler.SiteTimeout,
	})
	stop()
	stopSharing()
	w.looks.running.Wait()
	if err != nil && (ctx.Err() == nil || !errors.Is(err, context.Canceled)) { // a stop this early is no error either
		return l.wrap(err)
	}
	w.deliverRest(working)
	return crawlerErr
}

// A worker has the [driver.Steps]: it visits the sites of a list, and gives the results to a sink.
type worker struct {
	*courier
	cfg     Config
	policy  schedule.Policy
	crawler *crawler.Crawler
	fail    func(error) // ends Work with an error of the crawler
	clock   clockWatch
	looks   looks
}

// newWorker checks cfg. It does not use the database yet.
func (l *List) newWorker(cfg Config, sink crawler.Sink) (*worker, error) {
	cfg, err := withDefaults(cfg)
	if err != nil {
		return nil, err
	}
	if sink == nil {
		return nil, l.wrap(errors.New("Work needs a sink"))
	}
	c, err := crawler.New(withHooks(cfg.Crawler))
	if err != nil {
		return nil, err
	}
	cfg.Crawler = c.Config()
	cfg.Crawler.Concurrency = min(cfg.Crawler.Concurrency, conn.MaxSessions())
	return &worker{
		courier: &courier{List: l, sink: sink, lease: cfg.Lease, log: &driver.Log{Logger: cfg.Crawler.Logger}},
		cfg:     cfg,
		crawler: c,
		policy:  schedule.Policy{Budget: cfg.Crawler.Budget, Interval: cfg.Interval, Delay: cfg.Crawler.Limits.Delay, Retry: cfg.Lease, Adaptive: cfg.Adaptive},
	}, nil
}

func (w *worker) backlog() int { return max(2*w.cfg.Crawler.Concurrency, 100) }

func (w *worker) Tidy(ctx context.Context) error {
	return errors.Join(w.tidyOptOuts(ctx), w.trimCandidates(ctx))
}
