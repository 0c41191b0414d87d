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

	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

// Drive runs every step as a River job, except Claim. Each worker calls that itself, so that no
// visit waits for a dead leader to be replaced.
func (d *database) Drive(ctx context.Context, steps driver.Steps, cfg driver.Settings) error {
	if err := d.checkSchema(ctx); err != nil {
		return err
	}
	cfg.Concurrency = min(cfg.Concurrency, river.QueueNumWorkersMax)
	visits := &visitor{steps: steps, cfg: cfg}
	client, err := d.newClient(visits, ctx.Done())
	if err != nil {
		return err
	}
	if err := client.Start(ctx); err != nil {
		return err
	}
	var mending sync.WaitGroup
	defer mending.Wait()
	mending.Go(func() {
		cfg.Log.Repeat(ctx, "checking the times of jobs", cfg.Lease, nil, func(ctx context.Context) error { return d.mendJobs(ctx, cfg) })
	})
	cfg.Log.Repeat(ctx, "queuing due sites", driver.Tick, nil, func(ctx context.Context) error { return d.queueSites(ctx, client, visits) })
	<-client.Stopped()
	return nil
}

func (d *database) newClient(visits *visitor, stopped <-chan struct{}) (*river.Client[pgx.Tx], error) {
	steps, cfg := visits.steps, visits.cfg
	workers := river.NewWorkers()
	river.AddWorker(workers, visits)
	river.AddWorker(workers, &deliverer{steps: steps, cfg: cfg})
	river.AddWorker(workers, &tidier{steps: steps, cfg: cfg})
	chores := func() (river.JobArgs, *river.InsertOpts) { return choreJob{}, nil }
	return river.NewClient(riverpgxv5.New(d.pool), &river.Config{
		Schema:  schema.Name,
		Workers: workers,
		Queues: map[string]river.QueueConfig{
			visitQueue:    {MaxWorkers: cfg.Concurrency},
			deliveryQueue: {MaxWorkers: cfg.Puts, FetchCooldown: river.FetchCooldownMin}, // so a purge waits for one round of Puts at most
			choreQueue:    {MaxWorkers: 1, FetchPollInterval: choreEvery},
		},
		PeriodicJobs: []*river.PeriodicJob{river.NewPeriodicJob(river.PeriodicInterval(choreEvery), chores, &river.PeriodicJobOpts{RunOnStart: true})},
		Logger:       slog.New(warningsOnly{cfg.Log.Handler(), stopped}),

		MaxAttempts:                 1, // a delivery job sets its own limit
		JobTimeout:                  cfg.Lease,
		RescueStuckJobsAfter:        cfg.Lease,
		SoftStopTimeout:             cfg.Grace,
		FetchPollInterval:           driver.Tick,
		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: time.Minute,
	})
}

// queueSites keeps River's queue short, and so its table small however long the list is.
func (d *database) queueSites(ctx context.Context, client *river.Client[pgx.Tx], visits *visitor) error {
	cfg := visits.cfg
	ctx, cancel := context.WithTimeout(ctx, cfg.Lease)
	defer cancel()
	var queued int
	if err := d.pool.QueryRow(ctx, `SELECT count(*) FROM lohibot.river_job WHERE state = 'available' AND queue = $1`, visitQueue).Scan(&queued); err != nil {
		return err
	}
	idle := cfg.Concurrency - int(visits.open.Load())
	sites, claimErr := visits.steps.Claim(ctx, cfg.Backlog-queued, idle-queued)
	if len(sites) == 0 {
		return claimErr
	}
	var jobs []river.InsertManyParams
	for _, site := range sites {
		jobs = append(jobs, river.InsertManyParams{Args: siteJob{site}})
	}
	_, err := client.InsertManyFast(ctx, jobs)
	return errors.Join(claimErr, err)
}

// mendJobs undoes what River stored while the clock was ahead, as it would wait for those times to come.
func (d *database) mendJobs(ctx context.Context, cfg driver.Settings) error {
	return d.Write(ctx, `
		UPDATE lohibot.river_job SET scheduled_at = now() WHERE state IN ('available', 'retryable') AND scheduled_at > now() + @too_late;
		UPDATE lohibot.river_job SET attempted_at = now() WHERE state = 'running' AND attempted_at > now() + @too_late;
		DELETE FROM lohibot.river_leader WHERE expires_at > now() + @too_late`,
		driver.Args{"too_late": driver.LongestRetry(cfg.Lease) + time.Minute}, nil)
}

// warningsOnly keeps River's routine messages out of a log that is about sites. After
// a stop it keeps all out, as River reports the connections that this closes as errors.
type warningsOnly struct {
	slog.Handler
	stopped <-chan struct{}
}

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	select {
	case <-h.stopped:
		return false
	default:
		return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
	}
}
