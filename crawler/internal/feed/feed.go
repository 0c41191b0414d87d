// Package feed copies what a fleet has stored to a sink.
//
// There is no log of results to replay, so nothing grows or runs out while a follower
// is away. Two tables say only what has changed, and in which transaction:
// pages.changes for the store, and lohibot.withdrawals for the opt-outs and removals
// that a worker may not have taken there yet. A changed site is sent whole, as it is now.
//
// Each round first sends the purges and removals, which are called urgent, and then
// a few changed sites. After a crash either may be sent again. That is harmless for
// a site, but a repeated purge also drops the pages stored since the domain opted
// back in. So sites are sent only up to a moment (a mark) whose purges have all been
// sent: pages newer than a purge then always follow it, even when both are repeated.
package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/driver"
	"github.com/lohisoft/lohibot/crawler/internal/postgres"
	"github.com/lohisoft/lohibot/internal/pause"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	mostSites   = 200  // in one read
	mostDomains = 1000 // in one purge
	mostCounted = 10_000

	retryAfter = time.Second // short, as an opt-out may come just when the database is back
	logEvery   = 10 * time.Second
)

// A Feed is the database of a fleet, and how far its sink has come.
type Feed struct {
	source

	Ready    chan struct{} // closed when the first round has sent what is urgent, or has failed
	setReady func()

	mu       sync.Mutex
	progress Progress
}

// Progress says how far the sink has come. See fleet.Progress.
type Progress struct {
	Done, Total int
	AsOf        time.Time // the sink has all that was stored before this time
	Err         error
}

// New returns the feed of a database whose list has the given schema. Trust is list.List.Trust.
func New(pool *pgxpool.Pool, list postgres.Schema, trust func(context.Context, ...string) (map[string]float64, error)) *Feed {
	f := &Feed{source: source{pool, list, trust}, Ready: make(chan struct{}), progress: Progress{AsOf: time.Now()}}
	f.setReady = sync.OnceFunc(func() { close(f.Ready) })
	return f
}

// Progress returns the state after the latest round.
func (f *Feed) Progress() Progress {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.progress
}

func (f *Feed) report(change func(*Progress)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.progress)
}

// Follow runs rounds until ctx ends.
func (f *Feed) Follow(ctx context.Context, sink crawler.Sink, log *slog.Logger) {
	ctx, stop := driver.UntilStopped(ctx)
	defer stop()
	r := &run{Feed: f, sink: withPosition(sink), log: &driver.Log{Logger: cmp.Or(log, slog.Default())}, batch: 1}
	defer f.setReady()
	for failed := false; ; {
		isIdle, err := r.round(ctx)
		if ctx.Err() != nil {
			return
		}
		if errors.Is(err, errOvertaken) {
			continue
		}
		f.report(func(p *Progress) { p.Err = err })
		f.setReady()
		switch {
		case err != nil:
			r.log.Failure(ctx, "following the fleet", err)
			_ = pause.For(ctx, retryAfter) // the next round sees whether ctx has ended
		case failed:
			r.log.InfoContext(ctx, "following the fleet again")
		case isIdle:
			_ = pause.For(ctx, driver.Tick)
		}
		failed = err != nil
	}
}

// errOvertaken is no failure: it ends a round early, so that a new purge or removal
// is sent at once.
var errOvertaken = errors.New("something urgent has come")

// A run is one call of Follow.
type run struct {
	*Feed
	sink keeper
	log  *driver.Log

	head  head      // of the database, when this round began
	at    position  // of the sink
	saved time.Time // the Stamp of the position that the sink is known to hold

	batch    int       // how many sites to read at once
	counted  int       // the pass has at least so many sites
	loggedAt time.Time // zero unless the log has been told of this pass
}

// round asks the sink for its position each time, as it may have been emptied or restored meanwhile.
func (r *run) round(ctx context.Context) (isIdle bool, err error) {
	if err := r.load(ctx); err != nil {
		return false, err
	}
	if asOf := r.at.Copied.At; !asOf.IsZero() && r.head.now.IsZero() {
		r.report(func(p *Progress) { p.AsOf = asOf }) // a restart does not hide how far behind it is
	}
	head, err := r.look(ctx, r.at)
	if err != nil {
		return false, err
	}
	r.head = head
	if head.continues {
		err = r.sendNews(ctx)
	} else {
		err = r.startOver(ctx)
	}
	if err != nil {
		return false, err
	}
	r.setReady()
	if r.at.Pass == nil && r.at.Copied.equals(head.Mark) {
		r.report(func(p *Progress) { *p = Progress{AsOf: head.Mark.At} })
		return true, nil
	}
	if r.at.Pass == nil {
		r.at.Pass, r.counted = &pass{To: head.Mark}, 0
	}
	return false, r.sendSites(ctx)
}

// sendNews sends what has been withdrawn or purged since the last round.
func (r *run) sendNews(ctx context.Context) error {
	news, err := r.urgentBetween(ctx, r.at.Urgent, r.head.Mark)
	if err != nil {
		return err
	}
	r.at.Urgent, r.at.Witness = r.head.Mark, r.head.Witness
	if len(news) == 0 {
		return nil
	}
	return r.sendUrgent(ctx, news)
}

