package list

import (
	"context"
	"slices"

	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	// A candidate is a site that has votes but is not on the list yet. It waits while a
	// site with this many times its trust has yet to finish its first visit, as that
	// site may well bring better ones. Otherwise idle workers would take every candidate
	// there is, the worst too.
	trustGap = 20

	fewestKept, mostKept = 10_000, 1_000_000 // candidates
)

// wants reports whether site is under one of the suffixes to discover.
func (w *worker) wants(site string) bool {
	return slices.ContainsFunc(w.cfg.Discover, func(suffix string) bool { return suffix == "all" || weburl.IsUnder(site, suffix) })
}

// discover puts up to n of the best candidates on the list, due now.
func (w *worker) discover(ctx context.Context, n int) error {
	var best []string
	err := w.db.Read(ctx, `
		SELECT site FROM lohibot.trust
		WHERE candidate AND (SELECT sites FROM lohibot.totals) < @max_sites AND received >= (
			SELECT greatest(coalesce(max(`+trustOfSite+`), 0), (SELECT max(received) FROM lohibot.trust WHERE candidate)) / @gap FROM lohibot.sites AS s
			WHERE outcome IS NULL AND seed IS NOT NULL AND due_at <= now() AND not_before <= now())
		ORDER BY received DESC LIMIT @n`,
		args{"max_sites": int64(w.cfg.MaxSites), "gap": float64(trustGap), "n": n}, appendTo(&best))
	if err != nil {
		return err
	}
	for _, site := range best {
		if err := w.promote(ctx, site); err != nil {
			return err
		}
	}
	return nil
}

// promote lists a candidate, unless the list is full. The opt-outs and the
// suffixes may have changed since it got its votes.
func (w *worker) promote(ctx context.Context, site string) error {
	optedOut, err := w.widestOptOut(ctx, site)
	if err != nil {
		return err
	}
	if optedOut != "" || !w.wants(site) {
		return w.dropCandidates(ctx, []string{site})
	}
	return w.db.Write(ctx, `
		INSERT INTO lohibot.sites AS s (site, seed, led_by, due_at, wake_at, set_at)
		SELECT target, target || '/', source, now(), now(), now() FROM lohibot.votes
		WHERE target = @site AND (SELECT sites FROM lohibot.totals FOR UPDATE) < @max_sites
		ORDER BY share DESC LIMIT 1
		ON CONFLICT (site) DO UPDATE SET seed = excluded.seed, moves = 0, led_by = excluded.led_by, due_at = now(), wake_at = now()
		WHERE s.seed IS NULL AND NOT s.removed;

		UPDATE lohibot.trust SET candidate = false
		WHERE site = @site AND EXISTS (SELECT 1 FROM lohibot.sites WHERE site = @site AND (seed IS NOT NULL OR removed))`,
		args{"site": site, "max_sites": int64(w.cfg.MaxSites)}, nil)
}

// trimCandidates keeps as many of the best candidates as the list may have
// sites, within bounds. It must pass over all that it keeps, so it waits until the
// new votes number a tenth of those, which makes its cost per vote constant.
func (w *worker) trimCandidates(ctx context.Context) error {
	keep := min(max(w.cfg.MaxSites, fewestKept), mostKept)
	var newVotes int
	err := w.db.Read(ctx, `SELECT new_votes FROM lohibot.totals`, nil, into(&newVotes))
	if err != nil || newVotes < keep/10 || len(w.cfg.Discover) == 0 {
		return err
	}
	var worst []string
	err = w.db.Read(ctx, `SELECT site FROM lohibot.trust WHERE candidate ORDER BY received DESC LIMIT @most OFFSET @keep`,
		args{"most": mostKept, "keep": keep}, appendTo(&worst))
	if err != nil {
		return err
	}
	for some := range slices.Chunk(worst, 500) {
		if err := w.dropCandidates(ctx, some); err != nil {
			return err
		}
	}
	return w.db.Write(ctx, `UPDATE lohibot.totals SET new_votes = greatest(0, new_votes - @seen)`, args{"seen": newVotes}, nil)
}

// dropCandidates deletes the votes for those of sites that are candidates. A site
// that still links to one votes for it again at its next visit.
func (l *List) dropCandidates(ctx context.Context, sites []string) error {
	return l.db.Write(ctx, `
		DELETE FROM lohibot.votes
		WHERE `+inTurn+` AND target = ANY(@sites) AND (SELECT candidate FROM lohibot.trust WHERE site = target)`,
		args{"sites": sites}, nil)
}
