package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/lohisoft/lohibot/examples/internal/demoweb"
	"github.com/lohisoft/lohibot/examples/internal/monitor"
)

// startFollowing keeps the index as a copy of what the fleet has stored, until ctx ends. It
// returns when the index may be served: the waiting opt-outs are applied, or cannot be had.
func (e *engine) startFollowing(ctx context.Context, jobs *errgroup.Group) {
	trying, failed := context.WithCancel(ctx)
	defer failed()
	jobs.Go(func() error { return e.follow(ctx, failed) })
	select {
	case <-e.follower.Ready():
	case <-trying.Done():
	}
}

func (e *engine) follow(ctx context.Context, failed func()) error {
	for {
		site, err := e.siteNotImported(ctx)
		if site != "" {
			return fmt.Errorf("the index has pages of %s, which the fleet does not know, and following would drop them: run fleet import first, or start with a new index", site)
		}
		if err == nil || ctx.Err() != nil {
			break
		}
		e.log.Warn("the index cannot be compared with the fleet yet", "err", err)
		failed()
		sleep(ctx, 3*time.Second)
	}
	if own, err := e.list.Status(ctx); err == nil && own.Sites > 0 {
		e.log.Warn("the file still has a crawl list of its own, whose memories the fleet's opt-outs do not erase; a new -db has none, and fills by itself")
	}
	return e.follower.Follow(ctx, e.index, e.log)
}

// siteNotImported returns a site that was crawled into the index and that the fleet has never had, or "".
func (e *engine) siteNotImported(ctx context.Context) (string, error) {
	if position, err := e.index.Position(ctx); err != nil || position != "" {
		return "", err
	}
	for after := ""; ; {
		sites, err := e.index.Sites(ctx, after, 1000)
		if err != nil || len(sites) == 0 {
			return "", err
		}
		limited, cancel := context.WithTimeout(ctx, 10*time.Second) // the pages wait for this
		listed, err := e.follower.List.Trust(limited, sites...)
		cancel()
		if err != nil {
			return "", err
		}
		for _, after = range sites {
			if _, isListed := listed[after]; isListed || slices.Contains(demoweb.Sites, after) {
				continue
			}
			if history, err := e.follower.List.History(ctx, after); err != nil {
				return "", err
			} else if len(history.Visits)+len(history.Exclusions) == 0 {
				return after, nil
			}
		}
	}
}

// followerProgress is the progress that the pages show. It shows none while the follower is under 2
// seconds behind.
func (e *engine) followerProgress() (done, sites int) {
	if p := e.follower.Progress(); p.Lag > 2*time.Second {
		return p.Done, p.Total
	}
	return 0, 0
}

// watchFollower adds its gauges, and returns its checks.
func (e *engine) watchFollower() []monitor.Check {
	e.monitor.Gauge("lohibot_follower_lag_seconds", "Time since the index last had all that the fleet had stored.",
		func() float64 { return e.follower.Progress().Lag.Seconds() })
	e.monitor.Gauge("lohibot_follower_sites_left", "Sites that the index has still to catch up with.",
		func() float64 { p := e.follower.Progress(); return float64(p.Total - p.Done) })
	return []monitor.Check{
		{IsOptional: true, Failure: "the fleet's database cannot be read", Test: func(ctx context.Context) error {
			_, err := e.follower.List.History(ctx, noSite)
			return err
		}},
		{IsOptional: true, Failure: "following the fleet fails; the log says why", Test: func(context.Context) error { return e.follower.Progress().Err }},
	}
}
