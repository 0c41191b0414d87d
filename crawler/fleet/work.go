package fleet

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

func (d *database) Drive(ctx context.Context, steps driver.Steps, cfg driver.Settings) error {
	if err := d.checkSchema(ctx); err != nil {
		return err
	}
	cfg.Crawler.Concurrency = min(cfg.Crawler.Concurrency, river.QueueNumWorkersMax)
	q, err := newQueue(d, steps, cfg)
	if err != nil {
		return err
	}
	return steps.Run(ctx, q.run)
}

// A siteJob only wakes a worker. It is never retried and need not be unique: a
// site is queued again until its row says that it has been visited.
type siteJob struct {
	Site string `json:"site"`
}

func (siteJob) Kind() string { return "lohibot_site" }

// A queue hands due sites to the workers through River.
type queue struct {
	db    *database
	steps driver.Steps
	cfg   driver.Settings
	river *river.Client[pgx.Tx]
	open  atomic.Int64 // this worker's visits
}

func newQueue(db *database, steps driver.Steps, cfg driver.Settings) (*queue, error) {
	q := &queue{db: db, steps: steps, cfg: cfg}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, job *river.Job[siteJob]) error {
		q.open.Add(1)
		defer q.open.Add(-1)
		steps.Visit(ctx, job.Args.Site)
		return nil
	}))
	var err error
	q.river, err = river.NewClient(riverpgxv5.New(db.pool), &river.Config{
		Schema:      schemaName,
		Queues:      map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: cfg.Crawler.Concurrency}},
		Workers:     workers,
		Logger:      slog.New(warningsOnly{cfg.Crawler.Logger.Handler()}),
		MaxAttempts: 1,
		// The crawler bounds a visit. This only lets River clear a dead worker's jobs.
		JobTimeout:                  cfg.Crawler.SiteTimeout + 6*time.Hour,
		SoftStopTimeout:             cfg.Grace,
		FetchPollInterval:           250 * time.Millisecond,
		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: time.Minute,
	})
	return q, err
}

func (q *queue) run(ctx context.Context) error {
	if err := q.river.Start(ctx); err != nil {
		return err
	}
	q.steps.Repeat(ctx, "queuing due sites", nil, q.topUp)
	<-q.river.Stopped()
	return nil
}

// topUp adds due sites to River's queue. A short queue keeps River's table small
// however long the list is. Every worker does this, so that none waits for a
// dead leader to be replaced.
func (q *queue) topUp(ctx context.Context) error {
	cfg := q.cfg
	ctx, cancel := context.WithTimeout(ctx, cfg.Lease)
	defer cancel()
	var queued int
	if err := q.db.pool.QueryRow(ctx, `SELECT count(*) FROM lohibot.river_job WHERE state = 'available'`).Scan(&queued); err != nil {
		return err
	}
	idle := cfg.Crawler.Concurrency - int(q.open.Load())
	sites, claimErr := q.steps.Claim(ctx, q.steps.Backlog()-queued, idle-queued)
	if len(sites) == 0 {
		return claimErr
	}
	var jobs []river.InsertManyParams
	for _, site := range sites {
		jobs = append(jobs, river.InsertManyParams{Args: siteJob{site}})
	}
	_, err := q.river.InsertManyFast(ctx, jobs)
	return errors.Join(claimErr, err)
}

// warningsOnly keeps River's routine messages out of a log that is about sites.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
