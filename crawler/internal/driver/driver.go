// Package driver is what package list and its databases know of each other. The
// list has the SQL and the steps of a crawl. A driver runs the SQL, and says
// when each step runs.
package driver

import (
	"context"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// A Driver keeps a list in one kind of database.
//
// A script is SQL statements separated by semicolons, with parameters such as
// @site. It is one transaction, and no lock outlasts it. The SQL is PostgreSQL's,
// kept to what SQLite also reads once package solo has replaced a few spellings.
type Driver interface {
	// Name begins the list's errors.
	Name() string

	// Read and Write call each, unless it is nil, for every row of every statement.
	Read(ctx context.Context, script string, args Args, each func(Row) error) error
	Write(ctx context.Context, script string, args Args, each func(Row) error) error

	// Scrub removes what has been deleted from the database's files, as far as it can.
	Scrub(ctx context.Context) error

	// Drive runs the steps until ctx ends and the open visits are over.
	Drive(ctx context.Context, steps Steps, settings Settings) error
}

// Args are a script's parameters by name.
type Args map[string]any

// A Row is a row of a statement's result.
type Row interface{ Scan(dest ...any) error }

// Steps are the work of one worker.
type Steps interface {
	Run(ctx context.Context, dispatch func(context.Context) error) error
	Repeat(ctx context.Context, doing string, sooner <-chan struct{}, step func(context.Context) error)
	Backlog() int
	Claim(ctx context.Context, n, idle int) ([]string, error)
	Visit(ctx context.Context, site string)
}

// Settings are the part of a list.Config that a driver needs, with all defaults.
type Settings struct {
	Crawler                crawler.Config
	Interval, Lease, Grace time.Duration
}
