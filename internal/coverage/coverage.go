// Package coverage alone decides how a visit ended, and what a sink may erase.
// It is told what became of each URL, and does no I/O.
package coverage

import (
	"fmt"
	"slices"

	"github.com/lohisoft/lohibot/internal/fate"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	maxFailuresInRow = 4
	maxWallsInRow    = 3
)

// A Step is what became of one URL. Each hop of a redirect is a step.
type Step struct {
	URL  weburl.URL
	Fate fate.Fate
	Err  error

	Via       []weburl.URL // the URLs that redirected here
	Temporary bool         // one of those redirects was

	Home, Seed, Sitemap bool // what the first URL of the chain was asked for as
}

// A Tally gathers the steps of one visit. The zero value is ready.
type Tally struct {
	failures, walls int // in a row
	failedOrigins   []string
	hasGap          bool
	gone            []weburl.URL
	movedTo         weburl.URL

	homeRead bool
	home     *Step // why the home page was not read
	stoodIn  *Step // the failure of the host that another then stood in for

	ended Outcome // "" while the visit may go on
	err   error
}

// Note takes one step into account.
func (t *Tally) Note(s Step) {
	e := effects[s.Fate]
	t.hasGap = t.hasGap || e.gap
	if e.gone && !s.Sitemap && s.URL != "" {
		t.noteGone(s)
	}
	if s.Fate == fate.LeftSite && s.Seed {
		t.movedTo = s.URL.Root()
	}
	if s.Home {
		t.noteHome(s)
	}
	t.countStreak(s)
	// Nothing overrules an opt-out, and only a panic overrules another ending.
	if e.ends != "" && t.ended != OptedOut && (t.ended == "" || e.ends == OptedOut || e.ends == Panicked) {
		t.ended, t.err = e.ends, s.Err
	}
}

func (t *Tally) noteGone(s Step) {
	switch s.Fate {
	case fate.MovedForGood:
		if !s.Temporary {
			t.gone = append(t.gone, s.URL)
		}
	case fate.Challenge: // says nothing of the URLs before it
		t.gone = append(t.gone, s.URL)
	default:
		t.gone = append(append(t.gone, s.Via...), s.URL)
	}
}

func (t *Tally) noteHome(s Step) {
	switch e := effects[s.Fate]; {
	case e.read:
		t.homeRead, t.home = true, nil
	case s.Fate == fate.MovedForGood, s.Fate == fate.MovedForNow, e.ends != "":
	case s.Fate == fate.LeftSite, s.Fate == fate.AllDisallowed:
		t.home, t.ended, t.err = &s, e.atHome, s.Err
	default:
		t.home = &s
	}
}

func (t *Tally) countStreak(s Step) {
	switch effects[s.Fate].streak {
	case answer:
		t.failures, t.walls = 0, 0
	case redirect:
		t.failures = 0
	case wall:
		t.failures, t.walls = 0, t.walls+1
	case failure:
		t.failures++
	case originFailure:
		if origin := s.URL.Origin(); !slices.Contains(t.failedOrigins, origin) {
			t.failedOrigins, t.failures = append(t.failedOrigins, origin), t.failures+1
		}
	}
	switch {
	case t.ended != "":
	case t.failures >= maxFailuresInRow:
		t.ended, t.err = Unavailable, fmt.Errorf("%d requests in a row failed", t.failures)
	case t.walls >= maxWallsInRow:
		t.ended, t.err = Walled, fmt.Errorf("%d pages in a row are behind a wall", t.walls)
	}
}

// NoteStandIn says that the seed's own origin failed as s describes, and that
// the visit goes on at another, which may serve something else.
func (t *Tally) NoteStandIn(s Step) { t.stoodIn = &s }

// HasEnded reports whether the visit must make no more requests.
func (t *Tally) HasEnded() bool { return t.ended != "" }

// HomeIsShut reports whether the home page is walled or down. A sitemap is then
// no way round it.
func (t *Tally) HomeIsShut() bool {
	return t.home != nil && effects[t.home.Fate].atHome != "" && effects[t.home.Fate].atHome != Forbidden
}

// A Visit is what the verdict needs to know besides the steps.
type Visit struct {
	FromMainHost bool // the seed is on the site's own name, or on www.
	FullBudget   bool
	Sampled      bool // a revisit that did not choose its pages anew
	Collapsed    bool // a site of several pages has just become a single one
	Records      int
	Unseen       []weburl.URL // the pages of the last visit that this one did not come to
}

// A Verdict is what a visit amounts to.
type Verdict struct {
	Outcome  Outcome
	Err      error
	MovedTo  weburl.URL
	TryLater bool // the site failed, and should be left alone for a while

	Whole   bool         // the visit saw all that its seed leads to
	Replace bool         // and that is the whole site
	Gone    []weburl.URL // sorted
}

// Verdict judges the visit.
func (t *Tally) Verdict(v Visit) Verdict {
	outcome, err := t.outcome(v)
	verdict := Verdict{
		Outcome: outcome, Err: err, MovedTo: t.movedTo,
		TryLater: outcome == Unavailable || outcome == Unreachable || outcome == Challenged,
		Whole:    t.find(outcome, v).whole,
	}
	gone := t.gone
	switch {
	case t.stoodIn != nil && effects[t.stoodIn.Fate].gap: // the seed's own origin may be back soon
		verdict.Whole = false
	case !verdict.Whole:
	case v.FromMainHost && t.stoodIn == nil:
		verdict.Replace = true
	default: // it cannot speak for hosts that it never saw, but it can for its own pages
		gone = slices.Concat(gone, v.Unseen)
	}
	verdict.Gone = slices.Compact(slices.Sorted(slices.Values(gone)))
	return verdict
}

func (t *Tally) find(o Outcome, v Visit) finding {
	return findings[slices.IndexFunc(findings, func(f finding) bool { return f.applies(t, o, v) })]
}

func (t *Tally) outcome(v Visit) (Outcome, error) {
	switch {
	case t.ended != "":
		return t.ended, t.err
	case t.homeRead, t.home == nil, v.Records > 0:
		return Completed, nil
	}
	cause := t.home
	if t.stoodIn != nil && effects[t.stoodIn.Fate].gap && effects[cause.Fate].atHome == "" {
		cause = t.stoodIn // a 404 at the stand-in does not show that the site is empty
	}
	if outcome := effects[cause.Fate].atHome; outcome != "" {
		return outcome, cause.Err
	}
	return Completed, fmt.Errorf("the home page: %w", cause.Err)
}
