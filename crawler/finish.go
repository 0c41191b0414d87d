package crawler

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/coverage"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/fetch"
	"github.com/lohisoft/lohibot/crawler/internal/harvest"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// tryLater is how long a failing site is left alone if it does not say.
const tryLater = 10 * time.Minute

// finish checks all that was gathered against the opt-out list once more, and
// returns the result.
func (v *visit) finish(ctx context.Context) (*Result, error) {
	var unreadable error
	checked := map[string]bool{}
	optedOut := func(host string) bool {
		if _, known := checked[host]; !known && unreadable == nil {
			checked[host], unreadable = v.fetcher.OptedOut(ctx, host)
		}
		return checked[host]
	}
	if optedOut(v.seed.site) {
		v.coverage.Note(coverage.Step{Fate: fate.SiteOptedOut})
	}
	isFinished := v.queue.isFinished(v.room())
	verdict := v.coverage.Verdict(coverage.Visit{
		Seed: v.seed.url, Budget: v.crawler.cfg.Budget, Stored: v.harvest.Stored(), Past: v.plan.Past(),
		ChoseAll:    isFinished && v.plan.Scope() >= revisit.ChooseAnew && (v.fetcher.HadFullBudget() || v.plan.Continues()),
		OutOfBudget: v.room().share <= 0, BareHome: v.plan.HasBareHome(),
	})
	gone := slices.Concat(verdict.Gone, v.recallRest(verdict.Kept))
	gone = slices.DeleteFunc(gone, func(u weburl.URL) bool { return optedOut(u.Host()) }) // Result.Purge drops those
	end := revisit.Ending{Verdict: verdict, Finished: isFinished, HasBudget: v.room().share > 0}
	if !v.crawler.cfg.NoMemory {
		v.expectRest(verdict, isFinished)
		end.Seen = v.notes(end, gone)
		end.Seen.Erase(optedOut)
	}
	pages := v.harvest.Collect(optedOut)
	if unreadable != nil {
		return nil, unreadable
	}

	r := &Result{
		Site: v.seed.site, Seed: v.seed.Seed, Started: v.started, Elapsed: v.ended.Sub(v.started),
		Spent: v.fetcher.Spent(), Bytes: v.fetcher.Bytes(), NotBefore: v.notBefore(verdict),
		Outcome: Outcome(verdict.Outcome), Err: publicError(verdict.Err), MovedTo: string(verdict.MovedTo), Replace: verdict.Replace,
		Purge: v.fetcher.OptOutsMet(), Skips: v.skips.mostImportant(),
	}
	if v.plan.HasRead() || r.Replace { // a site that is down has no records, even if some are remembered
		r.addPages(pages)
	}
	r.Unchanged = r.Outcome == Completed && v.plan.IsUnchanged(pages)
	if r.Outcome != OptedOut && !v.crawler.cfg.NoMemory {
		r.Memory = Memory(v.plan.Remember(pages, end))
	}
	slices.Sort(gone)
	for _, u := range slices.Compact(gone) {
		r.Gone = append(r.Gone, string(u))
	}
	v.crawler.cfg.Logger.InfoContext(ctx, "visited", "site", r.Site, "outcome", r.Outcome, "records", len(r.Records), "spent", r.Spent, "err", r.Err)
	return r, nil
}

// close returns the memory that the visit has borrowed.
func (v *visit) close() {
	for _, account := range v.accounts {
		account.Close()
	}
}

func (v *visit) notBefore(verdict coverage.Verdict) time.Time {
	until, pauseEnd := v.fetcher.Waits()
	if until.IsZero() && verdict.TryLater {
		until = v.ended.Add(tryLater)
	}
	if pauseEnd.After(until) {
		return pauseEnd
	}
	return until
}

func publicError(err error) error {
	if optOut, ok := errors.AsType[*fetch.OptOutError](err); ok && err.Error() == optOut.Error() {
		return &OptOutError{optOut.Domain}
	}
	return err
}

func (r *Result) addPages(pages []harvest.Page) {
	for _, p := range pages {
		if !p.Indexed {
			continue
		}
		// Empty lists are [] in JSON, not null.
		r.Records = append(r.Records, Record{
			URL: string(p.URL), Title: p.Title, Description: p.Description,
			Headings: append([]extract.Heading{}, p.Headings...), Anchors: append([]string{}, p.Anchors...),
		})
		for _, link := range p.Outbound {
			if !link.IsRepeat {
				r.Links = append(r.Links, Link{string(p.URL), string(link.To), link.Text})
			}
		}
		if p.Original != "" {
			if r.Originals == nil {
				r.Originals = map[string]string{}
			}
			r.Originals[string(p.URL)] = string(p.Original)
		}
	}
}
