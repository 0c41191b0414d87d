package crawler

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/fetch"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// LookAgain reads the robots.txt of each origin that seed.Memory has pages of, or
// else of the seed's own, and asks for nothing more. It spends no budget, so a
// file that redirects to a name other than robots.txt counts as one that failed.
//
// The result has no records. Gone lists the pages that are forbidden now, and Memory is seed.Memory
// without those pages. If all is forbidden, Replace is set. If a robots.txt cannot be read, Err
// says why, and its pages stay. Errors are as for [Crawler.Visit].
func (c *Crawler) LookAgain(ctx context.Context, seed Seed) (*Result, error) {
	parsed, bad := seed.parse()
	if bad != nil {
		return nil, bad
	}
	r := &Result{Site: parsed.site, Seed: seed, Started: time.Now(), Outcome: Completed}
	r.Seed.Memory = ""
	rules := c.rulePool.Open(sharedForRules)
	defer rules.Close()
	f := c.client.Open(fetch.Visit{
		Site: r.Site, Ledger: fetch.NewLedger(0), Memory: rules,
		WasUnreachable: true, // one silent site is no sign that our network is down
		OnSitemap:      func(weburl.URL, string) {}, OnSignIn: func(weburl.URL) {},
	})
	defer f.Close(false)

	urls := revisit.URLsToCheck(string(seed.Memory), r.Site)
	if len(urls) == 0 {
		urls = []weburl.URL{parsed.url}
	}
	for _, u := range urls {
		err := f.Check(ctx, u)
		why := fate.Of(err)
		if err == nil || why == fate.Disallowed || why == fate.AllDisallowed {
			continue
		}
		if err := cancellation(ctx, why, err); err != nil {
			return nil, err
		}
		r.Outcome, r.Err = Unavailable, cmp.Or(r.Err, err)
		if why.StopsVisit() {
			break
		}
	}

	memory, gone := revisit.Forbid(string(seed.Memory), r.Site, f.RobotsFiles(), func(u weburl.URL) bool { return f.CheckKnownRules(u) != nil })
	r.Memory, r.Gone = Memory(memory), gone
	r.Replace = parsed.url.IsMainHost() && !slices.ContainsFunc(urls, func(u weburl.URL) bool { return fate.Of(f.CheckKnownRules(u)) != fate.AllDisallowed })
	asked, pause := f.Waits()
	r.NotBefore = slices.MaxFunc([]time.Time{asked, pause}, time.Time.Compare)
	r.Bytes, r.Elapsed = f.Bytes(), time.Since(r.Started)
	return r, nil
}
