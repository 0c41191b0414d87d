package crawler

import (
	"time"

	"github.com/lohisoft/lohibot/extract"
)

// A Record is all that the crawler keeps of a page.
type Record struct {
	URL         string            `json:"url"`
	Title       string            `json:"title"`
	Description string            `json:"description"`
	Headings    []extract.Heading `json:"headings"`
	Anchors     []string          `json:"anchors"` // distinct texts of links to it from the site's other pages; 50 at most
}

// A Link leads from a stored page to another site. To credit its Text to the target page, match the
// two by [PageKey]. A sink may get the link before or after that page.
type Link struct {
	From string `json:"from"`
	To   string `json:"to"`
	Text string `json:"text"`
}

// A Result is what one visit found. [Sink] says how to apply it.
type Result struct {
	Site    string    // the registrable domain
	Seed    Seed      // as it was given, but without its Memory
	Started time.Time // orders the results of one site
	Spent   int       // the budget that this visit used

	Outcome Outcome // why the visit ended
	Err     error   // the detail behind an Outcome, if there is any

	// NotBefore, if not zero, is the earliest time to ask the site again.
	NotBefore time.Time

	// MovedTo is the home page of the other site that the seed redirects to.
	MovedTo string

	Records []Record // the home page's first, if it has one
	Links   []Link   // to other sites; 500 at most, shared fairly among those; each target and text once

	// Originals maps the URL of a record to the page of another site that it
	// names as canonical. That is only the site's claim, and is often wrong: an
	// index that has both pages can compare them, and show just the original.
	Originals map[string]string `json:",omitzero"`

	// Replace says that Records and Links are now the whole site, so a sink
	// drops its other pages. It is set after a visit that chose its pages afresh
	// and met no failure, when robots.txt forbids all, and when the site has moved
	// for good. After a Memory is first made or is lost, it is also set within three
	// visits of a site that answers, even if some pages fail. An outage never sets it.
	Replace bool

	// Gone lists the URLs that a sink must drop when Replace is not set: pages
	// that are missing, moved for good, behind a wall, marked noindex or now
	// disallowed, and those that seven visits could not read.
	Gone []string

	// Purge lists opted-out domains that the visit met. They may be subdomains.
	Purge []string

	// Skips are the URLs that gave no record, up to 100, starting with those
	// that cost a request. Config.Observe sees them all.
	Skips []Skip

	// Memory is for the Seed of the site's next visit. It may be empty.
	Memory Memory

	// Unchanged says that the visit had a Memory, and that the pages which it
	// checked give the same records as before.
	Unchanged bool

	// Trust is how far a crawl list trusts the site: 1 for a seed, and less for
	// one that it has discovered. Run and Visit leave it 0, which counts as 1.
	Trust float64 `json:",omitzero"`

	Bytes   int64         // of the bodies that were read, as they came over the network
	Elapsed time.Duration // from Started to the visit's end
}

// An Outcome is why a visit ended. Later releases may add more.
type Outcome string

// The outcomes. A visit with any of them may have records.
const (
	Completed   Outcome = "completed"   // the budget or the links ran out
	Moved       Outcome = "moved"       // the home page redirects to another site
	Forbidden   Outcome = "forbidden"   // robots.txt shuts the crawler out
	OptedOut    Outcome = "opted-out"   // the site, or the seed's host, is on the opt-out list
	Walled      Outcome = "walled"      // the home page, or three pages in a row, need a login or refuse us
	Challenged  Outcome = "challenged"  // bot protection answered
	Deferred    Outcome = "deferred"    // the site asked for a wait of over a minute
	Unavailable Outcome = "unavailable" // robots.txt, the home page or four requests in a row failed, or the home page is a placeholder
	Unreachable Outcome = "unreachable" // no address, no connection, or a bad certificate
	TimedOut    Outcome = "timed-out"   // Config.SiteTimeout passed, or would in the next pause
	Vetoed      Outcome = "vetoed"      // Config.Guard refused a request
	Canceled    Outcome = "canceled"    // the crawl was stopped; this says nothing of the site
	Panicked    Outcome = "panicked"    // a fault in the crawler or a hook; Err has the stack
)

// A Skip is a URL that gave no record.
type Skip struct {
	URL    string `json:"url"`
	Reason Reason `json:"reason"`
}

// A Reason is why a URL was skipped or a seed dropped. Later releases may add more.
type Reason string

// The reasons: for a URL that was not requested, for one that was, and for a seed.
const (
	ReasonRobots     Reason = "robots"             // disallowed by robots.txt
	ReasonNoRobots   Reason = "robots-unavailable" // its origin's robots.txt could not be had
	ReasonOptOut     Reason = "opt-out"
	ReasonNoFollow   Reason = "nofollow"
	ReasonFile       Reason = "file"   // media or a download, by its extension
	ReasonAction     Reason = "action" // such as a cart, logout or sign-in link
	ReasonLimit      Reason = "limit"  // of origins, redirects, sitemaps or memory
	ReasonVeto       Reason = "veto"
	ReasonNotReached Reason = "not-reached" // the budget or the visit ended first

	ReasonFailed      Reason = "failed" // 429, 5xx or a network error
	ReasonStatus      Reason = "status" // 404, or another status that brings no page
	ReasonWall        Reason = "wall"
	ReasonNotHTML     Reason = "not-html"
	ReasonPlaceholder Reason = "placeholder" // a parked domain, a server's default page or a maintenance notice
	ReasonNoIndex     Reason = "noindex"
	ReasonDuplicate   Reason = "duplicate" // a page seen before; for a seed, a site seen before
	ReasonOffSite     Reason = "off-site"  // it leads to another site
	ReasonBadRedirect Reason = "bad-redirect"

	ReasonBadSeed     Reason = "bad-seed"
	ReasonNotAdmitted Reason = "not-admitted" // by Config.Admit
)
