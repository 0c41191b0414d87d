package fleet

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

// The queues. A trigger in schema3.sql also spells out the name of deliveryQueue.
const (
	visitQueue    = river.QueueDefault
	deliveryQueue = "deliveries"
	choreQueue    = "chores"
)

// A siteJob only wakes a worker. It is never retried and need not be unique: a
// site is queued again until its row says that it has been visited.
type siteJob struct {
	Site string `json:"site"`
}

func (siteJob) Kind() string { return "lohibot_site" }

type visitor struct {
	river.WorkerDefaults[siteJob]
	steps driver.Steps
	cfg   driver.Settings
	open  atomic.Int64
}

func (v *visitor) Work(ctx context.Context, job *river.Job[siteJob]) error {
	v.open.Add(1)
	defer v.open.Add(-1)
	v.steps.Visit(ctx, job.Args.Site)
	return nil
}

// Timeout only lets River clear a dead worker's jobs. The crawler bounds a visit.
func (v *visitor) Timeout(*river.Job[siteJob]) time.Duration { return v.cfg.SiteTimeout + 6*time.Hour }

// A deliveryJob is queued by a trigger for each row of the outbox.
type deliveryJob struct {
	ID int64 `json:"id"`
}

func (deliveryJob) Kind() string { return "lohibot_delivery" }

type deliverer struct {
	river.WorkerDefaults[deliveryJob]
	steps driver.Steps
	cfg   driver.Settings
}

// errSeeLog is returned in place of the real error, which may quote a page and which River would store.
var errSeeLog = errors.New("failed; see the worker's log")

func (d *deliverer) Work(ctx context.Context, job *river.Job[deliveryJob]) error {
	if err := d.steps.Deliver(ctx, job.Args.ID); err != nil {
		d.cfg.Log.Failure(ctx, "delivering a result", err)
		return errSeeLog
	}
	return nil
}

// NextRetry counts from the start of the attempt, so the time that it took to notice a dead worker
// is not waited again.
func (d *deliverer) NextRetry(job *river.Job[deliveryJob]) time.Time {
	wait := driver.RetryAfter(d.cfg.Lease, job.Attempt) - time.Since(*job.AttemptedAt)
	return time.Now().Add(max(wait, driver.Tick))
}

// A choreJob is queued by the worker that River has elected, and run by any.
type choreJob struct{}

const choreEvery = 5 * time.Second

func (choreJob) Kind() string { return "lohibot_chores" }

func (choreJob) InsertOpts() river.InsertOpts {
	unfinished := []rivertype.JobState{rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled}
	return river.InsertOpts{Queue: choreQueue, UniqueOpts: river.UniqueOpts{ByState: unfinished}}
}

type tidier struct {
	river.WorkerDefaults[choreJob]
	steps driver.Steps
	cfg   driver.Settings
}

func (t *tidier) Work(ctx context.Context, _ *river.Job[choreJob]) error {
	t.cfg.Log.Failure(ctx, "tidying", t.steps.Tidy(ctx)) // the next job goes on
	return nil
}

func (t *tidier) Timeout(*river.Job[choreJob]) time.Duration { return max(t.cfg.Lease, time.Minute) }
