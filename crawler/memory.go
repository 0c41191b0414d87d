package crawler

// A Memory is what one visit of a site leaves for the next. Store the Memory of
// each [Result], also an empty one, and put it in the site's next [Seed]. The
// lists in packages solo and fleet do that.
//
// With a Memory, a visit reads robots.txt, the home page and a fifth of the
// other pages, and asks the server to send only those that have changed. A
// change widens the visit, and every eighth visit is whole. The result still has
// all of the site's records and links, so a [Sink] needs to know nothing of this.
//
// A Memory is printable ASCII of at most 128 KiB, and usually under 15. It holds
// the site's records and link texts, the servers' validators, digests and times,
// so erase it when the site opts out. It has a version and a checksum. One that
// is damaged, unknown or of another site is ignored, and the visit is whole.
type Memory string
