package main

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// A crawl joins the crawler to the files and the screen.
type crawl struct {
	options
	journal  *journal
	progress *progress

	// taking ends when no more sites are to be taken: after an interrupt, or
	// when a file cannot be written.
	taking     context.Context
	stopTaking context.CancelFunc
}

// run closes the journal, and stops at once when ctx ends.
func (c *crawl) run(ctx context.Context, cfg crawler.Config, seeds iter.Seq2[crawler.Seed, error]) error {
	running, abort := context.WithCancel(ctx)
	defer abort()
	context.AfterFunc(running, c.stopTaking)
	if c.journal.report != nil {
		c.journal.startCommitting(abort)
	}

	past, ledger := c.journal.past, c.journal.ledger
	cfg.Logger, cfg.NoMemory = c.progress.logger(), true
	cfg.Admit = func(_ context.Context, site string) bool { return past.admit(c.taking, site) }
	cfg.Observe = func(_ context.Context, e crawler.Event) {
		c.progress.observe(e)
		if ledger != nil {
			ledger.observe(e)
		}
	}
	if ledger != nil {
		cfg.Guard = ledger.guard
	}
	giveUp := func(site string, seed crawler.Seed) error {
		return c.store(running, &crawler.Result{Site: site, Seed: seed, Started: time.Now(), Outcome: crawler.Canceled, Err: errUsedUp})
	}
	err := crawler.Run(running, cfg, past.resumed(seeds, giveUp), crawler.SinkFunc(c.put))

	if errors.Is(err, context.Canceled) {
		err = nil // the report has failed, and close says why
		if ctx.Err() != nil {
			err = errors.New("interrupted; the open visits were discarded")
		}
	}
	return errors.Join(err, c.journal.close())
}

var errUsedUp = errors.New("visits that were cut short have spent the budget")

// put is the crawler's sink.
func (c *crawl) put(ctx context.Context, r *crawler.Result) error {
	if r.Outcome == crawler.Canceled || errors.Is(r.Err, errUncounted) { // half a site; a resume visits it anew
		return nil
	}
	return c.store(ctx, r)
}

func (c *crawl) store(ctx context.Context, r *crawler.Result) error {
	isPutOff, err := c.journal.put(ctx, r)
	if err != nil {
		c.stopTaking() // the crawler cannot interrupt seeds that are waiting
		return err
	}
	c.progress.stored(r, isPutOff)
	return nil
}

// advise says what to do next, after a crawl that ended with err.
func (c *crawl) advise(err error, wasInterrupted bool) {
	say, canResume := c.progress.say, c.out != "" && c.report != ""
	if l := c.journal.past.notYetDue(); l.sites > 0 {
		say(fmt.Sprintf("not yet due: %d; a later -resume takes them up, %s", l.sites, l.from()))
	}
	if l := c.progress.putOff; l.sites > 0 && canResume {
		say(fmt.Sprintf("left for later: %d; to try them again, run the same command with -resume, %s", l.sites, l.from()))
	} else if l.sites > 0 {
		say(fmt.Sprintf("left for later: %d; a crawl with -out and -report can try such sites again with -resume", l.sites))
	}
	if c.progress.metPrivate {
		say("To crawl your own network, add -allow-private.")
	}
	if errors.Is(err, crawler.ErrNetworkDown) {
		say("This machine's network did not come back. Check its DNS servers and its route to the internet.")
	}
	if (err != nil || wasInterrupted) && canResume {
		say("The crawl stopped early. To go on, run it again with -resume.")
	}
}
