package fleet

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/internal/feed"
	"github.com/lohisoft/lohibot/crawler/internal/postgres"
	"github.com/lohisoft/lohibot/crawler/list"
)

// A Follower keeps a sink as a copy of what a fleet has stored with package
// pgstore. It only reads, so the database may be a replica, and any number may
// follow one fleet. Only its List's LookAgain needs a right to write.
type Follower struct {
	// List is the fleet's, for such questions as [list.List.History].
	List *list.List

	db          *database
	feed        *feed.Feed
	isFollowing atomic.Bool
}

// A Copy is a sink that stores its position in the fleet's changes, so that a Follower can go on
// from there. It must store the position with its pages, so that both are lost or restored
// together. Only one Follower may fill it at a time. An *index.Index is a Copy.
type Copy interface {
	crawler.Sink

	// Position returns what SetPosition stored last, or "".
	Position(ctx context.Context) (string, error)
	SetPosition(ctx context.Context, position string) error

	// Sites returns the first limit sites that have pages, of those whose names
	// come after the given one in byte order.
	Sites(ctx context.Context, after string, limit int) ([]string, error)
}

// NewFollower prepares to follow the fleet at url, which is as for [Open]. The database need not be up yet.
func NewFollower(url string) (*Follower, error) {
	pool, err := postgres.Pool(context.Background(), url)
	if err != nil {
		return nil, wrap(err)
	}
	f := &Follower{db: &database{pool: pool}}
	f.List = list.New(f.db)
	f.feed = feed.New(pool, schema, f.List.Trust)
	return f, nil
}

// Close closes the connections. Call it after Follow has returned.
func (f *Follower) Close() { f.db.pool.Close() }

// Follow gives sink every stored site, and then each change within a second or so,
// until ctx ends. It then returns nil. Opt-outs and removals go first, whether or
// not a worker runs. A Put that holds one of them up is cancelled, and made again later.
//
// Each result is a purge, or a whole site with Replace set: its Records, Links,
// Originals and Trust. Its Started is when it was read from the database.
//
// A [Copy] goes on from its position. If it has none, or the database has been restored or
// replaced, it gets every site again, and those that the fleet lacks are emptied. If the fleet has
// no sites at all, nothing is emptied, in case it is the wrong database. Any other sink gets every
// site at each call, and is not told of those that a restored database has lost.
//
// Follow outlasts a database or a sink that is down. Their errors and its progress go
// to log, where nil means [slog.Default]. A Follower serves one call at a time.
func (f *Follower) Follow(ctx context.Context, sink crawler.Sink, log *slog.Logger) error {
	if sink == nil {
		return wrap(errors.New("Follow needs a sink"))
	}
	if f.isFollowing.Swap(true) {
		return wrap(errors.New("Follow is running already: give each sink a Follower of its own"))
	}
	defer f.isFollowing.Store(false)
	f.feed.Follow(ctx, sink, log)
	return nil
}

// Ready is closed when Follow has applied the opt-outs and removals that were
// waiting for it, or has failed to. Serve no page of the sink before that.
func (f *Follower) Ready() <-chan struct{} { return f.feed.Ready }

// Progress is how far a follower has come.
type Progress struct {
	// Done and Total count the sites of the catching up that is under way, and are
	// 0 when there is none. A Total over 10,000 is an estimate.
	Done, Total int

	// Lag is how long ago the sink last had all that the fleet had stored. If it
	// never had, that is counted from the start. A replica's own lag is not in it.
	Lag time.Duration

	// Err is why the latest try failed, or nil.
	Err error
}

// Progress returns how far Follow has come. It makes no query, so it suits a health check or a gauge.
func (f *Follower) Progress() Progress {
	p := f.feed.Progress()
	return Progress{Done: p.Done, Total: p.Total, Lag: max(time.Since(p.AsOf), 0), Err: wrap(p.Err)}
}