// startOver begins a pass over all sites. The sink may hold any of them, so all that is withdrawn goes first.
func (r *run) startOver(ctx context.Context) error {
	if r.at.Database != "" {
		r.log.WarnContext(ctx, "the database has been restored or is another, so every site is copied again")
	}
	r.at = position{Database: r.head.Database, Witness: r.head.Witness, Urgent: r.head.Mark, Pass: &pass{To: r.head.Mark, IsWhole: true}, Stamp: r.at.Stamp}
	r.counted = 0
	var withdrawn []change
	isEmpty, err := r.sink.isEmpty(ctx)
	if err == nil && !isEmpty {
		withdrawn, err = r.allWithdrawn(ctx)
	}
	if err != nil {
		return err
	}
	return r.sendUrgent(ctx, withdrawn)
}

func (r *run) sendUrgent(ctx context.Context, changes []change) error {
	var domains, sites []string
	for _, c := range changes {
		if !c.IsPurge {
			sites = append(sites, c.Name)
		} else if !isRegistrySuffix(c.Name) {
			domains = append(domains, c.Name)
			if site := weburl.Site(c.Name); site != c.Name { // a subdomain: send the rest of the site again, as its home page may have changed
				sites = append(sites, site)
			}
		}
	}
	for some := range slices.Chunk(domains, mostDomains) {
		purge := &crawler.Result{Site: weburl.Site(some[0]), Seed: crawler.Seed{URL: some[0]}, Outcome: crawler.OptedOut, Purge: some}
		if err := r.put(ctx, purge, r.nextStamp()); err != nil {
			return err
		}
	}
	for some := range slices.Chunk(sites, mostSites) {
		results, err := r.read(ctx, some)
		if err != nil {
			return err
		}
		for _, result := range results {
			if err := r.put(ctx, result, r.nextStamp()); err != nil {
				return err
			}
		}
	}
	return r.save(ctx)
}

// sendSites goes on with the pass for about a tick.
func (r *run) sendSites(ctx context.Context) error {
	pass := r.at.Pass
	next, err := r.nextSites(ctx)
	if err == nil && len(next) > 0 && pass.Done >= r.counted {
		err = r.count(ctx)
	}
	if err != nil {
		return err
	}
	isLast := len(next) < r.batch
	if len(next) > 0 {
		sent, err := r.sendSome(ctx, next)
		if err != nil {
			return err
		}
		pass.After, pass.Done = next[sent-1], pass.Done+sent
		isLast = isLast && sent == len(next)
		r.batch = min(max(2*sent, 2), mostSites)
	}
	if isLast {
		r.at.Copied, r.at.Pass = pass.To, nil
	}
	if err := r.save(ctx); err != nil {
		return err
	}
	r.tell(ctx, pass, isLast)
	return nil
}

// sendSome sends the first of sites, and as many more as fit in a tick.
func (r *run) sendSome(ctx context.Context, sites []change) (sent int, _ error) {
	results, err := r.read(ctx, names(sites))
	if err != nil {
		return 0, err
	}
	// Save the stamp before using it. Otherwise, after a crash and a clock that goes
	// back, we would use earlier stamps, and the sink would ignore those results.
	stamp := r.nextStamp()
	if err := r.save(ctx); err != nil {
		return 0, err
	}
	for start := time.Now(); sent < len(results) && (sent == 0 || time.Since(start) < driver.Tick); sent++ {
		if err := r.put(ctx, results[sent], stamp); err != nil {
			return 0, err
		}
	}
	return sent, nil
}

// nextSites returns a batch of the pass. A pass over all sites includes those that
// the sink holds, so that those which the fleet lacks are emptied.
func (r *run) nextSites(ctx context.Context) ([]change, error) {
	pass := r.at.Pass
	if !pass.IsWhole {
		return r.changedSites(ctx, r.at.Copied, pass.To, pass.After, r.batch)
	}
	stored, storedErr := r.storedSites(ctx, pass.After.Name, r.batch)
	held, heldErr := r.sink.Sites(ctx, pass.After.Name, r.batch)
	if err := errors.Join(storedErr, heldErr); err != nil {
		return nil, err
	}
	if pass.Done == 0 && len(stored) == 0 && len(held) > 0 {
		return nil, fmt.Errorf("the fleet has stored no site, so %s and the others here are kept for now: is it the right database?", held[0])
	}
	var next []change
	for _, site := range slices.Compact(slices.Sorted(slices.Values(append(stored, held...)))) {
		next = append(next, change{Name: site})
	}
	return next[:min(len(next), r.batch)], nil
}

// put gives the sink a result. It sets Started to stamp: with the visit's own time,
// the sink would ignore the older pages of a restored database.
func (r *run) put(ctx context.Context, result *crawler.Result, stamp time.Time) error {
	result.Started = stamp
	return r.unlessUrgent(ctx, func(ctx context.Context) error {
		if err := r.sink.Put(ctx, result); err != nil {
			return fmt.Errorf("storing %s: %w", result.Site, err)
		}
		return nil
	})
}

// nextStamp is the database's time, but never goes back.
func (r *run) nextStamp() time.Time {
	r.at.Stamp = r.at.Stamp.Add(time.Microsecond)
	if r.head.now.After(r.at.Stamp) {
		r.at.Stamp = r.head.now
	}
	return r.at.Stamp
}

// unlessUrgent cancels a slow write to the sink when something new is withdrawn.
// An index that cannot write just now can still hide a domain, once it is told.
func (r *run) unlessUrgent(ctx context.Context, write func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	at := r.at
	watch := time.AfterFunc(2*driver.Tick, func() {
		for ctx.Err() == nil {
			if r.hasUrgent(ctx, at) {
				cancel(errOvertaken)
			}
			_ = pause.For(ctx, driver.Tick) // the loop sees whether ctx has ended
		}
	})
	defer watch.Stop()
	if err := write(ctx); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}
