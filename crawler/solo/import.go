package solo

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/driver"
)

// A Past is what an earlier crawl, with a schedule of its own, knew of a site.
type Past struct {
	Site      string
	LastVisit time.Time // its last request, or later; zero if it has had none
	Spent     int       // the requests that count against its budget until one interval after LastVisit
	Finished  bool      // it needs no visit until one interval after LastVisit
	NotBefore time.Time // the end of its wait, if any
}

// Import takes over the budgets and waits of an earlier crawl. It puts no site on the list, so call
// Add afterwards. Interval is the [Config.Interval] that you will work with.
//
// Import never shortens a wait or gives budget back, so after a crash it can be
// repeated. When it returns, all is on the disk and the old record can go.
func (l *List) Import(ctx context.Context, interval time.Duration, sites iter.Seq2[Past, error]) error {
	if interval <= 0 {
		return errors.New("solo: Import needs an interval of more than zero")
	}
	if err := l.db.setInterval(ctx, interval); err != nil {
		return wrap(err)
	}
	for past, err := range sites {
		if err == nil {
			err = l.importSite(ctx, interval, past)
		}
		if err != nil {
			return fmt.Errorf("solo: importing: %w", err)
		}
	}
	// Force the imported rows to disk. The update is needed because SQLite syncs only a commit that
	// changes something.
	err := l.db.writer.Exec(ctx, `PRAGMA synchronous = full; UPDATE lohibot_totals SET new_votes = new_votes + 1; PRAGMA synchronous = normal`)
	return wrap(err)
}

func (l *List) importSite(ctx context.Context, interval time.Duration, past Past) error {
	site, err := crawler.Seed{URL: "http://" + past.Site}.Site()
	if err != nil {
		return err
	}
	return l.db.Write(ctx, `
		INSERT INTO lohibot.sites (site) VALUES (@site) ON CONFLICT DO NOTHING;
		UPDATE lohibot.sites SET not_before = greatest(not_before, @not_before) WHERE site = @site;

		INSERT INTO lohibot.visits (site, epoch, worker, via, started_at, requests)
		SELECT site, 1, '', '', @last_visit, @spent FROM lohibot.sites WHERE site = @site AND epoch = 0 AND @last_visit > 0;

		UPDATE lohibot.sites
		SET epoch = greatest(epoch, 1), resets_at = @resets_at, spent = @spent + CASE WHEN resets_at > now() THEN spent ELSE 0 END,
			due_at = CASE WHEN @finished THEN @resets_at ELSE due_at END,
			wake_at = CASE WHEN @finished AND seed IS NOT NULL THEN @resets_at ELSE wake_at END
		WHERE site = @site AND @last_visit > 0 AND resets_at < @resets_at`,
		driver.Args{
			"site": site, "not_before": past.NotBefore, "last_visit": past.LastVisit, "resets_at": past.LastVisit.Add(interval),
			"spent": past.Spent, "finished": past.Finished,
		}, nil)
}
