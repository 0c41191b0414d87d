package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/schedule"
)

// A past is what earlier runs of a resumed crawl did. It does not change during a run.
type past struct {
	policy   schedule.Policy
	now      time.Time // when this run started
	sites    map[string]*pastSite
	optedOut map[string]bool // by seed
	seeds    []crawler.Seed  // that may be unfinished, in the report's order
}

type pastSite struct {
	schedule.Standing
	stored         []string // URLs, kept only while a second visit may come
	wasUnreachable bool
}

// finishedSite stands for each site that is done and has no wait left, which is most.
var finishedSite = &pastSite{Standing: schedule.Standing{Finished: true}}

func newPast(policy schedule.Policy) *past {
	return &past{policy: policy, now: time.Now(), sites: map[string]*pastSite{}, optedOut: map[string]bool{}}
}

// site returns the zero pastSite for one that was never asked.
func (p *past) site(name string) pastSite {
	if s := p.sites[name]; s != nil {
		return *s
	}
	return pastSite{}
}

// after returns the standing after the visit of a report line.
func (p *past) after(s schedule.Standing, line reportLine, ended time.Time) schedule.Standing {
	s.Spent = max(s.Spent, line.SpentBefore)
	r := &crawler.Result{Site: line.Site, Seed: crawler.Seed{Spent: s.Spent}, Outcome: line.Outcome, Spent: line.Spent, NotBefore: line.NotBefore}
	return p.policy.After(s, r, ended)
}

// isPutOff reports whether a resume will visit the line's site again.
func (p *past) isPutOff(line reportLine) bool {
	_, _, again := p.policy.Next(p.after(schedule.Standing{}, line, p.now), p.now)
	return again && !wasNoVisit(line.Outcome, line.Spent)
}

// addVisit takes in a line of the report, which was written by the time ended.
func (p *past) addVisit(line reportLine, urls []string, ended time.Time) {
	if line.MovedTo != "" {
		p.seeds = append(p.seeds, crawler.Seed{URL: line.MovedTo, Moves: line.Moves + 1})
	}
	if wasNoVisit(line.Outcome, line.Spent) {
		p.optedOut[line.Seed] = true
		return
	}
	s := p.site(line.Site)
	s.Standing = p.after(s.Standing, line, ended)
	switch {
	case !s.Finished:
		p.sites[line.Site] = &pastSite{s.Standing, append(s.stored, urls...), line.Outcome == crawler.Unreachable}
		p.seeds = append(p.seeds, crawler.Seed{URL: line.Seed, Moves: line.Moves})
	case line.NotBefore.After(p.now):
		p.sites[line.Site] = &pastSite{Standing: s.Standing}
	default:
		p.sites[line.Site] = finishedSite
	}
}

// lacks reports whether t has requests or a wait that the report does not show.
func (p *past) lacks(t tally) bool {
	s := p.site(t.Site)
	return !s.Finished && t.Spent > s.Spent || t.NotBefore.After(p.now) && t.NotBefore.After(s.NotBefore)
}

// addTallies takes in the ledger of the last run.
func (p *past) addTallies(tallies []tally) {
	for _, t := range tallies {
		if t.Site == "" {
			continue
		}
		s := p.site(t.Site)
		s.Spent = max(s.Spent, t.Spent)
		// The last response may have ended only just now.
		s.Standing = s.Wait(t.NotBefore).Wait(p.now.Add(p.policy.Delay))
		p.sites[t.Site] = &s
	}
}

// guard keeps a robots.txt redirect from reaching a site that is not due. When a
// second visit has little budget left, it also skips the pages that are already
// stored, except the home page (the first of them), whose links lead to the rest.
func (p *past) guard(ctx context.Context, r crawler.Request) error {
	s := p.site(r.Site)
	mustWait := time.Until(s.NotBefore) > time.Second // a longer sleep here could miss a new opt-out
	isScarce := p.policy.Budget-s.Spent < 2*len(s.stored)
	if mustWait || r.Spends && s.Finished || isScarce && slices.Index(s.stored, r.URL) > 0 {
		return crawler.ErrSkip
	}
	return sleepUntil(ctx, s.NotBefore)
}

// dropKnown removes the records that are already in the output, and reports
// whether the whole result is.
func (p *past) dropKnown(r *crawler.Result) bool {
	stored := p.site(r.Site).stored
	r.Records = slices.DeleteFunc(r.Records, func(record crawler.Record) bool { return slices.Contains(stored, record.URL) })
	return r.Outcome == crawler.OptedOut && len(r.Records) == 0 && p.optedOut[r.Seed.URL]
}

// realSite returns a site that cannot be of the demo web, or "".
func (p *past) realSite() string {
	for site := range p.sites {
		if !strings.HasSuffix(site, ".test") {
			return site
		}
	}
	return ""
}

func sleepUntil(ctx context.Context, t time.Time) error {
	if wait := time.Until(t); wait > 0 {
		select {
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
