package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/conn"
	"github.com/lohisoft/lohibot/internal/pause"
)

// A Config sets up one worker. All workers of a fleet should have the same,
// but for their names and source addresses.
type Config struct {
	// Crawler is how sites are visited, and its Concurrency how many at once,
	// up to 10,000. Its Guard is asked before the fleet's own. A site that its
	// Admit refuses waits for the next interval. Each domain on its OptOut list
	// is opted out for the whole fleet, until OptIn.
	Crawler crawler.Config

	// Interval is how long after a visit the next one is due, and so how long
	// a site's budget must last. The default is 7 days.
	Interval time.Duration

	// Lease is how long the sites of a dead worker wait for another, and how
	// long a visit waits for a database that is down. It also bounds a Put, and
	// is the first delay before a visit or a delivery that failed is tried
	// again. The default is 2 minutes, and the least is 1 second.
	Lease time.Duration

	// Grace is how long open visits may go on once Work's context has ended.
	// The default is 30 seconds.
	Grace time.Duration

	// Name is the worker's name in the sites' histories. The default is the host name.
	Name string
}

func (c Config) withDefaults() (Config, error) {
	switch {
	case c.Interval < 0:
		return c, errors.New("fleet: Config.Interval must be zero or more")
	case c.Lease != 0 && c.Lease < time.Second:
		return c, errors.New("fleet: Config.Lease must be at least 1s")
	case c.Grace < 0:
		return c, errors.New("fleet: Config.Grace must be zero or more")
	case c.Crawler.Concurrency > river.QueueNumWorkersMax:
		return c, fmt.Errorf("fleet: Config.Crawler.Concurrency must be at most %d", river.QueueNumWorkersMax)
	}
	host, _ := os.Hostname() // only a label
	c.Name = cmp.Or(c.Name, host)
	c.Interval = cmp.Or(c.Interval, 7*24*time.Hour)
	c.Lease = cmp.Or(c.Lease, 2*time.Minute)
	c.Grace = cmp.Or(c.Grace, 30*time.Second)
	return c, nil
}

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

// A siteJob only wakes a worker. It is never retried and need not be unique:
// the sweep queues a site again until its row says that it has been visited.
type siteJob struct {
	Site string `json:"site"`
}

func (siteJob) Kind() string { return "lohibot_site" }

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

// sweep tops up River's queue with due sites. A short queue keeps River's table
// small however long the list is. Every worker sweeps, so that none waits for a
// dead leader to be replaced.
//
// Results that the sink has just refused hold new sites back, as it may be
// down. Those that it has refused for long do not, as the fault may be theirs.
func (w *worker) sweep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, w.cfg.Lease)
	defer cancel()
	rows, _ := w.pool.Query(ctx, `
		UPDATE lohibot.sites SET wake_at = now() + $2
		WHERE site = ANY (ARRAY(
			SELECT site FROM lohibot.sites
			WHERE wake_at <= now() AND lease_until <= now() AND not_before <= now()
			ORDER BY wake_at
			LIMIT greatest(0, $1
				- (SELECT count(*) FROM lohibot.river_job WHERE state = 'available')
				- (SELECT count(*) FROM lohibot.outbox WHERE attempts BETWEEN 1 AND 3 OR due_at <= now()))
			FOR UPDATE SKIP LOCKED))
		RETURNING site`,
		max(2*w.cfg.Crawler.Concurrency, 100), w.cfg.Lease)
	jobs, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (river.InsertManyParams, error) {
		var job siteJob
		err := row.Scan(&job.Site)
		return river.InsertManyParams{Args: job}, err
	})
	if err == nil && len(jobs) > 0 {
		_, err = w.river.InsertManyFast(ctx, jobs)
	}
	return err
}

// warningsOnly keeps River's chatter out of a log that is about sites.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
