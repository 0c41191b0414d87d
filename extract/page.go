package extract

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/internal/httpheader"
	"github.com/lohisoft/lohibot/internal/usage"
)

const (
	maxPageBytes   = 2 << 20
	maxHeadings    = 200
	maxURLBytes    = 1 << 20 // of all its links together
	maxLinks       = 5000
	maxRelated     = 200 // of a page's alternates, of its frames and of its feeds
	maxTitle       = 300 // in characters, as are the rest; also for headings
	maxDescription = 500
	maxLinkText    = 200
)

// Options say where a page came from. All are optional.
type Options struct {
	// URL is the page's address. Without it, relative links are dropped.
	URL *url.URL

	// Header holds the response's headers, for the character set, X-Robots-Tag,
	// Content-Usage, Refresh and the signs of a challenge.
	Header http.Header

	// Status is the response's status code. The default is 200.
	Status int

	// Token is the crawler's name. Directives for it add to those for all robots.
	Token string

	// Use is what the crawler does with pages. If a Content-Usage or Content-Signal
	// header refuses that use, the page is NoIndex. The default is "search".
	Use string
}

// A Page is what an HTML page says about itself. Its strings are valid UTF-8,
// with white space collapsed and without control characters. They leave out
// what a template was meant to fill in, such as {{page.title}}.
type Page struct {
	Title       string
	Description string
	Headings    []Heading // h1 to h3, in order, without those of menus, footers and hidden parts
	Links       []Link    // to HTTP and HTTPS URLs, in order

	Lang       string   // its language tag in lower case, such as "en" or "pt-br"
	Canonical  string   // the URL that it names as its own; sites often get this wrong
	Alternates []Link   // its versions by language: the link elements with hreflang
	Frames     []string // the URLs of its frames and iframes
	Feeds      []string // the URLs of the RSS and Atom feeds that it announces

	// Digest is a checksum of the title, description, headings and visible text,
	// without menus, footers and the options of a select. Pages that differ only
	// in scripts, attributes or hidden fields have the same Digest. It does not vary
	// between processes, but may change with this package's version.
	Digest uint64

	// NearEmpty says that the page has under 500 bytes of text.
	NearEmpty bool

	// Placeholder is set if the page stands in for a site or for the page that
	// was asked for, and has nothing of its own.
	Placeholder Placeholder

	// What the robots meta tags and the headers ask. Where they differ, the strictest counts.
	NoIndex          bool      // store nothing of the page
	NoFollow         bool      // use none of its links
	NoSnippet        bool      // store no description
	MaxSnippet       int       // if not 0, store at most this many characters of it
	UnavailableAfter time.Time // if not zero, NoIndex from then on

	// Refresh is the URL that the page redirects to at once, by a meta refresh
	// or a Refresh header.
	Refresh string

	// DelayedRefresh is the target of a refresh with a delay of up to 30 seconds. On a
	// page with no content of its own, it may also be that of a refresh inside noscript.
	DelayedRefresh string

	// Signs that the page is behind a paywall, a login or bot protection.
	Paywalled bool   // it is marked isAccessibleForFree: false
	SignIn    bool   // it is nearly empty but for a password field
	Challenge string // it is a bot challenge by this vendor
}

// A Heading is an h1, h2 or h3 element.
type Heading struct {
	Level int    `json:"level"`
	Text  string `json:"text"`
}

// A Placeholder is a kind of page that stands in for another.
type Placeholder string

// The kinds of placeholder.
const (
	Parked      Placeholder = "parked"       // the domain is for sale, expired or not in use
	DefaultPage Placeholder = "default-page" // a server or a hosting company shows it until a site is set up
	Maintenance Placeholder = "maintenance"  // the site is closed for now, or under construction
	NotFound    Placeholder = "not-found"    // it says that there is no such page, whatever its status
	Gate        Placeholder = "gate"         // it only asks the visitor's age, or their consent to cookies
)

// A Link is an a, area or frame element.
type Link struct {
	URL      string // resolved as a browser would, with its fragment
	Text     string // for an image, its alt; empty if it is only a sign or a word like "Next"
	NoFollow bool   // its rel is nofollow, ugc or sponsored, or it answers an age check or a cookie prompt
	Place    Place
	Level    uint8  // how many lists and submenus are around it
	Lang     string // its hreflang in lower case, which may be "x-default"
}

// A Place is the part of a page that a link stands in, as far as the markup tells.
type Place uint8

// The places of a link.
const (
	InText    Place = iota // anywhere that is none of the others
	InHeading              // in or around a heading, as on a list of posts or products
	InSidebar              // beside the text: in a sidebar, in breadcrumbs or in a pager
	InMenu
	InFooter
)

// readers keep their buffers between pages. A Page holds only copies of those.
var readers = sync.Pool{New: func() any { return new(reader) }}

// Parse reads an HTML page. Malformed HTML is not an error, so any error comes from
// reading r. If r is a [*bytes.Buffer], its bytes are read in place.
func Parse(r io.Reader, opts Options) (*Page, error) {
	buf, ok := r.(*bytes.Buffer)
	if !ok {
		buf = new(bytes.Buffer)
		if _, err := buf.ReadFrom(io.LimitReader(r, maxPageBytes)); err != nil {
			return nil, fmt.Errorf("extract: %w", err)
		}
	}
	opts.Status, opts.Use = cmp.Or(opts.Status, http.StatusOK), cmp.Or(opts.Use, usage.Search)
	opts.Header = httpheader.Tidy(opts.Header)
	rd := readers.Get().(*reader)
	defer readers.Put(rd)
	defer rd.reset()
	return rd.read(buf.Next(maxPageBytes), opts), nil
}
