package list

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/internal/panics"
	"github.com/lohisoft/lohibot/internal/pause"
)

// The priorities of the outbox, which River's jobs take over.
const (
	purgePriority    = 1
	revisionPriority = 2
	resultPriority   = 3
)

// A courier takes the results of the outbox to a sink.
type courier struct {
	*List
	sink  crawler.Sink
	lease time.Duration
	log   *driver.Log
	brake brake

	handover handover
}

func (c *courier) Deliver(ctx context.Context, id int64) error {
	ctx, done := pause.Outlive(ctx, afterStop)
	defer done()
	return c.deliver(ctx, id)
}

func (c *courier) deliver(ctx context.Context, id int64) error {
	var (
		packed   []byte
		started  time.Time
		refusals int
	)
	err := c.db.Read(ctx, `SELECT result, started, attempts FROM lohibot.outbox WHERE id = @id`, args{"id": id}, into(&packed, &started, &refusals))
	if err != nil || packed == nil { // another worker has delivered it
		return err
	}
	if err := c.put(ctx, packed, started, refusals > 0); err != nil {
		// If the sink keeps refusing this result while it accepts others, let the site be visited again: a
		// new result may be accepted.
		isAtFault := c.brake.failed() <= driver.RetryAfter(c.lease, refusals) && refusals >= failuresToBrake
		return errors.Join(err, c.db.Write(ctx, `
			UPDATE lohibot.outbox SET attempts = attempts + 1, holds_up = CASE WHEN NOT @is_at_fault THEN holds_up END WHERE id = @id`,
			args{"id": id, "is_at_fault": isAtFault}, nil))
	}
	c.brake.succeeded()
	return c.db.Write(ctx, `DELETE FROM lohibot.outbox WHERE id = @id`, args{"id": id}, nil)
}

func (c *courier) put(ctx context.Context, packed []byte, started time.Time, isLate bool) error {
	ctx, cancel := context.WithTimeout(ctx, c.lease) // a Put that hangs would block every purge
	defer cancel()
	r, err := c.handover.unpack(packed)
	if err != nil {
		return err
	}
	r.Started = started
	r.Purge = slices.DeleteFunc(r.Purge, isRegistrySuffix)
	if isLate && len(r.Purge) > 0 {
		if err := c.dropUndonePurges(ctx, r); err != nil {
			return err
		}
	}
	if _, err := c.dropOptedOut(ctx, r); err != nil {
		return err
	}
	trust, err := c.Trust(ctx, r.Site)
	if err != nil {
		return err
	}
	if value, isListed := trust[r.Site]; isListed {
		r.Trust = max(value, leastTrust)
	}
	panicked := panics.Catch(func() { err = c.sink.Put(ctx, r) })
	if err := errors.Join(err, panicked); err != nil {
		return fmt.Errorf("storing %s: %w", r.Site, err)
	}
	return nil
}

// deliverAll delivers the rows that meet a condition, and stops at the first that fails.
func (c *courier) deliverAll(ctx context.Context, condition string, params args) error {
	var ids []int64
	if err := c.db.Read(ctx, `SELECT id FROM lohibot.outbox WHERE `+condition+` ORDER BY priority, attempts, id`, params, appendTo(&ids)); err != nil {
		return err
	}
	for _, id := range ids {
		if err := c.deliver(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// deliverRest delivers what the last visits have left, once the driver has stopped.
func (c *courier) deliverRest(stopped context.Context) {
	ctx, done := pause.Outlive(stopped, afterStop)
	defer done()
	c.log.Failure(ctx, "results are left for the next start", c.deliverAll(ctx, `attempts = 0`, nil))
}

// dropUndonePurges spares the domains that were opted in after r started, as
// they may have been crawled again. All others stay in r.Purge, also those that
// only a Guard knows to have opted out.
func (l *List) dropUndonePurges(ctx context.Context, r *crawler.Result) error {
	var undone []string
	err := l.db.Read(ctx, `SELECT domain FROM lohibot.opt_ins WHERE domain = ANY(@purge) AND since >= @started`,
		args{"purge": r.Purge, "started": r.Started}, appendTo(&undone))
	r.Purge = slices.DeleteFunc(r.Purge, func(domain string) bool { return slices.Contains(undone, domain) })
	return err
}
