package feed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// A mark is a moment in the database: the transactions that had ended by then.
// They end in any order, so the highest number alone would miss a late commit.
type mark struct {
	Next int64     // no change had this number or a higher one
	Open []int64   // the lower ones that had not ended, sorted
	At   time.Time // by our clock, and only for the lag
}

func (m mark) equals(other mark) bool {
	return m.Next == other.Next && slices.Equal(m.Open, other.Open)
}

// A position is how far a sink has come. Sinks store it as JSON, so keep the names of the fields.
type position struct {
	// Numbers of transactions mean nothing in another database, and a restored one
	// uses them again. Two fields detect that. Database identifies the database, and
	// changes when a dump is restored. A restored copy of the files keeps its identity,
	// but if it is older it lacks Witness, the newest change that we have seen.
	Database string
	Witness  witness

	Urgent mark  // purges and removals have been sent up to here
	Copied mark  // and sites up to here
	Pass   *pass // the sites that are being sent; nil if none are

	Stamp time.Time // the latest Started that the sink was given
}

// A pass is one sweep over the sites to send: those that changed between Copied and
// To, oldest change first, or if IsWhole all sites by name.
type pass struct {
	To      mark
	IsWhole bool
	After   change // the last that was sent
	Done    int
}

// A change is a row of pages.changes or lohibot.withdrawals.
type change struct {
	Name    string
	IsPurge bool
	Txn     int64
}

// A witness is a change that the database once had. If it is missing later, the
// database has been restored from an older copy.
type witness struct {
	change
	IsWithdrawal bool
	Version      int64 // 0 if nothing had changed yet
}

func names(changes []change) (names []string) {
	for _, c := range changes {
		names = append(names, c.Name)
	}
	return names
}

func (r *run) load(ctx context.Context) (err error) {
	r.at, err = r.sink.position(ctx)
	r.saved = r.at.Stamp
	return err
}

// save notes the position in the sink, unless that has been emptied or restored since the round began.
func (r *run) save(ctx context.Context) error {
	held, err := r.sink.position(ctx)
	if err != nil {
		return err
	}
	if held.Stamp.Before(r.saved) {
		return errors.New("the sink has lost its position, or another follower writes to it")
	}
	text, err := json.Marshal(r.at)
	if err == nil {
		err = r.unlessUrgent(ctx, func(ctx context.Context) error { return r.sink.SetPosition(ctx, string(text)) })
	}
	if err != nil {
		return fmt.Errorf("storing the position: %w", err)
	}
	r.saved = r.at.Stamp
	return nil
}

// A copier is a fleet.Copy.
type copier interface {
	crawler.Sink
	Position(ctx context.Context) (string, error)
	SetPosition(ctx context.Context, position string) error
	Sites(ctx context.Context, after string, limit int) ([]string, error)
}

// A keeper is any sink, with a place for its position.
type keeper struct{ copier }

func withPosition(sink crawler.Sink) keeper {
	if c, ok := sink.(copier); ok {
		return keeper{c}
	}
	return keeper{&plainSink{Sink: sink}}
}

// position returns the sink's position. A malformed one counts as none, so every
// site is copied again.
func (k keeper) position(ctx context.Context) (p position, _ error) {
	text, err := k.Position(ctx)
	if err != nil {
		return p, fmt.Errorf("reading the position: %w", err)
	}
	if json.Unmarshal([]byte(text), &p) != nil {
		p = position{}
	}
	return p, nil
}

// isEmpty reports whether the sink is known to have no pages.
func (k keeper) isEmpty(ctx context.Context) (bool, error) {
	_, isPlain := k.copier.(*plainSink)
	sites, err := k.Sites(ctx, "", 1)
	return !isPlain && len(sites) == 0, err
}

// A plainSink has its position in memory, and cannot say what it holds.
type plainSink struct {
	crawler.Sink
	position string
}

func (s *plainSink) Position(context.Context) (string, error) { return s.position, nil }

func (s *plainSink) SetPosition(_ context.Context, position string) error {
	s.position = position
	return nil
}

func (*plainSink) Sites(context.Context, string, int) ([]string, error) { return nil, nil }
