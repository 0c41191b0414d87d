package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/politeness"
)

// applyOptOut drops from the index what is on the -exclude list now.
func (e *engine) applyOptOut(ctx context.Context) error {
	for domains, err := range e.cfg.Crawler.OptOut.Watch(ctx) {
		if err != nil {
			return err
		}
		return e.exclude(ctx, domains)
	}
	return nil
}

// followOptOut does so after each change, until ctx ends. An error of the index
// ends it too: better no search than one that shows an owner who has opted out.
func (e *engine) followOptOut(ctx context.Context) error {
	file := e.cfg.Crawler.OptOut
	for domains, err := range file.Watch(ctx) {
		if err != nil {
			e.log.Warn("the opt-out list cannot be read whole; serving by what is known of it, and crawling nothing", "err", err)
		}
		if err := e.exclude(ctx, domains); err != nil {
			return err
		}
		if file != nil && err == nil {
			e.log.Info("opt-out list applied", "domains", len(domains))
		}
	}
	return nil
}

func (e *engine) exclude(ctx context.Context, domains []string) error {
	// Shutting down is no reason to leave a purge undone.
	if err := e.index.Exclude(context.WithoutCancel(ctx), domains); err != nil {
		return fmt.Errorf("applying the opt-out list: %w", err)
	}
	return nil
}

// mirrorOptOut passes the -exclude list on to the crawl list until ctx ends, so
// that it erases what it remembers of a domain also when nothing is crawled.
// With optIn, a domain that has left the file is crawled again. It runs beside
// followOptOut, which a long list must not hold up.
func (e *engine) mirrorOptOut(ctx context.Context, optIn bool) error {
	for domains, readErr := range e.cfg.Crawler.OptOut.Watch(ctx) { // followOptOut reports its errors
		for {
			err := e.mirror(ctx, domains, optIn && readErr == nil)
			if err == nil || ctx.Err() != nil {
				break
			}
			e.log.Warn("the crawl list has not taken up the opt-outs yet", "err", err)
			sleep(ctx, time.Second)
		}
	}
	return nil
}

func (e *engine) mirror(ctx context.Context, domains []string, optIn bool) error {
	exclusions, err := e.list.Exclusions(ctx)
	if err != nil {
		return err
	}
	known := map[string]bool{}
	for _, x := range exclusions {
		known[x.Domain] = true
		if covering, err := e.cfg.Crawler.OptOut.Match(x.Domain); optIn && err == nil && covering == "" {
			if err := e.list.OptIn(ctx, x.Domain); err != nil {
				return err
			}
		}
	}
	added := slices.DeleteFunc(slices.Clone(domains), func(domain string) bool {
		isPublicSuffix := !known[domain] && new(politeness.OptOut).Add(domain) != nil // the list takes one only from a crawl
		return known[domain] || isPublicSuffix
	})
	for _, domain := range added {
		if err := e.list.OptOut(ctx, domain); err != nil {
			return err
		}
	}
	if len(added) > 0 {
		e.index.AskForScrub()
	}
	return nil
}

// awaitOptOut returns when the list can be read, or ctx has ended.
func awaitOptOut(ctx context.Context, list *politeness.OptOut) {
	for _, err := range list.Watch(ctx) {
		if err == nil {
			return
		}
	}
}
