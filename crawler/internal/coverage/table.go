package coverage

import (
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
)

// An Outcome is why a visit ended. The values are those of crawler.Outcome.
type Outcome string

// The outcomes, which crawler.Outcome documents.
const (
	Completed   Outcome = "completed"
	Moved       Outcome = "moved"
	Forbidden   Outcome = "forbidden"
	OptedOut    Outcome = "opted-out"
	Walled      Outcome = "walled"
	Challenged  Outcome = "challenged"
	Deferred    Outcome = "deferred"
	Unavailable Outcome = "unavailable"
	Unreachable Outcome = "unreachable"
	TimedOut    Outcome = "timed-out"
	Vetoed      Outcome = "vetoed"
	Canceled    Outcome = "canceled"
	Panicked    Outcome = "panicked"
)

// A streak says how a fate counts toward the failures and the walls in a row.
type streak int

const (
	notAsked streak = iota // changes neither count
	answer                 // ends both
	redirect               // ends the failures; it may yet lead to a wall
	failure
	originFailure // a failure, but only for the first URL of its origin
	wall
)

// An effect is what follows from a fate.
type effect struct {
	streak streak
	read   bool    // the page was seen
	gone   bool    // a stored copy of the page must go
	gap    bool    // a page may be missing for a reason that passes
	atHome Outcome // if it befalls the home page and nothing is stored; the default is Completed
	ends   Outcome // the visit ends at once
}

// effects is the first of the two tables: what each fate means for the visit.
var effects = [fate.Count]effect{
	fate.Stored:      {streak: answer, read: true},
	fate.Unchanged:   {streak: answer, read: true},
	fate.SitemapRead: {streak: answer},
	fate.NoIndex:     {streak: answer, read: true, gone: true},
	fate.Duplicate:   {streak: answer, read: true},
	fate.Placeholder: {streak: answer, atHome: Unavailable},
	fate.Maintenance: {streak: answer, atHome: Unavailable},
	fate.NotHTML:     {streak: answer},

	fate.MovedForGood: {streak: redirect, gone: true},
	fate.MovedForNow:  {streak: redirect},
	fate.LeftSite:     {streak: redirect, atHome: Moved},
	fate.BadRedirect:  {streak: redirect},
	fate.Known:        {streak: redirect},
	fate.Missing:      {streak: answer, gone: true},
	fate.TryLater:     {streak: answer, gap: true},
	fate.OtherStatus:  {streak: answer},
	fate.Wall:         {streak: wall, gone: true, atHome: Walled},
	fate.Challenge:    {gone: true, ends: Challenged},

	fate.Failed:       {streak: failure, gap: true, atHome: Unavailable},
	fate.NotConnected: {streak: failure, gap: true, atHome: Unreachable},

	fate.Disallowed:    {gone: true, atHome: Forbidden},
	fate.AllDisallowed: {gone: true, atHome: Forbidden},
	fate.RobotsFailed:  {streak: originFailure, gap: true, atHome: Unavailable},
	fate.HostDown:      {streak: originFailure, gap: true, atHome: Unreachable},
	fate.NoSuchHost:    {atHome: Unreachable},

	fate.HostOptedOut:    {atHome: OptedOut},
	fate.SkippedByCaller: {gap: true, atHome: Vetoed},
	fate.NoFollow:        {},
	fate.File:            {},
	fate.Action:          {},
	fate.OverLimit:       {},
	fate.OffSite:         {},
	fate.NotReached:      {},

	fate.SiteOptedOut: {ends: OptedOut},
	fate.Vetoed:       {ends: Vetoed},
	fate.Deferred:     {ends: Deferred},
	fate.TimedOut:     {ends: TimedOut},
	fate.Canceled:     {ends: Canceled},
	fate.Panicked:     {ends: Panicked},
}

// A finding is how much a visit can speak for.
type finding struct {
	name    string
	applies func(t *Tally, o Outcome, v Visit) bool
	reach   reach
}

type reach int

const (
	orders      reach = iota // only a page that the site has barred, or moved for good
	certainties              // also a page that is missing
	askedPages               // also a page that answered and gave no record
	seenHosts                // also a remembered page that the visit did not come to, on a host that it saw
	everything               // the whole site
)

// findings is the second table. The first row that applies decides.
var findings = []finding{
	{"another origin stood in", func(t *Tally, _ Outcome, v Visit) bool { return t.doubtsStandIn(v) }, certainties},
	{"moved for good", func(t *Tally, o Outcome, _ Visit) bool { return o == Moved && !t.home.Temporary }, everything},
	{"robots.txt forbids all", func(t *Tally, o Outcome, _ Visit) bool {
		return o == Forbidden && t.home.Fate == fate.AllDisallowed && !t.homeIsElsewhere
	}, everything},
	{"ended early", func(_ *Tally, o Outcome, _ Visit) bool { return o != Completed }, certainties},
	{"home page not read", func(t *Tally, _ Outcome, _ Visit) bool { return !t.homeRead }, certainties},
	{"under maintenance", func(t *Tally, _ Outcome, v Visit) bool {
		return len(t.notices) > 1 || len(t.notices) == 1 && len(v.Stored) < 2 // one among real pages is just a page under construction
	}, certainties},
	{"hardly a page behind the links", func(t *Tally, _ Outcome, v Visit) bool {
		return len(v.Remembered) == 0 && len(v.Stored) <= 2 && t.emptyAnswers(v) >= 8 // with a memory, collapse sees to this
	}, certainties},
	{"a page may be missing", func(t *Tally, _ Outcome, _ Visit) bool { return t.hasGap }, askedPages},
	{"budget partly used before", func(_ *Tally, _ Outcome, v Visit) bool { return !v.FullBudget }, askedPages},
	{"only a sample", func(_ *Tally, _ Outcome, v Visit) bool { return v.Sampled }, askedPages},
	{"home page on another host for now", func(t *Tally, _ Outcome, _ Visit) bool { return t.homeIsElsewhere }, seenHosts},
	{"budget spent in the seed's folder", func(_ *Tally, _ Outcome, v Visit) bool { return v.stayedInFolder() }, seenHosts},
	{"whole visit", func(*Tally, Outcome, Visit) bool { return true }, everything},
}

// collapse overrules that table, once. An outage can take any form, from a 404
// for every URL to a notice in unknown words, but it seldom lasts for two visits.
var collapse = finding{name: "suddenly far smaller", reach: orders}

// looksCollapsed reports whether a visit that reaches so far would drop three
// pages for each one that it has stored, or leave only one bare page.
func (t *Tally) looksCollapsed(o Outcome, v Visit, reach reach) bool {
	if v.CollapsedBefore || o == Moved && reach == everything || o == Forbidden {
		return false
	}
	lost := 0
	for _, u := range v.Remembered {
		if !slices.Contains(v.Stored, u) && !t.drops(u, orders) && (t.drops(u, reach) || reach == everything && v.Seed.IsMainHost()) {
			lost++
		}
	}
	isBare := v.BareHome && reach >= askedPages && len(v.Stored) <= 1 && len(v.Remembered) != 1
	return isBare || lost > 0 && lost >= 3*len(v.Stored)
}
