package main

import (
	"context"
	"iter"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// longestWait is how long a resume waits for a site. One that has asked for
// more is left to a later resume.
const longestWait = time.Minute

// dueAt returns when this run may visit site, and false if it may not.
func (p *past) dueAt(site string) (at time.Time, ok bool) {
	at, _, ok = p.policy.Next(p.site(site).Standing, p.now)
	return at, ok && at.Sub(p.now) <= max(longestWait, p.policy.Delay)
}

// admit reports whether to visit site, once what is left of its wait is over.
func (p *past) admit(ctx context.Context, site string) bool {
	at, ok := p.dueAt(site)
	return ok && sleepUntil(ctx, at) == nil
}

// notYetDue counts the sites whose wait is too long for this run.
func (p *past) notYetDue() (l later) {
	for site := range p.sites {
		if at, ok := p.dueAt(site); !ok && !at.IsZero() {
			l.add(at)
		}
	}
	return l
}

// unfinishedThen yields the sites that were put off and the targets of moved
// sites, and then the list. A site that is in both counts once.
func (p *past) unfinishedThen(list iter.Seq2[crawler.Seed, error]) iter.Seq2[crawler.Seed, error] {
	return func(yield func(crawler.Seed, error) bool) {
		yielded := map[string]bool{}
		for _, seed := range p.seeds {
			site, _ := seed.Site() // the crawler reports a bad seed
			if _, isDue := p.dueAt(site); yielded[site] || !isDue && !p.isUsedUp(site) {
				continue
			}
			yielded[site] = true
			if !yield(seed, nil) {
				return
			}
		}
		for seed, err := range list {
			if site, _ := seed.Site(); err == nil && yielded[site] {
				delete(yielded, site)
			} else if !yield(seed, err) {
				return
			}
		}
	}
}

// isUsedUp reports whether visits that were cut short have spent all of a site's budget.
func (p *past) isUsedUp(site string) bool {
	s := p.site(site)
	return !s.Finished && s.Spent >= p.policy.Budget
}

// resumed returns the seeds of a resumed crawl, each with what its site has
// spent. A site that is used up goes to giveUp, once, and is not yielded.
func (p *past) resumed(list iter.Seq2[crawler.Seed, error], giveUp func(site string, seed crawler.Seed) error) iter.Seq2[crawler.Seed, error] {
	if len(p.sites) == 0 {
		return list
	}
	return func(yield func(crawler.Seed, error) bool) {
		var waiting []crawler.Seed // come last, so that they hold up no other site
		givenUp := map[string]bool{}
		for seed, err := range p.unfinishedThen(list) {
			site, _ := seed.Site() // the crawler reports a bad seed
			seed.Spent, seed.WasUnreachable = p.site(site).Spent, p.site(site).wasUnreachable
			switch at, isDue := p.dueAt(site); {
			case isDue && time.Until(at) > p.policy.Delay:
				waiting = append(waiting, seed)
				continue
			case p.isUsedUp(site) && !givenUp[site]:
				givenUp[site] = true
				err = giveUp(site, seed)
				if err == nil {
					continue
				}
			}
			if !yield(seed, err) {
				return
			}
		}
		for _, seed := range waiting {
			if !yield(seed, nil) {
				return
			}
		}
	}
}
