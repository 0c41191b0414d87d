package crawler

import (
	"context"
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/coverage"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/frontier"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// checkUnseen drops the remembered pages that were not read and may no longer
// be kept. It asks for none of them, but may fetch another origin's robots.txt.
func (v *visit) checkUnseen(ctx context.Context) error {
	for _, u := range v.plan.Unseen() {
		var err error
		mayAsk := v.plan.Scope() < revisit.ChooseAnew && !v.coverage.HasEnded() && !v.coverage.HomeIsShut()
		isNew := v.queue.frontier.Take(u)
		switch {
		case v.coverage.HasBarred(u):
		case v.plan.HasExpired(u):
			err = fate.New(fate.NoIndex, "past its unavailable_after")
		case mayAsk && isNew:
			err = v.fetcher.Check(ctx, u)
		default:
			err = v.fetcher.CheckKnownRules(u)
		}
		if err != nil {
			t, meaning := newTask(frontier.Choice{URL: u}), meaningOf(err)
			if err := v.conclude(ctx, t, meaning.Fate, meaning.Err); err != nil {
				return err
			}
		}
	}
	return nil
}

// recallRest adds to the harvest the remembered pages that stay, and returns
// those of them that turn out to be twins of a page that was read.
func (v *visit) recallRest(kept []weburl.URL) (twins []weburl.URL) {
	for _, u := range kept {
		if page := v.plan.Recall(u); page == nil {
			v.harvest.Expect(u)
		} else if twin, isTwin := v.harvest.Add(page); isTwin {
			twins = append(twins, twin.URL)
			v.seen.Note(twin.URL, fate.Duplicate)
		}
	}
	for _, texts := range v.plan.RecallTexts() {
		v.harvest.Add(texts)
	}
	return twins
}

// expectRest tells the harvest which pages the next visits should try to read.
func (v *visit) expectRest(verdict coverage.Verdict, isFinished bool) {
	var wanted []weburl.URL
	switch {
	case v.plan.Scope() == revisit.Sample || !v.plan.HasRead():
		wanted = slices.Concat(verdict.Troubles, v.plan.Wanted())
	case isFinished:
		wanted = slices.Concat(verdict.Troubles, v.queue.wanted(0))
	default:
		wanted = slices.Concat(verdict.Troubles, v.queue.wanted(v.room().share), v.plan.Wanted())
	}
	for _, u := range v.plan.Unseen() {
		if v.plan.Trouble(u) >= 0 { // the page had trouble before, so try it again
			wanted = append(wanted, u)
		}
	}
	known, most := slices.Concat(v.harvest.Stored(), verdict.Kept, verdict.Settled), v.crawler.cfg.Budget
	for _, u := range wanted {
		if most > 0 && u != u.Root() && !slices.Contains(known, u) {
			known, most = append(known, u), most-1
			v.harvest.Expect(u)
		}
	}
}
