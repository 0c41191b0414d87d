package main

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/schedule"
)

// A ledger counts each request on the disk before it is sent, and notes the
// waits that sites ask for. A visit that never reaches the report, because of a
// kill or a full disk, then gives its site no new budget.
type ledger struct {
	past       *past
	stopTaking func() // is called when the disk fails

	mu       sync.Mutex
	slots    *slotFile
	accounts map[string]*account // by site
	err      error               // the first error of the disk
}

// An account is a site's standing in this run.
type account struct {
	schedule.Standing
	pause  time.Duration // after the last response
	slot   int64         // an offset in the file, or noSlot if the report already has this standing
	writes int           // to the slot
}

const noSlot = -1

// openLedger goes on with the file that tallies were read from, and adds them to past.
func openLedger(path string, tallies []tally, past *past, stopTaking func()) (*ledger, error) {
	slots, err := openSlotFile(path, len(tallies))
	if err != nil {
		return nil, err
	}
	held := map[string]int64{}
	for i, t := range tallies {
		offset := int64(i) * slotSize
		if t.Site != "" && past.lacks(t) {
			held[t.Site] = offset
		} else {
			slots.release(offset)
		}
	}
	past.addTallies(tallies)
	l := &ledger{past: past, stopTaking: stopTaking, slots: slots, accounts: map[string]*account{}}
	for site, offset := range held {
		l.account(site).slot = offset
	}
	return l, nil
}

// errUncounted ends a visit whose next request could not be counted.
var errUncounted = errors.New("the request could not be counted")

// guard is the crawler's Guard. Its site may be another than the one being
// visited, if a robots.txt redirects there.
func (l *ledger) guard(ctx context.Context, r crawler.Request) error {
	if err := l.past.guard(ctx, r); err != nil {
		return err
	}
	hadBudget, err := l.count(r)
	if !hadBudget {
		return crawler.ErrSkip
	}
	if err == nil && r.Spends {
		err = l.slots.wait()
	}
	if err != nil {
		l.fail(err)
		return errUncounted
	}
	return nil
}

// count reports false if the site's budget is used up. It writes the slot for a
// robots.txt too, so that a restart keeps the pause and a full disk sends nothing.
func (l *ledger) count(r crawler.Request) (ok bool, _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a, now := l.account(r.Site), time.Now()
	if r.Spends {
		a.Standing, ok = l.past.policy.Spend(a.Standing, now)
		if !ok {
			return false, nil
		}
	}
	// If we are killed before the response, assume that it asked for the same pause as
	// the last one.
	return true, l.save(r.Site, a, now.Add(a.pause))
}

// observe notes a wait that is longer than the pause which every resume keeps.
func (l *ledger) observe(e crawler.Event) {
	if e.Kind != crawler.Requested {
		return
	}
	written, err := l.noteWait(crawler.SiteOf(e.URL), e.NotBefore)
	if err == nil && written {
		err = l.slots.wait()
	}
	if err != nil {
		l.fail(err)
	}
}

func (l *ledger) noteWait(site string, until time.Time) (written bool, _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.accounts[site]
	if a == nil {
		return false, nil
	}
	a.pause = max(time.Until(until), 0)
	if a.pause <= l.past.policy.Delay {
		return false, nil
	}
	a.Standing = a.Wait(until)
	return true, l.save(site, a, a.NotBefore)
}

// settle adds to line what only the ledger knows. Call done once the line is on
// the disk, to free the site's slot for another.
func (l *ledger) settle(line *reportLine) (done func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := l.accounts[line.Site]
	if a == nil || wasNoVisit(line.Outcome, line.Spent) {
		return func() {}
	}
	line.SpentBefore = max(line.SpentBefore, a.Spent-line.Spent)
	if a.NotBefore.After(time.Now()) && a.NotBefore.After(line.NotBefore) {
		line.NotBefore = a.NotBefore.UTC()
	}
	site, writes := line.Site, a.writes
	// Another site's robots.txt may still lead here. The crawler knows this
	// run's requests, so the account matters only if a later run needs it too.
	isNeeded := line.SpentBefore > 0 || a.Spent > 0 && l.past.isPutOff(*line)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if a.writes != writes { // a request has come since the line was made
			return
		}
		if a.slot != noSlot {
			l.slots.release(a.slot)
			a.slot = noSlot
		}
		if !isNeeded {
			delete(l.accounts, site)
		}
	}
}

// fail notes a disk error and stops taking new sites. Those that have a slot may
// finish, so that their budgets are not wasted.
func (l *ledger) fail(err error) {
	l.stopTaking()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.err = cmp.Or(l.err, err)
}

// close is called when the crawl has ended.
func (l *ledger) close() error { return errors.Join(l.err, l.slots.close()) }

// The two methods below need l.mu.

func (l *ledger) account(site string) *account {
	if l.accounts[site] == nil {
		l.accounts[site] = &account{Standing: l.past.site(site).Standing, slot: noSlot}
	}
	return l.accounts[site]
}

func (l *ledger) save(site string, a *account, notBefore time.Time) (err error) {
	t := tally{site, a.Spent, a.Wait(notBefore).NotBefore.UTC()}
	a.writes++
	if a.slot != noSlot {
		return l.slots.write(a.slot, t)
	}
	a.slot, err = l.slots.add(t)
	return err
}
