package list

import (
	"context"

	"github.com/lohisoft/lohibot/crawler"
)

// followMove lists the site that a seed has moved to, and unlists any earlier target. If a
// discovered site moves, its target only gets a vote, or a redirect would be a way round
// Config.Discover and Config.MaxSites.
func (w *worker) followMove(ctx context.Context, l *lease, r *crawler.Result) error {
	target := crawler.SiteOf(r.MovedTo)
	if target == "" && !l.hasTargets {
		return nil
	}
	var before *crawler.Outcome // nil if the site has been taken since
	params := args{"site": l.site, "epoch": l.epoch}
	err := w.db.Read(ctx, `SELECT coalesce(outcome, '') FROM lohibot.sites WHERE site = @site AND epoch = @epoch`, params, into(&before))
	if err != nil || before == nil || target == "" && !isBack(r, *before) {
		return err
	}
	if target == "" { // the site is back, so withdraw its vote for the site that it had moved to
		if err := w.db.Write(ctx, `DELETE FROM lohibot.votes WHERE `+inTurn+` AND source = @site AND `+isCurrent, params, nil); err != nil {
			return err
		}
	}
	if target != "" && !l.discovered && l.seed.Moves < crawler.MaxMoves {
		if _, err := w.addSites(ctx, seedsBySite{target: r.MovedTo}, l.seed.Moves+1, l.site); err != nil {
			return err
		}
	}
	return w.releaseTargets(ctx, l.site, target)
}

// isBack reports whether a seed that had moved answers for itself again. A page shows
// that, also one that may not be stored. A 404 or a wall may be an outage, so it must come twice.
func isBack(r *crawler.Result, before crawler.Outcome) bool {
	hasAnswered := func(o crawler.Outcome) bool { return o == crawler.Completed || o == crawler.Walled }
	hasPage := len(r.Records) > 0 || r.Outcome == crawler.Completed && r.Err == nil
	return hasPage || hasAnswered(r.Outcome) && hasAnswered(before)
}

// releaseTargets unlists the sites that are listed only because site had moved there, except keep.
// A target that another site has also moved to stays, led by that site.
//
// Call it both after unlisting site and after listing its target, so that if the two race,
// the later call cleans up.
func (l *List) releaseTargets(ctx context.Context, site, keep string) error {
	const (
		isTarget = `led_by = @site AND moves > 0 AND (site <> @keep OR (SELECT seed FROM lohibot.sites WHERE site = @site) IS NULL)`
		heir     = `(
			SELECT min(v.source) FROM lohibot.votes AS v JOIN lohibot.sites AS mover ON mover.site = v.source
			WHERE v.target = s.site AND v.source <> @site AND mover.outcome = 'moved' AND mover.moves < s.moves AND (mover.moves > 0 OR mover.led_by = ''))`
	)
	var targets []string
	err := l.db.Write(ctx, `
		UPDATE lohibot.sites AS s SET led_by = `+heir+` WHERE `+isTarget+` AND `+inTurn+` AND `+heir+` IS NOT NULL;
		SELECT site FROM lohibot.sites WHERE `+isTarget,
		args{"site": site, "keep": keep}, appendTo(&targets))
	if err != nil {
		return err
	}
	for _, target := range targets {
		if _, err := l.unlist(ctx, target, false); err != nil {
			return err
		}
	}
	return nil
}
