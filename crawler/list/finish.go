package list

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/crawler/schedule"
	"github.com/lohisoft/lohibot/internal/pause"
)

// finish commits the result, unless another worker has taken the site since. It retries for as long
// as the database is down. If the database is up but refuses this result, it gives up after
// Config.Lease.
func (w *worker) finish(ctx context.Context, l *lease, r *crawler.Result) error {
	now := l.now()
	standing := w.standingAfter(l, r, now)
	if standing.IsDead() && standing.LastFailed.Equal(now) {
		r.Replace, r.Memory = true, "" // it has no records, so the sink drops the site's pages
	}
	r.Started = l.stamp

	refusedSince := time.Now()
	for failures := 1; ; failures++ {
		err := w.store(ctx, l, r, standing)
		if err == nil || errors.Is(err, errLeaseLost) {
			return err
		}
		w.log.Failure(ctx, "committing a result", err, slog.String("site", l.site))
		if w.holdOn(ctx, l) != nil {
			refusedSince = time.Now()
		} else if failures >= failuresToBrake && time.Since(refusedSince) >= w.cfg.Lease {
			return w.giveUp(ctx, l, standing, err)
		}
		if pause.For(ctx, min(driver.BackOff(failures), w.cfg.Lease/4)) != nil {
			return fmt.Errorf("the result is lost: %s", err.Error()) // not wrapped, as a stop's errors are not logged
		}
	}
}

func (w *worker) store(ctx context.Context, l *lease, r *crawler.Result, standing schedule.Standing) error {
	ctx, cancel := context.WithTimeout(ctx, w.cfg.Lease)
	defer cancel()
	remembered := revisit.Hosts(string(r.Memory)) // kept for the commit, as this unzips a part of the Memory
	dropped, err := w.optOutsIn(ctx, r, remembered)
	if err != nil {
		return err
	}
	if len(dropped) > 0 {
		erasureOf(dropped).fromResult(r)
		remembered = revisit.Hosts(string(r.Memory))
	}
	if err := w.followMove(ctx, l, r); err != nil {
		return err
	}
	if err := w.vote(ctx, l, r); err != nil {
		return err
	}
	forSink := *r
	forSink.Memory = "" // only the list needs it, and one copy is easier to erase
	packed, err := forSink.Pack()
	if err != nil {
		return err
	}
	if err := w.commit(ctx, l, r, packed, remembered, standing); err != nil {
		return err
	}
	w.log.Failure(ctx, "erasing what opted out during a commit", w.eraseLateOptOuts(ctx, r, l.lastPurge, dropped))
	if len(r.Records) > 0 {
		w.log.Failure(ctx, "noting that the network works", w.noteAnswer(ctx, l))
	}
	w.handover.keep(packed, &forSink) // last, as the sink may change what r shares with it
	return nil
}

// holdOn keeps the site from being visited again while its result waits to be committed.
func (w *worker) holdOn(ctx context.Context, l *lease) error {
	ctx, cancel := context.WithTimeout(ctx, w.cfg.Lease)
	defer cancel()
	return w.db.Write(ctx, `UPDATE lohibot.sites SET lease_until = now() + @lease WHERE site = @site AND epoch = @epoch`,
		args{"site": l.site, "epoch": l.epoch, "lease": w.storedLease()}, nil)
}

// giveUp leaves the site alone for an interval. A visit before that would spend its budget on the same result.
func (w *worker) giveUp(ctx context.Context, l *lease, s schedule.Standing, cause error) error {
	w.brake.failed()
	lost := fmt.Errorf("the result is lost, as the database refuses it: %w", cause)
	return errors.Join(lost,
		w.postpone(ctx, l, max(w.cfg.Interval, s.NotBefore.Sub(l.now())), false),
		w.db.Write(ctx, `UPDATE lohibot.visits SET error = @detail WHERE site = @site AND epoch = @epoch`,
			args{"site": l.site, "epoch": l.epoch, "detail": detail(lost)}, nil))
}

