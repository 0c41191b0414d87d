package list

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/schedule"
	"github.com/lohisoft/lohibot/internal/pause"
)

const (
	// tick is the time between two looks for due work, and between two tries of a database that is down.
	tick = 250 * time.Millisecond

	afterStop = 10 * time.Second // to commit and deliver what cancelled visits had gathered
)

// A worker visits the sites of a list, and gives the results to a sink.
type worker struct {
	*List
	cfg     Config
	policy  schedule.Policy
	crawler *crawler.Crawler
	stop    context.CancelCauseFunc

	sinkTurn chan struct{}
	sink     crawler.Sink

	votesSinceTrim atomic.Int64
}

// Work visits due sites and gives the results to sink, one Put at a time, until
// ctx ends. It then takes no more sites, lets the open visits run for
// [Config.Grace], stores what they have, and returns nil.
//
// It outlasts a database, a sink or a network that is down, and a full disk.
// Their errors go to the crawler's Logger, a refused result is delivered again
// later, and new visits wait while the sink refuses many. If the database is still
// down 10 seconds after the grace, what the open visits had is lost. Work returns
// an error only if it cannot start, or if [crawler.Crawler.Visit] fails for
// another reason than the network.
func (l *List) Work(ctx context.Context, cfg Config, sink crawler.Sink) error {
	w, err := l.newWorker(cfg, sink)
	if err != nil {
		return err
	}
	return l.wrap(l.db.Drive(ctx, w, driver.Settings{Crawler: w.cfg.Crawler, Interval: w.cfg.Interval, Lease: w.cfg.Lease, Grace: w.cfg.Grace}))
}

// newWorker checks cfg. It does not use the database yet.
func (l *List) newWorker(cfg Config, sink crawler.Sink) (*worker, error) {
	cfg, err := cfg.withDefaults()
	if err != nil {
		return nil, err
	}
	if sink == nil {
		return nil, l.wrap(errors.New("Work needs a sink")) //nolint:staticcheck // the name of a method
	}
	c, err := crawler.New(withHooks(cfg.Crawler))
	if err != nil {
		return nil, err
	}
	cfg.Crawler = c.Config()
	cfg.Crawler.Concurrency = min(cfg.Crawler.Concurrency, conn.MaxSessions())
	w := &worker{List: l, cfg: cfg, crawler: c, sink: sink, sinkTurn: make(chan struct{}, 1)}
	w.policy = schedule.Policy{Budget: cfg.Crawler.Budget, Interval: cfg.Interval, Delay: cfg.Crawler.Limits.Delay, Retry: cfg.Lease, Adaptive: cfg.Adaptive}
	w.votesSinceTrim.Store(mostKept) // earlier runs may have left some
	return w, nil
}

var errStopped = errors.New("the worker is stopping")

// Run does the worker's chores while dispatch runs. Dispatch must call Visit
// for the sites that Claim returns, and return once its context has ended and
// its visits are over. That context ends with ctx, or when the crawler fails.
func (w *worker) Run(ctx context.Context, dispatch func(context.Context) error) error {
	working, stop := context.WithCancelCause(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, func() { stop(errStopped) })()
	w.stop = stop

	var chores sync.WaitGroup
	chores.Go(func() { w.Repeat(working, "delivering results", nil, w.deliverDue) })
	chores.Go(func() { w.shareOptOuts(working) })
	if len(w.cfg.Discover) > 0 {
		chores.Go(func() { w.Repeat(working, "dropping the worst candidates", nil, w.trimCandidates) })
	}
	stop(dispatch(working))
	chores.Wait()
	if cause := context.Cause(working); !errors.Is(cause, errStopped) {
		return cause
	}
	return nil
}

// Claim returns up to n due sites. If they are not visited within a lease, they
// can be claimed again. If fewer are due than the worker has idle slots,
// discovery fills the rest, so a candidate is chosen as late as can be.
func (w *worker) Claim(ctx context.Context, n, idle int) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, w.cfg.Lease)
	defer cancel()
	// Results that the sink has just refused hold new sites back, as it may be
	// down. Those that it has refused for long do not, as the fault may be theirs.
	var refused int
	err := w.db.Read(ctx, `
		SELECT count(*) FROM (SELECT 1 FROM lohibot.outbox WHERE attempts BETWEEN 1 AND 3 OR due_at <= now() LIMIT @most) AS some_of_them`,
		args{"most": w.Backlog()}, into(&refused))
	n = min(n, w.Backlog()-refused)
	if err != nil || n <= 0 {
		return nil, err
	}
	due, err := w.claimDue(ctx, n)
	spare := min(n, idle) - len(due)
	if err != nil || spare <= 0 || len(w.cfg.Discover) == 0 {
		return due, err
	}
	if err := w.discover(ctx, spare); err != nil {
		return due, err
	}
	discovered, err := w.claimDue(ctx, spare)
	return append(due, discovered...), err
}

// Backlog is how many sites may wait for a visit, or results for the sink.
func (w *worker) Backlog() int { return max(2*w.cfg.Crawler.Concurrency, 100) }

func (w *worker) claimDue(ctx context.Context, n int) (sites []string, _ error) {
	err := w.db.Write(ctx, `
		UPDATE lohibot.sites SET wake_at = now() + @lease
		WHERE site = ANY(ARRAY(
			SELECT site FROM lohibot.sites WHERE wake_at <= now() AND lease_until <= now() AND not_before <= now()
			ORDER BY wake_at LIMIT @n FOR UPDATE SKIP LOCKED))
		RETURNING site`,
		args{"lease": w.cfg.Lease, "n": n}, appendTo(&sites))
	return sites, err
}

// Repeat calls step until ctx ends: each tick, less often while it fails, and
// at once when sooner has a value.
func (w *worker) Repeat(ctx context.Context, doing string, sooner <-chan struct{}, step func(context.Context) error) {
	for wait := tick; ctx.Err() == nil; {
		err := step(ctx)
		w.report(ctx, doing, err)
		wait = min(2*wait, w.cfg.Lease/4)
		if err == nil {
			wait = tick
		}
		select {
		case <-time.After(wait):
		case <-sooner:
		case <-ctx.Done():
		}
	}
}

func (w *worker) report(ctx context.Context, doing string, err error) {
	if err != nil && !errors.Is(err, context.Canceled) {
		w.cfg.Crawler.Logger.WarnContext(ctx, doing, "err", err)
	}
}

// retry calls try until it succeeds or ctx ends. A script whose answer was lost runs twice.
func retry(ctx context.Context, try func() error) error {
	for {
		err := try()
		if err == nil {
			return nil
		}
		if ended := pause.For(ctx, tick); ended != nil {
			return err
		}
	}
}
