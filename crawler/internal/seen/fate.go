package seen

import "github.com/lohisoft/lohibot/crawler/internal/fate"

// A Fate is what an owner is told of a URL. Memories hold these numbers in five
// bits, so a new one goes at the end.
type Fate uint8

// The fates. The first five are never noted: they follow from the URL, or from the lack of a note.
const (
	Unknown   Fate = iota // no note, but the notes are incomplete
	NeverSeen             // no note, and the notes are complete
	Stored
	File
	Action

	NoFollow
	NotChosen
	OverLimit
	Vetoed
	Forbidden
	NoRobots
	Unreachable
	Failed
	NoIndex
	Twin
	Redirect
	OffSite
	BadRedirect
	Gone
	OtherStatus
	Wall
	Challenge
	Placeholder
	NotHTML
	Dropped // it was stored and has been dropped, with no other note to say why

	// Count is the number of fates.
	Count
)

// names are part of the owner's API.
var names = [Count]string{
	Unknown: "unknown", NeverSeen: "never-seen", Stored: "stored", File: "file", Action: "action",
	NoFollow: "nofollow", NotChosen: "not-chosen", OverLimit: "limit", Vetoed: "veto",
	Forbidden: "robots", NoRobots: "robots-unavailable", Unreachable: "unreachable", Failed: "failed",
	NoIndex: "noindex", Twin: "duplicate", Redirect: "redirect", OffSite: "off-site", BadRedirect: "bad-redirect",
	Gone: "gone", OtherStatus: "status", Wall: "wall", Challenge: "challenge", Placeholder: "placeholder", NotHTML: "not-html",
	Dropped: "dropped",
}

func (f Fate) String() string { return names[f] }

// noteFor is the note that each of a visit's fates leaves. One that is not here leaves none.
var noteFor = [fate.Count]Fate{
	fate.NoIndex: NoIndex, fate.Duplicate: Twin, fate.Placeholder: Placeholder, fate.Maintenance: Placeholder, fate.NotHTML: NotHTML,
	fate.MovedForGood: Redirect, fate.MovedForNow: Redirect, fate.LeftSite: OffSite, fate.BadRedirect: BadRedirect,
	fate.Missing: Gone, fate.TryLater: Failed, fate.OtherStatus: OtherStatus, fate.Wall: Wall, fate.Challenge: Challenge,
	fate.Failed: Failed, fate.NotConnected: Unreachable, fate.HostDown: Unreachable, fate.NoSuchHost: Unreachable,
	fate.Disallowed: Forbidden, fate.AllDisallowed: Forbidden, fate.RobotsFailed: NoRobots,
	fate.SkippedByCaller: Vetoed, fate.NoFollow: NoFollow, fate.OverLimit: OverLimit,
	fate.NotReached: NotChosen, fate.Vetoed: NotChosen, fate.Deferred: NotChosen, fate.TimedOut: NotChosen,
}

// The weights of notes. A heavier note wins, so a mere link to a URL cannot hide what came of trying it.
const (
	linkedNoFollow = iota
	linked
	tried
)

func (f Fate) weight() int {
	switch f {
	case NoFollow:
		return linkedNoFollow
	case NotChosen, OverLimit:
		return linked
	}
	return tried
}
