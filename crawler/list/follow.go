package list

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/internal/pause"
	"github.com/lohisoft/lohibot/politeness"
)

const (
	optOutBatch = 1000 // domains in one transaction, and in one purge

	// Before an opt-in, the file must stay unchanged for optInAfter per lost domain, and optInAtLast at most.
	optInAfter, optInAtLast = 2 * time.Second, time.Hour
)

// FollowOptOuts keeps the list in step with an opt-out file until ctx ends,
// whether or not anything is crawled. It then returns nil.
//
// Each domain in file is opted out. A domain is opted in again only if it is taken
// out of the file of this name, now or while the program was not running, and never
// if it was given to [List.OptOut]. So let name be the file's absolute path.
// A nil file opts nothing in or out.
//
// A file may be half written, and an opt-in is never urgent. So an opt-in waits until the file has
// stayed unchanged for 2 seconds per domain that it has lost, and an hour at most.
//
// While no Work runs on l, FollowOptOuts also gives the list's purges and [Revised]
// results to sink, those of other processes too. Each opt-in goes to log, as do errors, after which it tries again.
func (l *List) FollowOptOuts(ctx context.Context, file *politeness.OptOut, name string, sink crawler.Sink, log *slog.Logger) error {
	if sink == nil || log == nil {
		return l.wrap(errors.New("FollowOptOuts needs a sink and a log"))
	}
	ctx, stop := driver.UntilStopped(ctx)
	defer stop()
	c := &courier{List: l, sink: sink, lease: defaultLease, log: &driver.Log{Logger: log}}
	var jobs sync.WaitGroup
	defer jobs.Wait()
	jobs.Go(func() { c.takeUp(ctx, file, "file "+name) })
	jobs.Go(func() { c.log.Repeat(ctx, "tidying", time.Second, nil, c.whileNoWork(c.tidyOptOuts)) })
	c.log.Repeat(ctx, "delivering a purge", driver.Tick, nil, c.whileNoWork(func(ctx context.Context) error {
		return c.deliverAll(ctx, `priority < @priority`, args{"priority": resultPriority})
	}))
	return nil
}

func (l *List) whileNoWork(step func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if l.workers.Load() > 0 {
			return nil
		}
		return step(ctx)
	}
}

// takeUp copies the domains of file into the database, where all workers see them,
// and again after each change until ctx ends.
func (c *courier) takeUp(ctx context.Context, file *politeness.OptOut, source string) {
	if file == nil {
		return
	}
	var taken []string // sorted, as Watch yields them
	stopIncluding := func() {}
	defer func() { stopIncluding() }()
	for domains, readErr := range file.Watch(ctx) {
		stopIncluding()
		c.log.Failure(ctx, "reading the opt-out list", readErr)
		err := c.log.Retry(ctx, "taking up the opt-out list", func(ctx context.Context) error {
			return c.excludeAll(ctx, without(domains, taken), source)
		})
		if err != nil {
			return // ctx has ended
		}
		taken = domains
		if readErr == nil && source != byWorker {
			stopIncluding = beside(ctx, func(ctx context.Context) {
				_ = c.log.Retry(ctx, "opting in", func(ctx context.Context) error { return c.includeAllBut(ctx, domains, source) }) // it fails only when stopped
			})
		}
	}
}

// beside starts a job. Stop ends its context, and waits for it.
func beside(ctx context.Context, job func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { job(ctx) })
	return func() {
		cancel()
		running.Wait()
	}
}

func (l *List) excludeAll(ctx context.Context, domains []string, source string) error {
	for some := range slices.Chunk(domains, optOutBatch) {
		if err := l.exclude(ctx, some, source); err != nil {
			return err
		}
	}
	return nil
}

// includeAllBut waits, and then opts in the domains that source has opted out and no longer lists.
func (c *courier) includeAllBut(ctx context.Context, listed []string, source string) error {
	var ours []string
	if err := c.db.Read(ctx, `SELECT domain FROM lohibot.opt_outs WHERE source = @source`, args{"source": source}, appendTo(&ours)); err != nil {
		return err
	}
	lost := without(ours, listed)
	if len(lost) == 0 {
		return nil
	}
	wait := min(time.Duration(len(lost))*optInAfter, optInAtLast)
	c.log.InfoContext(ctx, "domains have left the opt-out file; their opt-outs end if it stays as it is", "domains", len(lost), "for", wait)
	if err := pause.For(ctx, wait); err != nil {
		return err
	}
	for some := range slices.Chunk(lost, optOutBatch) {
		included, err := c.include(ctx, some, source)
		if err != nil {
			return err
		}
		c.logOptIns(ctx, included, "it was taken out of the "+source)
	}
	return nil
}

func without(domains, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(domains), func(domain string) bool {
		_, found := slices.BinarySearch(sorted, domain)
		return found
	})
}

func (c *courier) logOptIns(ctx context.Context, domains []string, why string) {
	for _, domain := range domains {
		c.log.InfoContext(ctx, "opted in", "domain", domain, "why", why)
	}
}

// tidyOptOuts erases the data of opt-outs that are not erased yet, logs the calls of OptIn, and
// sends again the link texts that purges have cleared.
func (c *courier) tidyOptOuts(ctx context.Context) error {
	for {
		var domains []string
		err := c.db.Read(ctx, `SELECT domain FROM lohibot.opt_outs WHERE NOT is_erased LIMIT @most`, args{"most": optOutBatch}, appendTo(&domains))
		if err == nil {
			err = c.erase(ctx, domains)
		}
		if err != nil {
			return err
		}
		if len(domains) < optOutBatch {
			break
		}
	}
	var optedIn []string
	err := c.db.Read(ctx, `SELECT domain FROM lohibot.opt_ins WHERE NOT is_logged`, nil, appendTo(&optedIn))
	if err == nil && len(optedIn) > 0 {
		c.logOptIns(ctx, optedIn, "OptIn was called")
		err = c.db.Write(ctx, `UPDATE lohibot.opt_ins SET is_logged = true WHERE domain = ANY(@domains)`, args{"domains": optedIn}, nil)
	}
	return errors.Join(err, c.resendAfterPurges(ctx), c.db.Scrub(ctx))
}
