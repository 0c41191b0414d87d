package solo

import (
	"context"
	"iter"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/list"
)

// These names were released before package list. They are types of their own, as
// aliases would fail apidiff, and would break a type switch that has both packages'.
// Add nothing here: what is new belongs in package list alone.

// Removed is [list.Removed].
const Removed crawler.Outcome = list.Removed

// A Config is a [list.Config] with a method. Either can be passed for the other.
type Config list.Config

// Validate is [list.Validate].
func (c Config) Validate() error { return list.Validate(c) }

// Work is [list.List.Work]. It returns [ErrBusy] if another has the file.
func (l *List) Work(ctx context.Context, cfg Config, sink crawler.Sink) error {
	return l.List.Work(ctx, cfg, sink)
}

// Added is a [list.Added].
type Added list.Added

// Add is [list.List.Add].
func (l *List) Add(ctx context.Context, seeds iter.Seq2[crawler.Seed, error]) (Added, error) {
	added, err := l.List.Add(ctx, seeds)
	return Added(added), err
}

// A Status is a [list.Status].
type Status list.Status

// Status is [list.List.Status].
func (l *List) Status(ctx context.Context) (Status, error) {
	s, err := l.List.Status(ctx)
	return Status(s), err
}

// An Exclusion is a [list.Exclusion].
type Exclusion list.Exclusion

// Exclusions is [list.List.Exclusions].
func (l *List) Exclusions(ctx context.Context) ([]Exclusion, error) {
	all, err := l.List.Exclusions(ctx)
	return exclusions(all), err
}

func exclusions(all []list.Exclusion) []Exclusion {
	converted := make([]Exclusion, len(all))
	for i, e := range all {
		converted[i] = Exclusion(e)
	}
	return converted
}

// A Visit is a [list.Visit].
type Visit list.Visit

// A History has these fields of a [list.History].
type History struct {
	Site       string
	Seed       string
	NextVisit  time.Time
	Spent      int
	Exclusions []Exclusion
	Visits     []Visit
	LedBy      string
	Trust      float64
}

// History is [list.List.History].
func (l *List) History(ctx context.Context, domain string) (History, error) {
	h, err := l.List.History(ctx, domain)
	visits := make([]Visit, len(h.Visits))
	for i, v := range h.Visits {
		visits[i] = Visit(v)
	}
	return History{h.Site, h.Seed, h.NextVisit, h.Spent, exclusions(h.Exclusions), visits, h.LedBy, h.Trust}, err
}
