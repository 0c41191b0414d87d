package list

import (
	"context"
	"math"
	"sync"
	"time"
)

func (w *worker) Claim(working context.Context, n, idle int) ([]string, error) {
	ctx, cancel := context.WithTimeout(working, w.cfg.Lease)
	defer cancel()
	var (
		now     time.Time
		isAskew bool
		isAsked bool
		forSink int
	)
	err := w.db.Read(ctx, `
		SELECT now(), `+hasTimesToMove+`, `+hasLooks+`,
			(SELECT count(*) FROM (SELECT 1 FROM lohibot.outbox WHERE attempts = 0 LIMIT @most) AS some_of_them)`,
		args{"most": w.backlog(), "slack": clockSlack, "hour": betweenLooks, "hour_ago": -betweenLooks}, into(&now, &isAskew, &isAsked, &forSink))
	if err != nil || !w.believes(ctx, now) {
		return nil, err
	}
	if isAskew {
		return nil, w.moveTimes(working) // which may take longer than a lease
	}
	if isAsked {
		w.log.Failure(ctx, "taking the sites whose owners have asked", w.startLooks(ctx))
	}
	n = min(n, w.backlog()-forSink, w.brake.allowance(w.cfg.Lease))
	if n <= 0 {
		return nil, nil
	}
	sites, err := w.claimOrDiscover(ctx, now, n, idle)
	if len(sites) > 0 {
		w.brake.claimed()
	}
	return sites, err
}

// claimOrDiscover claims due sites, and fills only the room that is left by discovery. The later a
// candidate is chosen, the more links there are to judge it by.
func (w *worker) claimOrDiscover(ctx context.Context, believed time.Time, n, idle int) ([]string, error) {
	due, err := w.claimDue(ctx, believed, n)
	spare := min(n, idle) - len(due)
	if err != nil || spare <= 0 || len(w.cfg.Discover) == 0 {
		return due, err
	}
	if err := w.discover(ctx, spare); err != nil {
		return due, err
	}
	discovered, err := w.claimDue(ctx, believed, spare)
	return append(due, discovered...), err
}

// isDelivered is true of the row s of sites if its last result has reached the sink. Until then it
// is not visited: if a newer result arrived first, the sink would ignore the older one, and keep
// the pages in its Gone.
const isDelivered = `NOT EXISTS (SELECT 1 FROM lohibot.outbox AS o WHERE o.holds_up = s.site)`

// claimDue claims up to n due sites, or none if the database's clock has leapt ahead of the believed time.
func (w *worker) claimDue(ctx context.Context, believed time.Time, n int) (sites []string, _ error) {
	err := w.db.Write(ctx, `
		UPDATE lohibot.sites SET wake_at = now() + @lease
		WHERE now() < @latest AND site = ANY(ARRAY(
			SELECT site FROM lohibot.sites AS s WHERE wake_at <= now() AND lease_until <= now() AND not_before <= now() AND `+isDelivered+`
			ORDER BY wake_at LIMIT @n FOR UPDATE SKIP LOCKED))
		RETURNING site`,
		args{"lease": w.cfg.Lease, "n": n, "latest": believed.Add(clockSlack)}, appendTo(&sites))
	if err != nil {
		return nil, err
	}
	return sites, nil
}

// A brake holds visits back while their results cannot be stored or delivered. It still lets one
// visit through now and then, as the fault may lie with those results and not with the sink.
type brake struct {
	mu       sync.Mutex
	failures int       // to store or deliver a result, since the sink last accepted one
	accepted time.Time // when it did
	probed   time.Time // when a site was last claimed in spite of the failures
}

const failuresToBrake = 3

func (b *brake) succeeded() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failures, b.accepted, b.probed = 0, time.Now(), time.Time{}
}

// failed counts a failure, and returns how long ago the sink last accepted a result.
func (b *brake) failed() time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failures++
	return time.Since(b.accepted)
}

// allowance returns how many sites may be claimed now.
func (b *brake) allowance(betweenProbes time.Duration) int {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.failures < failuresToBrake:
		return math.MaxInt
	case time.Since(b.probed) >= betweenProbes:
		return 1
	}
	return 0
}

func (b *brake) claimed() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failures >= failuresToBrake {
		b.probed = time.Now()
	}
}

// passedOver lets another site through at once, as the one that was claimed needs no visit.
func (b *brake) passedOver() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.probed = time.Time{}
}
