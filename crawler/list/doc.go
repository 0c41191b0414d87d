// Package list is a lasting crawl list. It visits each site whenever it is due,
// hands each visit what the last one remembered, and can grow by the links that
// it finds.
//
// Open one with package solo, in an SQLite file for one machine, or with package
// fleet, in PostgreSQL for many. Both embed a *[List], so a function that takes
// one works with either: pass it the field List.
//
// Each site has a row, which alone says who may ask it and how much. A worker
// takes a lease on the row. Before each request it checks in the database that it
// still has the lease and that the host has not opted out, and counts and
// records the request. So budgets, waits and [List.Requests] hold across machines
// and crashes, and a worker that has lost the database sends nothing.
//
// A result stays in the database until a sink has accepted it. It is delivered at
// least once, and perhaps late or twice, so the sink should pass
// crawlertest.TestSink. It gets no Memory.
package list
