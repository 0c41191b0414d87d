package list

import (
	"context"

	"github.com/lohisoft/lohibot/crawler"
)

// followMove lists the site that a seed has moved to, and lets go of the one that
// it no longer leads to. The target of a discovered site only gets a vote, or a
// redirect would be a way round Config.Discover and Config.MaxSites.
func (w *worker) followMove(ctx context.Context, l *lease, r *crawler.Result) error {
	target := crawler.SiteOf(r.MovedTo)
	isBack := l.hasTargets && len(r.Records) > 0
	if target == "" && !isBack {
		return nil
	}
	var isOurs bool
	if err := w.db.Read(ctx, `SELECT `+isCurrent, args{"site": l.site, "epoch": l.epoch}, into(&isOurs)); err != nil || !isOurs {
		return err
	}
	if target != "" && !l.discovered && l.seed.Moves < crawler.MaxMoves {
		if _, err := w.addSites(ctx, seedsBySite{target: r.MovedTo}, l.seed.Moves+1, l.site); err != nil {
			return err
		}
	}
	return w.releaseTargets(ctx, l.site, target, l.seed.Moves)
}

// releaseTargets takes off the list the sites that are on it only because site had
// moved there, but for keep. One that another site has moved to stays, as that one's.
func (l *List) releaseTargets(ctx context.Context, site, keep string, moves int) error {
	const (
		isTarget = `led_by = @site AND moves > 0 AND site <> @keep`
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
		if moves < crawler.MaxMoves { // it may have moved on
			if err := l.releaseTargets(ctx, target, "", moves+1); err != nil {
				return err
			}
		}
		if _, err := l.unlist(ctx, target, false); err != nil {
			return err
		}
	}
	return nil
}
