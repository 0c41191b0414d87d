package list

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/schedule"
)

// finish commits the result, if nobody has taken the site since, and delivers it.
func (w *worker) finish(ctx context.Context, l *lease, r *crawler.Result) error {
	now := l.now()
	standing := w.standingAfter(l, r, now)
	if standing.IsDead() && standing.LastFailed.Equal(now) {
		r.Replace, r.Memory = true, "" // it has no records, so the sink drops the site's pages
	}
	r.Started = l.started

	var id int64
	err := retry(ctx, func() error {
		ctx, cancel := context.WithTimeout(ctx, w.cfg.Lease)
		defer cancel()
		if _, err := w.dropOptedOut(ctx, r); err != nil {
			return err
		}
		if err := w.followMove(ctx, l, r); err != nil {
			return err
		}
		if err := w.vote(ctx, l, r); err != nil {
			return err
		}
		return w.commit(ctx, l, r, standing, &id)
	})
	if err != nil {
		return fmt.Errorf("the result is lost: %w", err)
	}
	if id == 0 {
		return fmt.Errorf("the result is dropped: %w", errLeaseLost)
	}
	if len(r.Records) > 0 {
		w.report(ctx, "noting that the network works", w.noteAnswer(ctx, l))
	}
	return w.deliver(ctx, id, r)
}

// noteAnswer writes about once a minute for the whole list, so that visits need not take turns at the row.
func (w *worker) noteAnswer(ctx context.Context, l *lease) error {
	gap := min(w.cfg.Interval/2, time.Minute)
	if l.now().Sub(l.anyAnswerAt) <= gap {
		return nil
	}
	return w.db.Write(ctx, `
		UPDATE lohibot.totals SET answered_at = now()
		WHERE (SELECT true FROM lohibot.totals WHERE answered_at < now() + @back FOR UPDATE SKIP LOCKED)`,
		args{"back": -gap}, nil)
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

// followMove lists the site that a seed has moved to. The target of a
// discovered site only gets a vote, or a redirect would be a way round
// Config.Discover and Config.MaxSites.
func (w *worker) followMove(ctx context.Context, l *lease, r *crawler.Result) error {
	site := crawler.SiteOf(r.MovedTo)
	if site == "" || l.discovered || l.seed.Moves >= crawler.MaxMoves {
		return nil
	}
	_, err := w.addSites(ctx, seedsBySite{site: r.MovedTo}, l.seed.Moves+1, l.site)
	return err
}

// commit sets id to the result's row in the outbox. If the site has another
// epoch by now, only its wait is stored.
func (w *worker) commit(ctx context.Context, l *lease, r *crawler.Result, s schedule.Standing, id *int64) error {
	forSink := *r
	forSink.Memory = "" // only the list needs it, and one copy is easier to erase
	packed, err := forSink.Pack()
	if err != nil {
		return err
	}
	now := l.now()
	due, _, _ := w.policy.Next(s, now)
	const isCurrent = `EXISTS (SELECT 1 FROM lohibot.sites WHERE site = @site AND epoch = @epoch)`
	return w.db.Write(ctx, `
		UPDATE lohibot.sites SET not_before = greatest(not_before, now() + @wait) WHERE site = @site;

		UPDATE lohibot.sites
		SET lease_until = now(), outcome = @outcome, not_admitted = false,
			due_at = greatest(not_before, now() + @until_due), wake_at = greatest(not_before, now() + @until_due),
			spent = @spent, resets_at = now() + @until_reset, put_off = @retries, unchanged = @unchanged,
			first_failed = @first_failed, last_failed = @last_failed, dead_for = @dead_for
		WHERE site = @site AND epoch = @epoch;

		UPDATE lohibot.visits SET outcome = @outcome, error = @detail, pages = @pages WHERE site = @site AND epoch = @epoch AND `+isCurrent+`;

		DELETE FROM lohibot.memories WHERE site = @site AND `+isCurrent+`;
		INSERT INTO lohibot.memories (site, memory) SELECT @site, @memory WHERE @memory <> '' AND `+isCurrent+`;
		DELETE FROM lohibot.mentions WHERE site = @site AND NOT (host = ANY(@mentions)) AND `+isCurrent+`;
		INSERT INTO lohibot.mentions (host, site) SELECT value, @site FROM json_array_elements_text(@mentions) WHERE `+isCurrent+` ON CONFLICT DO NOTHING;

		INSERT INTO lohibot.outbox (result, started, due_at) SELECT @result, @started, now() + @lease WHERE `+isCurrent+` RETURNING id`,
		args{
			"site": l.site, "epoch": l.epoch, "started": l.started, "lease": w.cfg.Lease,
			"wait": max(s.NotBefore.Sub(now), w.policy.Delay), "until_due": due.Sub(now), "until_reset": s.ResetsAt.Sub(now),
			"spent": s.Spent, "retries": s.Retries, "unchanged": s.Unchanged,
			"first_failed": toStored(s.FirstFailed), "last_failed": toStored(s.LastFailed), "dead_for": s.DeadFor,
			"outcome": string(r.Outcome), "detail": detail(r.Err), "pages": len(r.Records), "result": packed,
			"memory": string(r.Memory), "mentions": mentions(r),
		}, into(id))
}

// detail makes an error, which may quote a server's bytes, fit for a text column.
func detail(err error) string {
	if err == nil {
		return ""
	}
	return strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf("%.500s", err), "\x00", ""), "?")
}
