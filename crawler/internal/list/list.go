// Package list is the lasting crawl list behind packages fleet and solo. They
// add a database, its schema, and a way to start the visits that are due. The
// exported types here mirror theirs, which have the documentation.
//
// Each site has a row, which alone says who may ask it and how much. A worker
// takes a lease on the row. Before each request it checks that it still has the
// lease and that the host has not opted out, and counts the request. A result
// is committed to an outbox, and stays there until a sink has accepted it.
//
// The SQL is PostgreSQL's, kept to what SQLite also reads once package solo has
// replaced a few spellings. The time is the database's.
package list

import (
	"context"
	"fmt"
	"time"
)

// A DB runs scripts: SQL statements separated by semicolons, with parameters
// such as @site. Each script is one transaction, and no lock outlasts it.
type DB interface {
	// Read and Write call each, unless it is nil, for every row of every statement.
	Read(ctx context.Context, script string, args Args, each func(Row) error) error
	Write(ctx context.Context, script string, args Args, each func(Row) error) error

	// Scrub removes what has been deleted from the database's files, as far as it can.
	Scrub(ctx context.Context) error
}

// Args are a script's parameters by name.
type Args map[string]any

// A Row is a row of a statement's result.
type Row interface{ Scan(dest ...any) error }

// A List is safe for concurrent use.
type List struct {
	name string // of the package that the caller sees
	db   DB
}

// New returns the list in db. Its errors begin with name.
func New(name string, db DB) *List { return &List{name: name, db: db} }

func (l *List) wrap(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", l.name, err)
}

// into scans a row into dest.
func into(dest ...any) func(Row) error {
	return func(row Row) error { return row.Scan(dest...) }
}

// appendTo adds the only column of each row to values.
func appendTo[T any](values *[]T) func(Row) error {
	return func(row Row) error {
		var value T
		err := row.Scan(&value)
		*values = append(*values, value)
		return err
	}
}

// The tables have the start of 1970 where Go has the zero Time.
var unixEpoch = time.Unix(0, 0)

func toStored(t time.Time) time.Time {
	if t.IsZero() {
		return unixEpoch
	}
	return t
}

func fromStored(t time.Time) time.Time {
	if t.Equal(unixEpoch) {
		return time.Time{}
	}
	return t
}