// noteAnswer records that a site has answered, which shows that the network works. It writes about
// once a minute for the whole list, so that visits do not queue for the one row.
func (w *worker) noteAnswer(ctx context.Context, l *lease) error {
	gap := min(w.cfg.Interval/2, time.Minute)
	if l.now().Sub(l.anyAnswerAt) <= gap {
		return nil
	}
	return w.db.Write(ctx, `
		UPDATE lohibot.totals SET answered_at = now()
		WHERE (SELECT true FROM lohibot.totals WHERE answered_at NOT BETWEEN now() + @back AND now() + @slack FOR UPDATE SKIP LOCKED)`,
		args{"back": -gap, "slack": clockSlack}, nil)
}

func (w *worker) standingAfter(l *lease, r *crawler.Result, now time.Time) schedule.Standing {
	before := l.standing
	if l.anyAnswerAt.Before(before.LastFailed) {
		// No other site has answered since this one last failed, so the fault may be ours.
		before.LastFailed = time.Time{}
	}
	byStoredClock := *r
	byStoredClock.NotBefore = now.Add(max(time.Until(r.NotBefore), 0))
	after := w.policy.After(before, &byStoredClock, now)
	if l.metOutage {
		after.Due = after.Due.Add(w.cfg.Lease) // other sites go first, as they may show that the network works
	}
	return after
}

// storeMemory is a part of a script. It sets a site's @memory and @mentions, unless the site has another epoch by now.
const storeMemory = `
	DELETE FROM lohibot.memories WHERE site = @site AND ` + isCurrent + `;
	INSERT INTO lohibot.memories (site, memory) SELECT @site, @memory WHERE @memory <> '' AND ` + isCurrent + `;
	DELETE FROM lohibot.mentions WHERE site = @site AND NOT (host = ANY(@mentions)) AND ` + isCurrent + `;
	INSERT INTO lohibot.mentions (host, site) SELECT value, @site FROM unnest(CAST(@mentions AS text[])) AS value WHERE ` + isCurrent + ` ON CONFLICT DO NOTHING;`

// commit puts the result in the outbox. If the site has another epoch by now, only its wait is stored.
func (w *worker) commit(ctx context.Context, l *lease, r *crawler.Result, packed []byte, remembered []string, s schedule.Standing) error {
	now := l.now()
	due, _, _ := w.policy.Next(s, now)
	priority := resultPriority
	if len(r.Purge) > 0 {
		priority = purgePriority
	}
	var isStored bool
	err := w.db.Write(ctx, moveSiteBack+`
		UPDATE lohibot.sites SET not_before = greatest(not_before, now() + @wait), `+timesAreSetNow+` WHERE site = @site;

		UPDATE lohibot.sites
		SET lease_until = now(), outcome = @outcome, not_admitted = false,
			due_at = greatest(not_before, now() + @until_due), wake_at = greatest(not_before, now() + @until_due),
			spent = @spent, resets_at = now() + @until_reset, put_off = @retries, unchanged = @unchanged,
			first_failed = @first_failed, last_failed = @last_failed, dead_for = @dead_for
		WHERE site = @site AND epoch = @epoch;

		UPDATE lohibot.visits SET outcome = @outcome, error = @detail, pages = @pages WHERE site = @site AND epoch = @epoch AND `+isCurrent+`;
		`+endRecord+`;

		`+storeMemory+`

		INSERT INTO lohibot.outbox (result, started, priority, holds_up) SELECT @result, @started, @priority, @site WHERE `+isCurrent+` RETURNING true`,
		args{
			"site": l.site, "epoch": l.epoch, "started": l.stamp, "priority": priority, "slack": clockSlack,
			"wait": max(s.NotBefore.Sub(now), w.policy.Delay), "until_due": due.Sub(now), "until_reset": s.ResetsAt.Sub(now),
			"spent": s.Spent, "retries": s.Retries, "unchanged": s.Unchanged,
			"first_failed": toStored(s.FirstFailed), "last_failed": toStored(s.LastFailed), "dead_for": s.DeadFor,
			"outcome": string(r.Outcome), "detail": detail(r.Err), "pages": len(r.Records), "result": packed,
			"memory": string(r.Memory), "mentions": mentionsOf(remembered), "last_line": l.record.lastLine(),
		}, into(&isStored))
	if err == nil && !isStored {
		return fmt.Errorf("the result is dropped: %w", errLeaseLost)
	}
	return err
}

// detail makes an error, which may quote a server's bytes, fit for a text column.
func detail(err error) string {
	if err == nil {
		return ""
	}
	return strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf("%.500s", err), "\x00", ""), "?")
}
