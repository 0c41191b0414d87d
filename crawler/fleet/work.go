package fleet

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/conn"
	"github.com/lohisoft/lohibot/internal/pause"
)

const (
	tick      = 250 * time.Millisecond // between sweeps, and between tries of a database that is down
	afterStop = 10 * time.Second       // to commit and deliver what cancelled visits had gathered
)

type worker struct {
	*Fleet
	cfg     Config
	crawler *crawler.Crawler
	log     *slog.Logger
	river   *river.Client[pgx.Tx]
	stop    context.CancelCauseFunc

	sinkTurn chan struct{}
	sink     crawler.Sink
}

// Work visits due sites and gives the results to sink, one Put at a time, until
// ctx ends. It then takes no more sites, lets the open visits run for
// [Config.Grace], stores what they have, and returns nil.
//
// It outlasts a database or a sink that is down. Their errors go to the
// crawler's Logger, a refused result is delivered again later, and few new
// sites are queued while many are being refused. If the database is still down
// 10 seconds after the grace, what the open visits had is lost. Work returns an
// error only if it cannot start, or if [crawler.Crawler.Visit] does.
func (f *Fleet) Work(ctx context.Context, cfg Config, sink crawler.Sink) error {
	w, err := f.newWorker(cfg, sink)
	if err != nil {
		return err
	}
	if err := f.check(ctx); err != nil {
		return err
	}
	working, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stop(nil)
	defer context.AfterFunc(ctx, func() { stop(errStopped) })()
	w.stop = stop

	if err = w.river.Start(working); err == nil {
		var loops sync.WaitGroup
		loops.Go(func() { w.repeat(working, "queuing due sites", w.sweep) })
		loops.Go(func() { w.repeat(working, "delivering results", w.redeliver) })
		loops.Go(func() { w.shareOptOuts(working) })
		<-w.river.Stopped()
		loops.Wait()
	}
	if cause := context.Cause(working); errors.Is(cause, errStopped) {
		return nil
	} else if cause != nil {
		return cause
	}
	return fail(err)
}

var errStopped = errors.New("the worker is stopping")

func (f *Fleet) newWorker(cfg Config, sink crawler.Sink) (*worker, error) {
	cfg, err := cfg.withDefaults()
	if err != nil {
		return nil, err
	}
	if sink == nil {
		return nil, errors.New("fleet: Work needs a sink")
	}
	c, err := crawler.New(withFleetHooks(cfg.Crawler))
	if err != nil {
		return nil, err
	}
	cfg.Crawler = c.Config()
	cfg.Crawler.Concurrency = min(cfg.Crawler.Concurrency, conn.MaxSessions())
	w := &worker{Fleet: f, cfg: cfg, crawler: c, log: cfg.Crawler.Logger, sink: sink, sinkTurn: make(chan struct{}, 1)}

	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[siteJob]) error {
		w.report(ctx, "visiting "+job.Args.Site, w.visit(ctx, job.Args.Site))
		return nil
	}))
	w.river, err = river.NewClient(riverpgxv5.New(f.pool), &river.Config{
		Schema:      schema.Name,
		Queues:      map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: cfg.Crawler.Concurrency}},
		Workers:     workers,
		Logger:      slog.New(warningsOnly{w.log.Handler()}),
		MaxAttempts: 1,
		// The crawler bounds a visit. This only lets River clear a dead worker's jobs.
		JobTimeout:                  cfg.Crawler.SiteTimeout + 6*time.Hour,
		SoftStopTimeout:             cfg.Grace,
		FetchPollInterval:           tick,
		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: time.Minute,
	})
	return w, fail(err)
}

// repeat calls step each tick, and less often while it fails.
func (w *worker) repeat(ctx context.Context, doing string, step func(context.Context) error) {
	for wait := time.Duration(0); pause.For(ctx, wait) == nil; {
		err := step(ctx)
		w.report(ctx, doing, err)
		if wait = min(2*wait+tick, w.cfg.Lease/4); err == nil {
			wait = tick
		}
	}
}

func (w *worker) report(ctx context.Context, doing string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		w.log.WarnContext(ctx, doing, "err", err)
	}
}

// warningsOnly keeps River's chatter out of a log that is about sites.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
