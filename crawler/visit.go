package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/classify"
	"github.com/lohisoft/lohibot/crawler/internal/coverage"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/fetch"
	"github.com/lohisoft/lohibot/crawler/internal/frontier"
	"github.com/lohisoft/lohibot/crawler/internal/harvest"
	"github.com/lohisoft/lohibot/crawler/internal/panics"
	"github.com/lohisoft/lohibot/crawler/internal/quota"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/crawler/internal/seen"
	"github.com/lohisoft/lohibot/internal/usage"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A visit is the crawl of one site: a loop that hands each URL from one part to
// the next. The rules and the state are in the parts. One goroutine owns it.
type visit struct {
	crawler        *Crawler
	seed           parsedSeed
	started, ended time.Time
	accounts       []*quota.Account

	plan      *revisit.Plan    // what the last visit left
	queue     *queue           // which URL is next
	fetcher   *fetch.Fetcher   // whether, when and how it is asked for
	redirects *redirectRules   // where a redirect may lead
	harvest   *harvest.Harvest // what is kept
	coverage  coverage.Tally   // how the visit ends, and what may be erased
	skips     skipList
	seen      *seen.Log // for the site's owner; nil with NoMemory
}

// open starts a visit. The caller runs it, and then finishes it.
func (c *Crawler) open(ctx context.Context, seed parsedSeed, ledger *fetch.Ledger) *visit {
	v := &visit{crawler: c, seed: seed, started: time.Now(), redirects: newRedirectRules()}
	if !c.cfg.NoMemory {
		v.seen = new(seen.Log)
	}
	account := func(pool *quota.Pool, limit int) *quota.Account {
		v.accounts = append(v.accounts, pool.Open(limit))
		return v.accounts[len(v.accounts)-1]
	}
	forLinks := min(max(c.cfg.Budget, 20), 4000) * linksPerRequest
	v.harvest = harvest.New(account(c.linkPool, forLinks), account(c.linkPool, 2*forLinks))
	v.plan = revisit.NewPlan(revisit.Options{
		Site: seed.site, Memory: string(seed.Memory), Account: account(c.rulePool, revisit.MaxUnpacked),
		Settings: c.settings(seed), IsRetry: seed.Spent > 0, IsLast: c.cfg.NoMemory,
	})
	for from, to := range v.plan.RecallAliases() {
		v.harvest.Alias(from, to)
	}
	v.seed.Memory = "" // a result carries only the new one
	v.queue = &queue{plan: v.plan, frontier: frontier.New(frontier.Options{
		Site: seed.site, Languages: c.cfg.Languages, Rank: c.rankHook(seed.site), Memory: account(c.linkPool, forLinks),
		Skip: func(u weburl.URL, why fate.Fate) {
			if why == fate.SkippedByCaller {
				v.plan.Skip(u)
			}
			v.skip(ctx, u, why)
		},
	})}
	v.fetcher = c.client.Open(fetch.Visit{
		Site: seed.site, Ledger: ledger, Spent: seed.Spent, WasUnreachable: seed.WasUnreachable, Memory: account(c.rulePool, sharedForRules),
		OnSitemap: v.queue.frontier.AddSitemap, OnSignIn: v.redirects.noteSignIn,
	})
	return v
}

// settings describes the configuration that decides which pages a visit stores. Stored memories
// hold a digest of this text, so a new setting must leave it unchanged while at its default.
func (c *Crawler) settings(seed parsedSeed) string {
	return fmt.Sprint(seed.url, c.cfg.Budget, c.cfg.Languages) + strings.TrimPrefix(c.cfg.Use, usage.Search)
}

// run crawls the site. Its error is not the site's fault, and should stop the whole crawl.
func (v *visit) run(ctx context.Context) (stopped error) {
	noteStop := func(err error) {
		if err != nil && stopped == nil {
			stopped = err
			v.coverage.Note(coverage.Step{Fate: fate.Canceled, Err: cmp.Or(context.Cause(ctx), err)})
		}
	}
	panicked := panics.Catch(func() {
		noteStop(v.crawl(ctx))
		noteStop(v.checkUnseen(ctx))
		for u, why := range v.queue.left() {
			v.skip(ctx, u, why)
		}
	})
	if panicked != nil { // a panic ends only this site's visit
		v.coverage.Note(coverage.Step{Fate: fate.Panicked, Err: panicked})
	}
	v.fetcher.Close(v.coverage.HasEnded())
	v.ended = time.Now()
	return stopped
}

func (v *visit) crawl(ctx context.Context) error {
	if v.coverage.HasEnded() {
		return nil
	}
	if err := v.findSite(ctx); err != nil {
		return err
	}
	for v.mayGoOn() {
		t, ok := v.queue.next(v.room())
		if !ok {
			break
		}
		if err := v.follow(ctx, t); err != nil {
			return err
		}
	}
	if err := v.fetcher.Deferral(); err != nil {
		v.coverage.Note(coverage.Step{Fate: fate.Deferred, Err: errors.Unwrap(err)})
	}
	return nil
}

func (v *visit) mayGoOn() bool {
	return !v.coverage.HasEnded() && v.fetcher.Deferral() == nil && v.fetcher.RequestsLeft() > 0
}

func (v *visit) room() room {
	return room{
		requests: v.fetcher.RequestsLeft(), share: v.crawler.cfg.Budget - v.plan.SpentBefore() - v.fetcher.Spent(),
		homeIsShut: v.coverage.HomeIsShut(),
	}
}

// follow asks for t and for each of its redirects in turn, and notes how that ended.
func (v *visit) follow(ctx context.Context, t task) error {
	for {
		meaning := v.ask(ctx, t)
		if meaning.Location != "" {
			var goesOn bool
			t, meaning, goesOn = v.redirect(t, meaning)
			if goesOn {
				continue
			}
		}
		if v.mayBeOnWWW(t, meaning.Fate) {
			return v.tryWWW(ctx, t, meaning)
		}
		return v.conclude(ctx, t, meaning.Fate, meaning.Err)
	}
}

// conclude tells each part what became of a task. It returns an error only if
// the crawl must stop.
func (v *visit) conclude(ctx context.Context, t task, f fate.Fate, detail error) error {
	v.noteRedirects(t, f)
	if err := cancellation(ctx, f, detail); err != nil {
		v.skip(ctx, t.URL, fate.NotReached)
		return err
	}
	v.coverage.Note(t.step(f, detail))
	v.plan.NoteTried(t.choice.URL, f)
	if f.IsFailure() && !t.retried {
		v.queue.retry(t)
		return nil
	}
	v.plan.NoteFate(t.choice.URL, t.URL, f, t.home)
	v.queue.frontier.NoteFate(t.choice, t.URL, f)
	hasMoved := f == fate.LeftSite && t.home // reported as the outcome Moved, not as a skip
	if !hasMoved && !t.choice.Guess {
		v.skip(ctx, t.lastOnSite(f), f)
	}
	return nil
}

// stop ends the visit for a reason that concerns no page, such as a challenge
// in place of robots.txt.
func (v *visit) stop(ctx context.Context, why classify.Meaning) error {
	err := cancellation(ctx, why.Fate, why.Err)
	if err == nil {
		v.coverage.Note(coverage.Step{Fate: why.Fate, Err: why.Err})
	}
	return err
}

// cancellation returns the error behind f if the crawl itself must stop. A guard
// that sees its context end returns an error, which is then no veto.
func cancellation(ctx context.Context, f fate.Fate, detail error) error {
	if f == fate.Canceled || f.StopsVisit() && ctx.Err() != nil {
		return cmp.Or(ctx.Err(), detail)
	}
	return nil
}
