// Package fleet lets any number of machines share one crawl list in PostgreSQL,
// and keeps the crawler's promises for the bot as a whole. Package list describes
// the list and has its methods. Package solo opens the same list for one machine.
//
// River, a job queue in PostgreSQL, wakes the workers, retries deliveries and runs
// the chores. Only the lease on a site's row decides which worker may ask it. The
// sinks of all workers should lead to one store, such as that of package pgstore.
//
// # Limits
//
// The ceilings per address and per process are for each worker, not for the
// fleet. If a process freezes for longer than its lease between checking that and
// sending a request, it may send that one request while another worker has the site.
package fleet
