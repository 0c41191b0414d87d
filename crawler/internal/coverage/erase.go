package coverage

import (
	"slices"

	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	// MaxAge is the promise: within so many visits of a site that answers, a
	// stored page is read in full or leaves the index.
	MaxAge = 7

	// MaxUnaccounted is how many visits a sink may hold pages that the memory does not know.
	MaxUnaccounted = 3
)

// erase decides what the sink keeps. A page that the visit has not stored goes
// if the site has withdrawn it, if it is too old, or if there is no room for it.
func (t *Tally) erase(v Visit, verdict *Verdict) {
	unread := slices.DeleteFunc(slices.Clone(v.Remembered), func(p Dated) bool {
		return slices.Contains(v.Stored, p.URL) || slices.Contains(t.barred, p.URL)
	})
	verdict.Gone = slices.Clone(t.barred)
	lost := t.lost(v, unread, verdict.SawAll)
	if t.looksLikeOutage(v, lost, verdict) {
		verdict.Doubted, verdict.SawAll, lost = true, false, loss{}
	} else {
		verdict.Gone = append(verdict.Gone, t.missing...)
	}
	isBelieved := verdict.Answered && !verdict.Doubted

	mostPages := max(2*v.Budget, v.Budget)       // in case of overflow
	if isBelieved && v.ChoseAll && v.WasFlawed { // if each visit has failures, do not pile its pages on the old ones
		mostPages = v.Budget
	}
	hasAllRecords := true
	for _, p := range unread {
		if lost.has(p.URL) || isBelieved && p.Age >= MaxAge || len(v.Stored)+len(verdict.Kept) >= mostPages {
			verdict.Gone = append(verdict.Gone, p.URL)
		} else {
			verdict.Kept, hasAllRecords = append(verdict.Kept, p.URL), hasAllRecords && !p.Brief
		}
	}

	// After a memory is lost, the sink may hold pages that Gone cannot name. Only Replace drops those.
	mustAccount := v.Unaccounted >= MaxUnaccounted || v.Unaccounted > 0 && len(v.Stored)+len(verdict.Kept) > v.Budget
	verdict.Replace = verdict.SawAll && v.Seed.IsMainHost() && hasAllRecords || isBelieved && mustAccount
}

// A loss is the remembered pages that a visit has not found again.
type loss struct {
	asked      []weburl.URL // they were asked for, and are missing or give no record now
	passedOver []weburl.URL // a visit that saw the whole site did not choose them
}

func (l loss) has(u weburl.URL) bool {
	return slices.Contains(l.asked, u) || slices.Contains(l.passedOver, u)
}

func (t *Tally) lost(v Visit, unread []Dated, sawAll bool) (l loss) {
	withoutRecord := slices.Clone(t.missing)
	if len(v.Stored) > 0 && !t.isUnderMaintenance(v) {
		for _, s := range t.settled {
			withoutRecord = append(withoutRecord, s.asked()...)
		}
	}
	for _, p := range unread {
		switch {
		case slices.Contains(withoutRecord, p.URL):
			l.asked = append(l.asked, p.URL)
		case sawAll && !p.Chosen && (v.Seed.IsMainHost() || p.URL.Host() == v.Seed.Host()):
			l.passedOver = append(l.passedOver, p.URL)
		}
	}
	return l
}

// looksLikeOutage reports whether the loss is too suspicious to act on yet: three pages lost for
// each one found, four that give no record without being a 404, or only a bare home page left. An
// outage can take any form, but seldom lasts for two visits, so the second such visit is believed.
func (t *Tally) looksLikeOutage(v Visit, l loss, verdict *Verdict) bool {
	if v.WasDoubted || verdict.Outcome == Forbidden || verdict.Outcome == Moved && verdict.SawAll {
		return false
	}
	found := len(v.Stored)
	for _, p := range v.Remembered {
		if p.Chosen {
			found++
		}
	}
	isMost := func(lost, of int) bool { return lost > 0 && lost >= 3*of }
	isBare := v.BareHome && verdict.Outcome == Completed && len(v.Stored) <= 1 && len(v.Remembered) != 1
	unexplained := slices.DeleteFunc(slices.Clone(l.asked), func(u weburl.URL) bool { return slices.Contains(t.missing, u) })
	return isBare || len(unexplained) >= maxFailuresInRow || isMost(len(l.asked), len(v.Stored)) || isMost(len(l.asked)+len(l.passedOver), found)
}
