package fleet

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	addBatch     = 5000
	maxBadListed = 100
)

// Added says what became of the seeds given to [Fleet.Add].
type Added struct {
	New      int                  // sites put on the list, or given a new seed
	Known    int                  // seeds whose site was on it
	Bad      int                  // seeds that name no site
	FirstBad []*crawler.SeedError // up to 100 of those
}

// Add puts the site of each seed on the list, due now. A site that is already
// there keeps its seed, unless that came from a move, or its last visit found
// it unreachable or opted out. Only the seeds' URLs count.
//
// Add commits in batches, so after an error some sites are on the list, and
// adding them again is harmless.
func (f *Fleet) Add(ctx context.Context, seeds iter.Seq2[crawler.Seed, error]) (Added, error) {
	var added Added
	if err := f.check(ctx); err != nil {
		return added, err
	}
	var batch entries
	flush := func() error {
		tag, err := f.pool.Exec(ctx, addSites, batch.sites, batch.seeds, 0)
		if err == nil {
			added.New += int(tag.RowsAffected())
			added.Known += len(batch.sites) - int(tag.RowsAffected())
		}
		batch = entries{}
		return fail(err)
	}
	for seed, err := range seeds {
		if err == nil {
			err = batch.add(seed.URL)
		}
		if bad, ok := errors.AsType[*crawler.SeedError](err); ok {
			if added.Bad++; added.Bad <= maxBadListed {
				added.FirstBad = append(added.FirstBad, bad)
			}
		} else if err != nil {
			err = errors.Join(fmt.Errorf("fleet: reading seeds: %w", err), flush())
			return added, err
		}
		if len(batch.sites) == addBatch {
			if err := flush(); err != nil {
				return added, err
			}
		}
	}
	err := flush()
	return added, err
}

// entries are rows for addSites.
type entries struct{ sites, seeds []string }

// add keeps a seed in ASCII, whatever bytes it was typed in.
func (e *entries) add(seed string) error {
	u, bare, err := weburl.Typed(seed)
	if err != nil {
		return &crawler.SeedError{Text: seed, Err: err}
	}
	if seed = string(u); bare {
		seed = strings.TrimPrefix(seed, "https://")
	}
	e.sites, e.seeds = append(e.sites, weburl.Site(u.Host())), append(e.seeds, seed)
	return nil
}

// addSites takes rows in one order, so that two at once cannot deadlock.
const addSites = `
	INSERT INTO lohibot.sites AS s (site, seed, moves, due_at, wake_at)
	SELECT DISTINCT ON (site) site, seed, $3::int, now(), now()
	FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS given (site, seed, n)
	ORDER BY site, n
	ON CONFLICT (site) DO UPDATE
	SET seed = excluded.seed, moves = excluded.moves, put_off = 0,
		due_at = CASE WHEN s.seed IS NULL THEN now() ELSE greatest(now(), s.resets_at) END,
		wake_at = CASE WHEN s.seed IS NULL THEN now() ELSE greatest(now(), s.resets_at) END
	WHERE s.seed IS NULL OR excluded.moves = 0 AND (s.moves > 0 OR s.seed <> excluded.seed AND s.outcome IN ('unreachable', 'opted-out'))`
