package crawler

import (
	"context"
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	maxSkips     = 100
	fairShare    = 10       // places in a result for each reason, before any reason gets more
	maxSkipBytes = 12 << 10 // of one reason's URLs
)

// reasons is what callers are told of each fate. A fate that is not here is no skip.
var reasons = [fate.Count]Reason{
	fate.NoIndex: ReasonNoIndex, fate.Duplicate: ReasonDuplicate, fate.NotHTML: ReasonNotHTML,
	fate.Placeholder: ReasonPlaceholder, fate.Maintenance: ReasonPlaceholder,
	fate.LeftSite: ReasonOffSite, fate.OffSite: ReasonOffSite, fate.BadRedirect: ReasonBadRedirect,
	fate.Missing: ReasonStatus, fate.TryLater: ReasonStatus, fate.OtherStatus: ReasonStatus,
	fate.Wall: ReasonWall, fate.Challenge: ReasonWall,
	fate.Failed: ReasonFailed, fate.NotConnected: ReasonFailed,
	fate.Disallowed: ReasonRobots, fate.AllDisallowed: ReasonRobots,
	fate.RobotsFailed: ReasonNoRobots, fate.HostDown: ReasonNoRobots, fate.NoSuchHost: ReasonNoRobots,
	fate.HostOptedOut: ReasonOptOut, fate.SiteOptedOut: ReasonOptOut, fate.SkippedByCaller: ReasonVeto,
	fate.NoFollow: ReasonNoFollow, fate.File: ReasonFile, fate.Action: ReasonAction, fate.OverLimit: ReasonLimit,
	fate.NotReached: ReasonNotReached, fate.Vetoed: ReasonNotReached, fate.Deferred: ReasonNotReached, fate.TimedOut: ReasonNotReached,
}

// byImportance orders the reasons: first those that wasted a request, last those of links that
// every site has by the hundred.
var byImportance = [...]Reason{
	ReasonFailed, ReasonWall, ReasonPlaceholder, ReasonStatus, ReasonBadRedirect, ReasonNoIndex, ReasonDuplicate, ReasonNotHTML,
	ReasonOffSite, ReasonNoRobots, ReasonOptOut, ReasonVeto, ReasonRobots,
	ReasonNotReached, ReasonLimit, ReasonNoFollow, ReasonAction, ReasonFile,
}

// A skipList keeps the first URLs that were skipped for each reason.
type skipList [len(byImportance)]struct {
	urls  []weburl.URL
	bytes int
}

// skip reports a URL that gave no record.
func (v *visit) skip(ctx context.Context, u weburl.URL, why fate.Fate) {
	v.seen.Note(u, why)
	if reason := reasons[why]; reason != "" {
		v.skips.add(u, reason)
		v.crawler.emit(ctx, Event{Kind: Skipped, Site: v.seed.site, URL: string(u), Reason: reason})
	}
}

func (l *skipList) add(u weburl.URL, reason Reason) {
	kept := &l[slices.Index(byImportance[:], reason)]
	if len(kept.urls) < maxSkips && kept.bytes < maxSkipBytes {
		kept.urls, kept.bytes = append(kept.urls, u), kept.bytes+len(u)
	}
}

// mostImportant returns up to maxSkips skips.
func (l *skipList) mostImportant() (skips []Skip) {
	var places [len(byImportance)]int
	free := maxSkips
	for _, most := range []int{fairShare, maxSkips} {
		for i := range l {
			more := min(min(len(l[i].urls), most)-places[i], free)
			places[i], free = places[i]+more, free-more
		}
	}
	for i, reason := range byImportance {
		for _, u := range l[i].urls[:places[i]] {
			skips = append(skips, Skip{string(u), reason})
		}
	}
	return skips
}
