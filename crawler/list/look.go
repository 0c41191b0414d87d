package list

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/panics"
	"github.com/lohisoft/lohibot/internal/pause"
)

// A look is the reading of robots.txt that LookAgain asks for. Its row in the table
// looks stays for an hour after that, and so keeps the next one out. Whoever can
// add a row is not trusted, so the worker applies each rule again.

// lookSlots is how many looks a worker has open. They are not the visits' slots, so neither can keep the other waiting.
const lookSlots = 16

type looks struct {
	ctx     context.Context // ends with Work's; a look that is stopped is made again
	slots   chan struct{}
	running sync.WaitGroup
}

// hasLooks is true if startLooks has something to do. The last case is a clock that has gone back.
const (
	isLookOver = `looked_at < now() + @hour_ago OR looked_at > now() + @hour`
	hasLooks   = `EXISTS (SELECT 1 FROM lohibot.looks WHERE looked_at IS NULL OR ` + isLookOver + `)`
)

// startLooks takes the sites whose owners have asked, as far as it may have them now.
func (w *worker) startLooks(ctx context.Context) error {
	var sites []string
	err := w.db.Write(ctx, `
		DELETE FROM lohibot.looks WHERE `+isLookOver+` OR (looked_at IS NULL AND (SELECT seed FROM lohibot.sites WHERE site = lohibot.looks.site) IS NULL);
		SELECT site FROM lohibot.looks AS s WHERE looked_at IS NULL AND `+isDelivered+`
			AND EXISTS (SELECT 1 FROM lohibot.sites WHERE site = s.site AND lease_until <= now() AND not_before <= now())
		ORDER BY id LIMIT @most`,
		args{"hour": betweenLooks, "hour_ago": -betweenLooks, "most": lookSlots - len(w.looks.slots)}, appendTo(&sites))
	if err != nil {
		return err
	}
	for _, site := range sites {
		if _, err := w.cfg.Crawler.OptOut.Match(site); err != nil {
			return err
		}
		v := &visit{worker: w, renewed: time.Now()}
		if v.own, err = w.take(ctx, site, false); err != nil {
			return err
		}
		if v.own == nil {
			continue
		}
		w.looks.slots <- struct{}{}
		w.looks.running.Go(func() {
			w.log.Failure(w.looks.ctx, "reading robots.txt again", v.look(w.looks.ctx), slog.String("site", site))
			<-w.looks.slots
		})
	}
	return nil
}

// look gives the site back unless the database fails. The lease then runs out, and the look is made again.
func (v *visit) look(ctx context.Context) error {
	l := v.own
	var isAsked bool // another worker may have had the site since it was chosen
	err := v.db.Read(ctx, `
		SELECT true, coalesce((SELECT memory FROM lohibot.memories WHERE site = @site), '')
		FROM lohibot.looks AS s WHERE site = @site AND looked_at IS NULL AND `+isDelivered,
		args{"site": l.site}, into(&isAsked, &l.seed.Memory))
	if err != nil {
		return err
	}
	var r *crawler.Result
	var failure error
	if isAsked {
		panicked := panics.Catch(func() { r, failure = v.readRobots(ctx) })
		failure = errors.Join(failure, panicked)
	}

	ctx, done := pause.Outlive(ctx, afterStop)
	defer done()
	ctx, cancel := context.WithTimeout(ctx, v.cfg.Lease)
	defer cancel()
	v.giveBackBorrowed(ctx)
	if r != nil {
		failure = v.log.Retry(ctx, "committing a result", func(ctx context.Context) error { return v.storeLook(ctx, l, r) })
	}
	ctx, cancel = pause.Outlive(ctx, afterStop) // also if that took all its time, or the site would be asked again and again
	defer cancel()
	if r != nil || failure != nil && v.looks.ctx.Err() == nil {
		err = v.db.Write(ctx, `UPDATE lohibot.looks SET looked_at = now() WHERE site = @site`, args{"site": l.site}, nil)
	}
	if err == nil {
		err = v.giveBack(ctx, l)
	}
	return errors.Join(failure, err)
}

// readRobots returns neither a result nor an error if it was stopped or lost the lease.
func (v *visit) readRobots(ctx context.Context) (*crawler.Result, error) {
	if optedOut, err := v.widestOptOut(ctx, v.own.site); err != nil || optedOut != "" || v.own.seed.URL == "" {
		return &crawler.Result{Site: v.own.site, Memory: v.own.seed.Memory}, err
	}
	if err := v.logStart(ctx, v.own, v.own.site); err != nil {
		return nil, err
	}
	return v.crawl(ctx, v.crawler.LookAgain)
}

// storeLook commits the site's new Memory and wait, and a result if the sink must drop pages.
func (w *worker) storeLook(ctx context.Context, l *lease, r *crawler.Result) error {
	if !r.NotBefore.IsZero() {
		if err := w.noteWait(ctx, l.site, r.NotBefore); err != nil {
			return err
		}
	}
	dropped, err := w.dropOptedOut(ctx, r)
	if err != nil {
		return err
	}
	dropsPages := r.Replace || len(r.Gone) > 0
	params, err := revision(l, *r, dropsPages)
	if err != nil {
		return err
	}
	params["memory"], params["mentions"] = string(r.Memory), mentions(r.Memory)
	if err := w.db.Write(ctx, storeMemory+queueRevision, params, nil); err != nil {
		return err
	}
	if dropsPages {
		w.log.InfoContext(ctx, "robots.txt was read again, and forbids stored pages", "site", l.site, "pages", len(r.Gone), "all", r.Replace)
	}
	w.log.Failure(ctx, "erasing what opted out during a commit", w.eraseLateOptOuts(ctx, r, l.lastPurge, dropped))
	return nil
}
