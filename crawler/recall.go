package crawler

import (
	"context"
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/coverage"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/frontier"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
)

// checkUnseen drops the remembered pages that were not read and may no longer
// be kept. It asks for none of them, but may fetch another origin's robots.txt.
func (v *visit) checkUnseen(ctx context.Context) error {
	for _, u := range v.plan.Unseen() {
		var err error
		mayAsk := v.plan.Scope() < revisit.ChooseAnew && !v.coverage.HasEnded() && !v.coverage.HomeIsShut()
		isNew := v.queue.frontier.Take(u)
		switch {
		case v.plan.Recall(u, nil).NoIndex:
			err = fate.New(fate.NoIndex, "past its unavailable_after")
		case !isNew: // it was asked for, and its fate is noted
		case mayAsk:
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

// recallRest adds to the harvest what is remembered, was not read and is not gone.
func (v *visit) recallRest(verdict coverage.Verdict) {
	if verdict.Replace {
		return
	}
	stored := v.harvest.Stored()
	for _, u := range v.plan.Remembered() {
		if _, isGone := slices.BinarySearch(verdict.Gone, u); !isGone && !slices.Contains(stored, u) {
			v.harvest.Add(v.plan.Recall(u, nil))
		}
	}
	if !verdict.SawAll {
		for _, texts := range v.plan.RecallTexts() {
			v.harvest.Add(texts)
		}
	}
}
