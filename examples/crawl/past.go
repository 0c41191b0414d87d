package main

import (
	"context"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/verify"
)

var budget = verify.LohiSoftBot().Budget // also the default for any other bot

// A past is what earlier runs of a resumed crawl did. It does not change during a run.
type past struct {
	sites    map[string]*pastSite
	optedOut map[string]bool // by seed
	seeds    []crawler.Seed  // that may be unfinished, in the report's order
}

type pastSite struct {
	finished  bool
	spent     int
	notBefore time.Time
	stored    []string // URLs, kept only while a second visit may come
}

func (p *past) add(line reportLine, urls []string) {
	if line.MovedTo != "" {
		p.seeds = append(p.seeds, crawler.Seed{URL: line.MovedTo, Moves: line.Moves + 1})
	}
	if line.Outcome == crawler.OptedOut && line.Spent == 0 { // perhaps only one host of the site
		if p.optedOut == nil {
			p.optedOut = map[string]bool{}
		}
		p.optedOut[line.Seed] = true
		return
	}
	s := p.sites[line.Site]
	if s == nil {
		s = new(pastSite)
		p.sites[line.Site] = s
	}
	s.spent += line.Spent
	s.notBefore = line.NotBefore
	putOff := line.Outcome == crawler.Deferred || line.Outcome == crawler.Unavailable || line.Outcome == crawler.Unreachable
	if s.finished = !putOff || s.spent >= budget; s.finished {
		s.stored = nil
	} else {
		s.stored = append(s.stored, urls...)
		p.seeds = append(p.seeds, crawler.Seed{URL: line.Seed, Moves: line.Moves})
	}
}

func (p *past) isDue(site string) bool {
	s := p.sites[site]
	return s == nil || !s.finished && time.Now().After(s.notBefore)
}

// unfinishedThen yields the sites that were put off, each with the budget that
// it has left, and the targets of moved sites, before seeds.
func (p *past) unfinishedThen(seeds iter.Seq2[crawler.Seed, error]) iter.Seq2[crawler.Seed, error] {
	return func(yield func(crawler.Seed, error) bool) {
		withSpent := func(seed crawler.Seed, err error) bool {
			if site, bad := seed.Site(); bad == nil && p.sites[site] != nil {
				seed.Spent = p.sites[site].spent
			}
			return yield(seed, err)
		}
		for _, seed := range p.seeds {
			if !withSpent(seed, nil) {
				return
			}
		}
		seeds(withSpent)
	}
}

// guard keeps a robots.txt redirect from reaching a site that is not due, and a
// second visit from spending a small remainder on pages that are stored. The
// first of those is the home page, which leads to the rest.
func (p *past) guard(_ context.Context, r crawler.Request) error {
	s := p.sites[r.Site]
	if s == nil {
		return nil
	}
	isScarce := budget-s.spent < 2*len(s.stored)
	if time.Now().Before(s.notBefore) || r.Spends && s.finished || isScarce && slices.Index(s.stored, r.URL) > 0 {
		return crawler.ErrSkip
	}
	return nil
}

// dropKnown removes the records that are already in the output, and reports
// whether the whole result is.
func (p *past) dropKnown(r *crawler.Result) bool {
	if s := p.sites[r.Site]; s != nil {
		r.Records = slices.DeleteFunc(r.Records, func(record crawler.Record) bool { return slices.Contains(s.stored, record.URL) })
	}
	return r.Outcome == crawler.OptedOut && len(r.Records) == 0 && p.optedOut[r.Seed.URL]
}

// waiting counts the sites that a later resume will take up.
func (p *past) waiting() (n int) {
	for _, s := range p.sites {
		if !s.finished && time.Now().Before(s.notBefore) {
			n++
		}
	}
	return n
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
