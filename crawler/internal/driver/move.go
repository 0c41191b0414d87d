package driver

import "context"

// A Retiree is a [Driver] whose list can move into a fleet.
type Retiree interface {
	// Retire makes every later Drive fail, and fails itself if one is running. It returns
	// a name for the list, which is the same at each call. No other call succeeds until release.
	Retire(ctx context.Context) (name string, release func(), _ error)
}

// An Heir is a [Driver] that can take a list over. It has the table imports, and reads all of PostgreSQL's SQL.
type Heir interface {
	// ForgetDelivered deletes the queued jobs of outbox rows that were delivered without the queue.
	ForgetDelivered(ctx context.Context) error
}
