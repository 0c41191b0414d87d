// Package coverage alone decides how a visit ended, and what a sink may erase.
// It is told what became of each URL, and does no I/O.
package coverage

import (
	"fmt"
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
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
	Temporary bool         // one of them was a temporary redirect

	Home, Seed, Sitemap bool // whether the chain began at the home page, the seed or a sitemap
}

func (s Step) first() weburl.URL {
	if len(s.Via) > 0 {
		return s.Via[0]
	}
	return s.URL
}

// asked returns the URLs of the chain that a request was sent for.
func (s Step) asked() []weburl.URL {
	if s.Fate == fate.LeftSite || s.Fate == fate.Known {
		return s.Via
	}
	return append(slices.Clip(s.Via), s.URL)
}

// A Tally gathers the steps of one visit. The zero value is ready.
type Tally struct {
	failures      int          // in a row
	walls         []weburl.URL // in a row
	failedOrigins []string

	hasRead  bool
	settled  []Step       // chains that ended in an answer which a second try would not change
	gaps     []weburl.URL // that gave no page for a reason that may pass
	notices  []Step       // of maintenance
	barred   []weburl.URL // URLs to drop: walled, disallowed, noindex or moved for good
	missing  []weburl.URL
	seedMove *Step // to another site

	homeRead        bool
	homeIsElsewhere bool  // a temporary redirect led from it to a host such as status.example.com
	home            *Step // why the home page was not read
	stoodIn         *StandIn

	ended Outcome // "" while the visit may go on
	err   error
}

// Note takes one step into account.
func (t *Tally) Note(s Step) {
	e := effects[s.Fate]
	t.hasRead = t.hasRead || e.read
	switch {
	case e.gap, s.Fate == fate.Challenge && s.URL != "":
		t.gaps = append(t.gaps, s.first())
	case s.Fate == fate.Maintenance, s.Fate == fate.Known && slices.ContainsFunc(t.notices, func(n Step) bool { return n.URL == s.URL }):
		t.notices = append(t.notices, s)
	case e.streak != notAsked && s.Fate != fate.MovedForGood && s.Fate != fate.MovedForNow:
		t.settled = append(t.settled, s)
	}
	if e.gone && !s.Sitemap && s.URL != "" {
		t.noteGone(s)
	}
	if s.Fate == fate.LeftSite && s.Seed {
		t.seedMove = &s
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
	switch {
	case s.Fate == fate.MovedForGood:
		if !s.Temporary {
			t.barred = append(t.barred, s.URL)
		}
	case s.Fate == fate.Missing:
		t.missing = append(append(t.missing, s.Via...), s.URL)
	case s.Fate == fate.Challenge: // drop only this URL, not those that redirected to it
		t.barred = append(t.barred, s.URL)
	case s.Fate == fate.NoIndex && s.Temporary: // it may be a passing notice, so the URLs before it only count as missing
		t.barred, t.missing = append(t.barred, s.URL), append(t.missing, s.Via...)
	default:
		t.barred = append(append(t.barred, s.Via...), s.URL)
	}
}

func (t *Tally) noteHome(s Step) {
	t.homeIsElsewhere = s.Temporary && !s.URL.IsMainHost()
	switch e := effects[s.Fate]; {
	case e.read:
		t.homeRead, t.home = true, nil
	case s.Fate == fate.MovedForGood, s.Fate == fate.MovedForNow, e.ends != "":
	case s.Fate == fate.AllDisallowed:
		t.home, t.ended, t.err = &s, e.atHome, s.Err
	default:
		t.home = &s
	}
}

func (t *Tally) countStreak(s Step) {
	switch effects[s.Fate].streak {
	case answer:
		t.failures, t.walls = 0, nil
	case redirect:
		t.failures = 0
	case wall:
		t.failures, t.walls = 0, append(t.walls, s.first())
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
	case len(t.walls) >= maxWallsInRow:
		t.ended, t.err = Walled, fmt.Errorf("%d pages in a row are behind a wall", len(t.walls))
	}
}

// A StandIn records that the seed's own origin failed and the visit went on at another, such as
// www. The other origin may not serve the same site.
type StandIn struct {
	Step
	NoDNS bool // nothing at all is known of the seed's origin
}

// NoteStandIn takes the first such failure into account.
func (t *Tally) NoteStandIn(s StandIn) {
	if t.stoodIn == nil {
		t.stoodIn = &s
	}
}

// HasEnded reports whether the visit must make no more requests.
func (t *Tally) HasEnded() bool { return t.ended != "" }

// HasBarred reports whether the site has already said that u must go.
func (t *Tally) HasBarred(u weburl.URL) bool { return slices.Contains(t.barred, u) }

// HomeIsShut reports whether the home page is walled, down or moved. The visit must then not look
// for pages in a sitemap.
func (t *Tally) HomeIsShut() bool {
	return t.home != nil && effects[t.home.Fate].atHome != "" && effects[t.home.Fate].atHome != Forbidden
}
