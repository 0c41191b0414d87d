package coverage

import (
	"fmt"
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Visit is what the verdict needs to know besides the steps.
type Visit struct {
	Seed   weburl.URL
	Budget int
	Stored []weburl.URL // by this visit

	// ChoseAll says that the site's pages have all been chosen afresh, by this visit and any that it
	// continues: the links ran out, or a whole budget was spent.
	ChoseAll    bool
	OutOfBudget bool
	BareHome    bool // the home page is next to empty, and nameless or behind a temporary redirect

	Past
}

// A Past is what the memory knows of the sink's pages and of the last visits.
type Past struct {
	Remembered []Dated // those to keep longest come first

	// Unaccounted counts the visits, this one included, since the memory was
	// new. It is 0 once a Replace has made the sink and the memory agree.
	Unaccounted int

	WasDoubted bool // the last visit's Verdict.Doubted
	WasFlawed  bool // the last visit that chose pages afresh did not see the whole site
}

// A Dated is a page that the sink holds.
type Dated struct {
	URL    weburl.URL
	Age    int  // in visits since it was read in full, this one included
	Chosen bool // by an earlier visit that this one continues
	Brief  bool // the memory has not kept its record
}

// A Verdict is what a visit amounts to.
type Verdict struct {
	Outcome  Outcome
	Err      error
	MovedTo  weburl.URL
	TryLater bool // the site failed, and should be left alone for a while
	Answered bool // it was no outage, so the pages have grown older
	SawAll   bool // the visit saw all that its seed leads to
	Doubted  bool // the site seems to have lost most of its pages, which the next visit must confirm

	Replace bool
	Gone    []weburl.URL
	Kept    []weburl.URL // the remembered pages that stay, though the visit has not stored them

	// For a visit that continues this one.
	Settled  []weburl.URL // have had their answer; the home page and sitemaps are not listed
	Troubles []weburl.URL // failed, showed a maintenance notice, or ended the visit
}

// Verdict judges the visit.
func (t *Tally) Verdict(v Visit) Verdict {
	outcome, err := t.outcome(v)
	verdict := Verdict{
		Outcome: outcome, Err: err, MovedTo: t.movedTo(v),
		TryLater: outcome == Unavailable || outcome == Unreachable || outcome == Challenged,
		Answered: t.hasAnswered(outcome), SawAll: t.sawAll(outcome, v),
	}
	verdict.Settled, verdict.Troubles = t.progress(outcome)
	t.erase(v, &verdict)
	return verdict
}

func (t *Tally) progress(o Outcome) (settled, troubles []weburl.URL) {
	troubles = slices.Clone(t.gaps)
	for _, notice := range t.notices {
		troubles = append(troubles, notice.first())
	}
	for _, s := range t.settled {
		troubles = slices.DeleteFunc(troubles, func(u weburl.URL) bool { return u == s.first() }) // its second try worked
		switch {
		case o == Walled && slices.Contains(t.walls, s.first()):
			troubles = append(troubles, s.first())
		case !s.Home && s.Fate != fate.SitemapRead: // the memory does not keep what a sitemap lists
			settled = append(settled, s.asked()...)
		}
	}
	return settled, troubles
}

func (t *Tally) outcome(v Visit) (Outcome, error) {
	switch {
	case t.ended != "":
		return t.ended, t.err
	case t.homeRead, t.home == nil, len(v.Stored) > 0:
		return Completed, nil
	}
	cause := t.home
	if t.stoodIn != nil && effects[t.stoodIn.Fate].atHome != "" && effects[cause.Fate].atHome == "" {
		cause = &t.stoodIn.Step // a 404 at the stand-in does not show that the site is empty
	}
	if outcome := effects[cause.Fate].atHome; outcome != "" {
		return outcome, cause.Err
	}
	return Completed, fmt.Errorf("the home page: %w", cause.Err)
}

// movedTo returns the home page of the site that the seed has moved to, or "". A seed such as
// /~ann/ has not moved if only the host's home page redirects.
func (t *Tally) movedTo(v Visit) weburl.URL {
	if t.seedMove == nil || t.seedMove.Home && len(v.Stored) > 0 {
		return ""
	}
	return t.seedMove.URL.Root()
}

// hasAnswered reports whether the site gave a page, or a clear word that it has none for us.
func (t *Tally) hasAnswered(o Outcome) bool {
	switch o {
	case Moved, Forbidden, Walled, Challenged:
		return true
	case OptedOut:
		return false
	}
	return t.hasRead || o == Completed && len(t.gaps) == 0
}
