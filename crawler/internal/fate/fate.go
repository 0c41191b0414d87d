// Package fate names the things that can become of a URL. The parts of a visit
// report in these words, and package coverage alone says what follows from them.
package fate

import (
	"errors"
	"fmt"
)

// A Fate is what became of one URL.
type Fate int

// The URL was read.
const (
	Stored    Fate = iota
	Unchanged      // a 304 for a page that is remembered
	SitemapRead
	NoIndex
	Duplicate   // of a page that is stored
	Placeholder // a parked domain or a server's default page
	Maintenance // a notice that the site is down
	NotHTML

	// The server answered, but not with a page.

	MovedForGood
	MovedForNow
	LeftSite    // a redirect to another site
	BadRedirect // a loop, or to no web page
	Known       // a redirect to a URL that the visit has already dealt with
	Missing     // 404 or 410
	TryLater    // 408 or 425
	OtherStatus
	Wall
	Challenge

	// The request failed.

	Failed       // 429, 5xx, or a reply that broke off or cannot be read
	NotConnected // no connection, or a bad certificate

	// The URL was not asked for, because of its origin's robots.txt.

	Disallowed
	AllDisallowed
	RobotsFailed
	HostDown // DNS failed, no connection, or a bad certificate
	NoSuchHost

	// The URL was not asked for, by our own choice.

	HostOptedOut
	SkippedByCaller
	NoFollow
	File
	Action
	OverLimit
	OffSite
	NotReached

	// The visit had to stop before it could ask.

	SiteOptedOut
	Vetoed
	Deferred
	TimedOut
	Canceled
	Panicked

	// Count is the number of fates.
	Count
)

// An Error is a fate other than success, with the detail behind it.
type Error struct {
	Fate Fate
	Err  error // may be nil
}

// New returns an Error with a formatted detail.
func New(f Fate, format string, args ...any) *Error {
	return &Error{f, fmt.Errorf(format, args...)}
}

func (e *Error) Error() string { return fmt.Sprint(e.Err) }
func (e *Error) Unwrap() error { return e.Err }

// IsFailure reports whether the request failed in a way that may pass.
func (f Fate) IsFailure() bool { return f == Failed || f == NotConnected }

// StopsVisit reports whether no other request of the visit may follow.
func (f Fate) StopsVisit() bool { return f == Challenge || f >= SiteOptedOut }

// Of returns the fate that err stands for. An error that names none is not the
// site's doing, and cancels the visit.
func Of(err error) Fate {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Fate
	}
	return Canceled
}
