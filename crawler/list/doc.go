// Package list is a lasting crawl list. It visits each site whenever it is due,
// hands each visit what the last one remembered, and can grow by the links that
// it finds.
//
// Open one with package solo, in an SQLite file for one machine, or with package
// fleet, in PostgreSQL for many. Both embed a *[List], so a function that takes
// one works with either: pass it the field List.
//
// Each site has a row in the database, the only authority on which worker may ask
// the site and how much budget is left. A worker takes a lease on the row. Before
// each request it checks that it still has the lease and that the host has not
// opted out, and writes the request down. So budgets, waits and [List.Requests] hold
// across machines and crashes, and a worker that has lost the database sends nothing.
//
// A result stays in the database until a sink has accepted it. It is delivered at
// least once, and perhaps late or twice, so the sink should pass
// crawlertest.TestSink. The results have no Memory, as the list keeps that.
package list
