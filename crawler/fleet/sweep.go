package fleet

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

// A siteJob only wakes a worker. It is never retried and need not be unique:
// the sweep queues a site again until its row says that it has been visited.
type siteJob struct {
	Site string `json:"site"`
}

func (siteJob) Kind() string { return "lohibot_site" }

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
