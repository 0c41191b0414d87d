package crawler

// A Memory is what one visit of a site leaves for the next. Store the Memory of
// each [Result], also an empty one, and put it in the site's next [Seed]. The
// lists in packages solo and fleet do that.
//
// With a Memory, a visit reads robots.txt, the home page and a fifth of the
// other pages, and asks the server to send only those that have changed. If one
// has, the visit reads more, and every fifth visit chooses and reads its pages
// afresh. A visit that was cut short is continued by the next. The result still
// has all of the site's records and links, so a [Sink] needs to know nothing of this.
//
// A Memory also knows which pages the sink holds, and when each was last read.
// Within seven visits of a site that answers, each of them is read in full or
// leaves the sink. Visits that share one budget within a day count as one. The sink
// is left with at most twice as many of the site's pages as the budget. If the Memory
// is lost, the pages that it knew leave within three visits, unless they are read again.
//
// A Memory is printable ASCII of at most 128 KiB, and usually under 15 KiB. It holds the site's
// records and link texts, the URLs that are still to be read, the servers' validators, digests and
// times. For the owner's page it also holds the lines of robots.txt that apply, and a short hash of
// each other URL that was met, with what became of it. So erase it when the site opts out. If the
// records do not all fit, some pages are kept by URL only. Each visit asks for those again, and its
// result lacks any that it did not reach.
//
// A Memory that is damaged, of an unknown version or of another site counts as
// lost, and the visit starts afresh.
type Memory string
