package coverage

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Visit is what the verdict needs to know besides the steps.
type Visit struct {
	Seed     weburl.URL
	Sampled  bool // a revisit that did not choose its pages anew
	BareHome bool // the home page is next to empty, and nameless or behind a temporary redirect

	Budget      int
	FullBudget  bool // nothing else has used any of it
	OutOfBudget bool

	Stored          []weburl.URL // by this visit
	Remembered      []weburl.URL // from earlier ones, the most recent first
	CollapsedBefore bool         // the last visit's Verdict.Collapsed
}

// A Verdict is what a visit amounts to.
type Verdict struct {
	Outcome  Outcome
	Err      error
	MovedTo  weburl.URL
	TryLater bool // the site failed, and should be left alone for a while

	SawAll    bool         // the visit saw all that its seed leads to
	Replace   bool         // and that is the whole site
	Collapsed bool         // the site seems to have lost most of its pages, which the next visit must confirm
	Gone      []weburl.URL // sorted
}

// Verdict judges the visit.
func (t *Tally) Verdict(v Visit) Verdict {
	outcome, err := t.outcome(v)
	reach := t.find(outcome, v).reach
	verdict := Verdict{
		Outcome: outcome, Err: err, MovedTo: t.movedTo,
		TryLater: outcome == Unavailable || outcome == Unreachable || outcome == Challenged,
		SawAll:   reach >= seenHosts, Replace: reach == everything && v.Seed.IsMainHost(), Collapsed: reach == orders,
		Gone: slices.Clone(t.barred),
	}
	if reach >= certainties {
		verdict.Gone = append(verdict.Gone, t.missing...)
	}
	if !verdict.Replace {
		verdict.Gone = append(verdict.Gone, t.outdated(v, reach)...)
	}
	slices.Sort(verdict.Gone)
	verdict.Gone = slices.Compact(verdict.Gone)
	return verdict
}

// outdated returns the remembered pages that a merge must drop.
func (t *Tally) outdated(v Visit, reach reach) (outdated []weburl.URL) {
	held := len(v.Stored)
	for _, u := range v.Remembered {
		switch {
		case slices.Contains(v.Stored, u):
		case t.drops(u, reach), held/2 >= v.Budget: // visits that are never whole would add pages without end
			outdated = append(outdated, u)
		default:
			held++
		}
	}
	return outdated
}

// drops reports whether a merge that reaches so far drops a page that it has not stored.
func (t *Tally) drops(u weburl.URL, reach reach) bool {
	return slices.Contains(t.barred, u) ||
		reach >= certainties && slices.Contains(t.missing, u) ||
		reach >= askedPages && slices.Contains(t.answered, u) ||
		reach >= seenHosts && slices.Contains(t.hosts, u.Host())
}

// emptyAnswers counts the answers that gave neither a page nor a reason to drop one.
func (t *Tally) emptyAnswers(v Visit) (n int) {
	for _, u := range t.answered {
		if !slices.Contains(v.Stored, u) && !t.drops(u, certainties) {
			n++
		}
	}
	return n
}

func (t *Tally) find(o Outcome, v Visit) finding {
	found := findings[slices.IndexFunc(findings, func(f finding) bool { return f.applies(t, o, v) })]
	if t.looksCollapsed(o, v, found.reach) {
		return collapse
	}
	return found
}

// stayedInFolder reports whether a seed such as /~ann/ has kept the visit from the rest of the site.
func (v Visit) stayedInFolder() bool {
	if !v.OutOfBudget || topFolder(v.Seed) == "" {
		return false
	}
	inside := 0
	for _, u := range v.Stored {
		if topFolder(u) == topFolder(v.Seed) {
			inside++
		}
	}
	return 2*inside > len(v.Stored)
}

func topFolder(u weburl.URL) string {
	name, _, _ := strings.Cut(u.Path()[1:], "/")
	return name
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
	if t.stoodIn != nil && effects[t.stoodIn.Fate].atHome != "" && effects[cause.Fate].atHome == "" {
		cause = &t.stoodIn.Step // a 404 at the stand-in does not show that the site is empty
	}
	if outcome := effects[cause.Fate].atHome; outcome != "" {
		return outcome, cause.Err
	}
	return Completed, fmt.Errorf("the home page: %w", cause.Err)
}
