// Package fleet lets any number of machines share one crawl list in PostgreSQL,
// and keeps the crawler's promises for the bot as a whole. Package list describes
// the list and has its methods. Package solo opens the same list for one machine.
//
// River wakes the workers, retries deliveries and runs the chores. It has no say
// in who may ask a site: only the site's row has. The sinks of all workers should
// lead to one store, such as that of package pgstore.
//
// # Limits
//
// The ceilings per address and per process are for each worker, not for the
// fleet. A process that is frozen between its check and its write, for longer
// than its lease, may send that one request while another worker has the site.
package fleet
