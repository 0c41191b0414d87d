package crawler

import (
	"errors"
	"fmt"

	"github.com/lohisoft/lohibot/internal/conn"
)

// ErrPrivateAddress is wrapped by the Err of a [Result] whose site has only
// addresses that are not public and not in [Network.AllowPrivate].
var ErrPrivateAddress = conn.ErrPrivate

// ErrNetworkDown is wrapped by the error of a crawl that waited in vain for
// this machine's own network.
var ErrNetworkDown = errors.New("the network is down")

// Within a visit an error has one of three reaches. A refusal costs one URL,
// an ending ends the visit, and any other error stops the crawl.

type refusal struct {
	reason Reason
	err    error
}

func (r *refusal) Error() string { return r.err.Error() }
func (r *refusal) Unwrap() error { return r.err }

type ending struct {
	outcome Outcome
	err     error
}

func (e *ending) Error() string { return fmt.Sprint(e.outcome, ": ", e.err) }

// asHomeFailure returns what the refusal means for a site if it befalls the
// home page.
func (r *refusal) asHomeFailure() *ending {
	switch r.reason {
	case ReasonRobots:
		return &ending{Forbidden, r.err}
	case ReasonOptOut:
		return &ending{OptedOut, r.err}
	case ReasonVeto:
		return &ending{Vetoed, r.err}
	case ReasonWall:
		return &ending{Walled, r.err}
	case ReasonFailed, ReasonNoRobots:
		if stage := conn.StageOf(r); stage != 0 && stage < conn.Exchange {
			return &ending{Unreachable, r.err}
		}
		return &ending{Unavailable, r.err}
	}
	return &ending{Completed, fmt.Errorf("the home page: %w", r.err)}
}

func refuse(reason Reason, text string) error { return &refusal{reason, errors.New(text)} }
