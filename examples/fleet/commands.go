package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/fleet"
	"github.com/lohisoft/lohibot/examples/internal/crawlflags"
	"github.com/lohisoft/lohibot/examples/internal/history"
	"github.com/lohisoft/lohibot/politeness"
)

func (a *app) migrate(ctx context.Context, _ []string) error {
	if err := a.fleet.Migrate(ctx); err != nil {
		return err
	}
	if err := a.store.Migrate(ctx); err != nil {
		return err
	}
	fmt.Fprintln(a.stdout, "The database is up to date.")
	return nil
}

func (a *app) add(set *flag.FlagSet) action {
	file := crawlflags.SeedsFlag(set)
	return func(ctx context.Context, sites []string) error {
		if len(sites) == 0 && *file == "" {
			return fmt.Errorf("%w: add needs sites or -seeds", crawlflags.ErrUsage)
		}
		seeds, err := crawlflags.Seeds(ctx, sites, *file)
		if err != nil {
			return err
		}
		added, err := a.fleet.Add(ctx, seeds)
		for _, bad := range added.FirstBad {
			fmt.Fprintln(a.stderr, "skipped", bad)
		}
		if err == nil || added.New > 0 {
			fmt.Fprintf(a.stdout, "%d added, %d already listed, %d bad\n", added.New, added.Known, added.Bad)
		}
		return err
	}
}

func (a *app) optOut(ctx context.Context, domains []string) error {
	return a.each(ctx, domains, a.fleet.OptOut, "is excluded on every machine; a worker will purge its records")
}

func (a *app) optIn(ctx context.Context, domains []string) error {
	return a.each(ctx, domains, a.fleet.OptIn, "may be crawled again, an interval after its last request; fleet site tells when")
}

func (a *app) remove(ctx context.Context, sites []string) error {
	return a.each(ctx, sites, a.fleet.Remove, "is off the list; a worker will drop its records")
}

func (a *app) clearWait(ctx context.Context, sites []string) error {
	return a.each(ctx, sites, a.fleet.ClearWait, "has no wait now")
}

func (a *app) makeDue(ctx context.Context, sites []string) error {
	return a.each(ctx, sites, a.fleet.MakeDue, "is due as soon as its budget and its wait allow; fleet site tells when")
}

// each applies change to each domain. It goes on after an error, so that one typo does not block the rest.
func (a *app) each(ctx context.Context, domains []string, change func(context.Context, string) error, done string) (all error) {
	for _, typed := range domains {
		domain, err := politeness.Domain(typed)
		if err == nil {
			err = change(ctx, typed)
		}
		if err != nil {
			all = errors.Join(all, err)
			continue
		}
		fmt.Fprintln(a.stdout, domain, done)
	}
	return all
}

func (a *app) status(set *flag.FlagSet) action {
	asJSON := set.Bool("json", false, "print one JSON object")
	return func(ctx context.Context, _ []string) error {
		s, err := a.fleet.Status(ctx)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return a.statusJSON(s)
		}
		return a.statusTable(s)
	}
}

func (a *app) statusJSON(s fleet.Status) error {
	return json.NewEncoder(a.stdout).Encode(struct {
		Sites       int                     `json:"sites"`
		Visiting    int                     `json:"visiting"`
		Due         int                     `json:"due"`
		Waiting     int                     `json:"waiting"`
		OldestDue   float64                 `json:"oldest_due_seconds"`
		Outcomes    map[crawler.Outcome]int `json:"outcomes"`
		Unvisited   int                     `json:"unvisited"`
		Candidates  int                     `json:"candidates"`
		OptedOut    int                     `json:"opted_out"`
		Undelivered int                     `json:"undelivered"`
	}{s.Sites, s.Visiting, s.Due, s.Waiting, s.OldestDue.Seconds(), s.Outcomes, s.Unvisited, s.Candidates, s.OptedOut, s.Undelivered})
}

func (a *app) statusTable(s fleet.Status) error {
	out := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "sites\t%d\n  being visited\t%d\n  due\t%d\n  waiting\t%d\n", s.Sites, s.Visiting, s.Due, s.Waiting)
	if s.Due > 0 {
		fmt.Fprintf(out, "longest wait for a worker\t%s\n", s.OldestDue.Round(time.Second))
	}
	for _, outcome := range slices.Sorted(maps.Keys(s.Outcomes)) {
		fmt.Fprintf(out, "last visit %s\t%d\n", outcome, s.Outcomes[outcome])
	}
	fmt.Fprintf(out, "first visit to come\t%d\ncandidates for discovery\t%d\n", s.Unvisited, s.Candidates)
	fmt.Fprintf(out, "opted-out domains\t%d\nundelivered results\t%d\n", s.OptedOut, s.Undelivered)
	return out.Flush()
}

func (a *app) site(ctx context.Context, args []string) error {
	return history.Site(ctx, a.stdout, a.fleet.List, args[0], strings.Join(args[1:], " "))
}

func (a *app) server(ctx context.Context, args []string) error {
	return history.Server(ctx, a.stdout, a.fleet.List, args[0], strings.Join(args[1:], " "))
}
