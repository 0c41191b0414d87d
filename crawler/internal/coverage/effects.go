package coverage

import "github.com/lohisoft/lohibot/crawler/internal/fate"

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
	answer                 // resets both counts
	redirect               // resets only the failures, as it may yet lead to a wall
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
	atHome Outcome // the outcome if this is the home page's fate and nothing is stored; "" means Completed
	ends   Outcome // if set, the visit ends at once with this outcome
}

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
