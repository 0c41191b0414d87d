// Package driver is what package list and its databases know of each other. The
// list has the SQL and the steps of a crawl. A driver runs the SQL, and says
// when each step runs.
package driver

import (
	"context"
	"time"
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
	// After an error those rows mean nothing, as the commit comes last.
	Read(ctx context.Context, script string, args Args, each func(Row) error) error
	Write(ctx context.Context, script string, args Args, each func(Row) error) error

	// Scrub goes on removing the traces of erased text from the database's files.
	// It waits for nobody: what it cannot do now is left for its next call.
	Scrub(ctx context.Context) error

	// Drive runs the steps until ctx ends and the open visits are over.
	Drive(ctx context.Context, steps Steps, settings Settings) error
}

// Args are a script's parameters by name.
type Args map[string]any

// A Row is a row of a statement's result.
type Row interface{ Scan(dest ...any) error }

// Steps are the work of one worker. Their errors are for the driver to log.
type Steps interface {
	// Claim returns up to n due sites, which can be claimed again if they are not
	// visited within a lease. Discovery adds sites only for the idle slots. It also
	// starts the readings of robots.txt that owners ask for, so call it even if n is 0.
	Claim(ctx context.Context, n, idle int) ([]string, error)

	// Visit visits a site, unless it is no longer due, and commits the result to
	// the table outbox. It logs its own errors.
	Visit(ctx context.Context, site string)

	// Deliver gives a row of the outbox to the sink, and deletes it. Call it for up to
	// Puts rows at a time, by priority and then by id, and after an error call it again later.
	Deliver(ctx context.Context, id int64) error

	// Tidy does the chores. Call it every few seconds, on one worker of the list.
	Tidy(ctx context.Context) error
}

// Settings are what a driver needs of a list.Config.
type Settings struct {
	Concurrency int
	Backlog     int // how many sites may wait for a visit, or results for the sink
	Puts        int // how many results may be delivered at once

	Interval, Lease, Grace, Delay, SiteTimeout time.Duration

	Log *Log
}

const mostDoublings = 4

// RetryAfter is how long a result waits once the sink has refused it so many times.
func RetryAfter(lease time.Duration, refusals int) time.Duration {
	return lease << min(max(refusals-1, 0), mostDoublings)
}

// LongestRetry is the most that RetryAfter returns.
func LongestRetry(lease time.Duration) time.Duration { return lease << mostDoublings }
