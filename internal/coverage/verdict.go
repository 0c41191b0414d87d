package coverage

import (
	"fmt"
	"slices"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Visit is what the verdict needs to know besides the steps.
type Visit struct {
	FromMainHost bool // the seed is on the site's own name, or on www.
	FullBudget   bool
	Sampled      bool // a revisit that did not choose its pages anew
	Collapsed    bool // the site has just lost most of its pages
	Budget       int

	Stored     []weburl.URL // by this visit
	Remembered []weburl.URL // from earlier ones, the most recent first
}

// A Verdict is what a visit amounts to.
type Verdict struct {
	Outcome  Outcome
	Err      error
	MovedTo  weburl.URL
	TryLater bool // the site failed, and should be left alone for a while

	SawAll  bool         // the visit saw all that its seed leads to
	Replace bool         // and that is the whole site
	Gone    []weburl.URL // sorted
}

// Verdict judges the visit.
func (t *Tally) Verdict(v Visit) Verdict {
	outcome, err := t.outcome(v)
	reach := t.find(outcome, v).reach
	verdict := Verdict{
		Outcome: outcome, Err: err, MovedTo: t.movedTo,
		TryLater: outcome == Unavailable || outcome == Unreachable || outcome == Challenged,
		SawAll:   reach == everything, Replace: reach == everything && v.FromMainHost,
		Gone: slices.Sorted(slices.Values(t.gone)),
	}
	if !verdict.Replace {
		verdict.Gone = append(verdict.Gone, t.outdated(v, reach, verdict.Gone)...)
		slices.Sort(verdict.Gone)
	}
	verdict.Gone = slices.Compact(verdict.Gone)
	return verdict
}

// outdated returns the remembered pages that a merge must drop, besides those in gone.
func (t *Tally) outdated(v Visit, reach reach, gone []weburl.URL) (outdated []weburl.URL) {
	held := len(v.Stored)
	for _, u := range v.Remembered {
		_, isGone := slices.BinarySearch(gone, u)
		switch {
		case isGone, slices.Contains(v.Stored, u):
		case reach >= askedPages && slices.Contains(t.answered, u),
			reach == everything && slices.Contains(t.hosts, u.Host()), // it cannot speak for hosts that it never saw
			held/2 >= v.Budget: // visits that are never whole would add pages without end
			outdated = append(outdated, u)
		default:
			held++
		}
	}
	return outdated
}

func (t *Tally) find(o Outcome, v Visit) finding {
	return findings[slices.IndexFunc(findings, func(f finding) bool { return f.applies(t, o, v) })]
}

// doubtsStandIn reports whether what the visit found may not be the site. It
// is the site if that is where it was last time, or if there is more than the
// one page that a placeholder has.
func (t *Tally) doubtsStandIn(v Visit) bool {
	if t.stoodIn == nil {
		return false
	}
	isOnFailedOrigin := func(u weburl.URL) bool { return u.Origin() == t.stoodIn.URL.Origin() }
	if len(v.Remembered) > 0 && !slices.ContainsFunc(v.Remembered, isOnFailedOrigin) {
		return false
	}
	return t.stoodIn.NoDNS || len(v.Stored) < 2
}

func (t *Tally) outcome(v Visit) (Outcome, error) {
	switch {
	case t.ended != "":
		return t.ended, t.err
	case t.homeRead, t.home == nil, len(v.Stored) > 0:
		return Completed, nil
	}
	cause := t.home
	if t.stoodIn != nil && effects[t.stoodIn.Fate].gap && effects[cause.Fate].atHome == "" {
		cause = &t.stoodIn.Step // a 404 at the stand-in does not show that the site is empty
	}
	if outcome := effects[cause.Fate].atHome; outcome != "" {
		return outcome, cause.Err
	}
	return Completed, fmt.Errorf("the home page: %w", cause.Err)
}
