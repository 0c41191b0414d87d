// Package fleet lets any number of machines share one crawl list in PostgreSQL,
// and keeps the crawler's promises for the bot as a whole. It visits each site
// whenever it is due, hands each visit what the last one remembered, and can
// grow by the links that it finds. Package solo is the same list for one machine.
//
// Each site has a row, which alone says who may ask it and how much. A worker
// takes a lease on the row, and before each request checks in the database that
// it still has the lease and that the site has not opted out, and spends one
// request of the budget. So the budget holds across machines and crashes, and a
// machine that has lost the database sends nothing. River wakes the workers, but
// has no say in any of this.
//
// # Delivery
//
// A result is committed only if no other worker has taken the site since. It
// then stays in the database until some worker's sink has accepted it, so it is
// delivered at least once, and perhaps late or twice. The sinks of all workers
// should lead to one store and pass crawlertest.TestSink. They get no Memory.
//
// # Limits
//
// The ceilings per address and per process are for each worker, not for the
// fleet. A process that is frozen between its check and its write, for longer
// than its lease, may send that one request while another worker has the site.
package fleet
