package list

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	addBatch     = 5000
	maxBadListed = 100
)

// Added says what became of the seeds given to [List.Add].
type Added struct {
	New      int                  // sites put on the list, or given a new seed
	Known    int                  // seeds whose site was on it
	Bad      int                  // seeds that name no site
	FirstBad []*crawler.SeedError // up to 100 of those
}

// Add puts the site of each seed on the list, due now. A site that is already
// there keeps its seed, unless the crawl found the site itself (by a redirect or a link), or
// its last visit ended as unreachable or opted out. Only the seeds' URLs count.
//
// Add commits in batches, so after an error some sites are on the list, and
// adding them again is harmless.
func (l *List) Add(ctx context.Context, seeds iter.Seq2[crawler.Seed, error]) (Added, error) {
	var added Added
	batch, inBatch := seedsBySite{}, 0
	flush := func() error {
		n, err := l.addSites(ctx, batch, 0, "")
		if err == nil {
			added.New += n
			added.Known += inBatch - n
		}
		batch, inBatch = seedsBySite{}, 0
		return l.wrap(err)
	}
	for seed, err := range seeds {
		if err == nil {
			err = batch.add(seed.URL)
		}
		bad, isBad := errors.AsType[*crawler.SeedError](err)
		switch {
		case isBad:
			added.Bad++
			if added.Bad <= maxBadListed {
				added.FirstBad = append(added.FirstBad, bad)
			}
		case err != nil:
			err = errors.Join(l.wrap(fmt.Errorf("reading seeds: %w", err)), flush())
			return added, err
		default:
			inBatch++
		}
		if inBatch == addBatch {
			if err := flush(); err != nil {
				return added, err
			}
		}
	}
	err := flush()
	return added, err
}

type seedsBySite map[string]string

// add keeps a site's first seed, in ASCII, whatever bytes it was typed in.
func (s seedsBySite) add(seed string) error {
	u, bare, err := weburl.Typed(seed)
	if err != nil {
		return &crawler.SeedError{Text: seed, Err: err}
	}
	seed = string(u)
	if bare {
		seed = strings.TrimPrefix(seed, "https://")
	}
	if site := weburl.Site(u.Host()); s[site] == "" {
		s[site] = seed
	}
	return nil
}

// inTurn is an SQL condition that is always true. Its purpose is to lock the one row of
// totals, so that scripts which change many sites or votes take turns and cannot deadlock.
const inTurn = `(SELECT true FROM lohibot.totals FOR UPDATE)`

// addSites puts seeds on the list: those given to Add, or the new address of the
// site ledBy, which has moved. It returns how many sites were new or got a new seed.
// A person's seed wins over one that the list found, and only a person brings a
// removed site back.
func (l *List) addSites(ctx context.Context, seeds seedsBySite, moves int, ledBy string) (int, error) {
	const due = `CASE WHEN s.seed IS NULL THEN greatest(now(), coalesce(s.due_at, now())) ELSE greatest(now(), s.resets_at) END`
	var changed []bool
	err := l.db.Write(ctx, `
		INSERT INTO lohibot.sites AS s (site, seed, moves, led_by, due_at, wake_at, set_at)
		SELECT key, value, @moves, @led_by, now(), now(), now() FROM json_each_text(@seeds) WHERE `+inTurn+` ORDER BY key
		ON CONFLICT (site) DO UPDATE
		SET seed = excluded.seed, moves = excluded.moves, led_by = excluded.led_by, removed = false, put_off = 0,
			due_at = `+due+`, wake_at = `+due+`
		WHERE (s.seed IS NULL AND NOT s.removed) OR (excluded.moves = 0 AND (
			s.removed OR s.moves > 0 OR s.led_by <> '' OR (s.seed <> excluded.seed AND s.outcome IN ('unreachable', 'opted-out'))))
		RETURNING true;

		UPDATE lohibot.sites SET not_admitted = false, due_at = now(), wake_at = now() WHERE site = ANY(@sites) AND not_admitted AND seed IS NOT NULL;
		UPDATE lohibot.trust SET candidate = false WHERE site = ANY(@sites) AND candidate`,
		args{"seeds": seeds, "sites": slices.Collect(maps.Keys(seeds)), "moves": moves, "led_by": ledBy}, appendTo(&changed))
	return len(changed), err
}
