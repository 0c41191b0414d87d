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
)

const (
	maxPageBytes   = 2 << 20
	maxHeadings    = 200
	maxLinks       = 5000
	maxTitle       = 300 // in characters, as are the rest; also for headings
	maxDescription = 500
	maxLinkText    = 200
)

// Options say where a page came from. All are optional.
type Options struct {
	// URL is the page's address. Without it, relative links are dropped.
	URL *url.URL

	// Header holds the response's headers, for the character set, X-Robots-Tag,
	// Refresh and the signs of a challenge.
	Header http.Header

	// Status is the response's status code. The default is 200.
	Status int

	// Token is the crawler's name. Directives for it add to those for all robots.
	Token string
}

// A Page is what an HTML page says about itself. Its strings are valid UTF-8,
// with white space collapsed and without control characters.
type Page struct {
	Title       string
	Description string
	Headings    []Heading // h1 to h3, in order, without the empty ones
	Links       []Link    // to HTTP and HTTPS URLs, in order

	// What the robots meta tags and X-Robots-Tag headers ask, added up.
	NoIndex          bool      // store nothing of the page
	NoFollow         bool      // use none of its links
	NoSnippet        bool      // store no description
	MaxSnippet       int       // if not 0, store at most this many characters of it
	UnavailableAfter time.Time // if not zero, NoIndex from then on

	// Refresh is the URL that the page redirects to at once, by a meta refresh
	// or a Refresh header.
	Refresh string

	// The signs of a wall.
	Paywalled bool   // it is marked isAccessibleForFree: false
	SignIn    bool   // it is nearly empty but for a password field
	Challenge string // it is a bot challenge by this vendor
}

// A Heading is an h1, h2 or h3 element.
type Heading struct {
	Level int    `json:"level"`
	Text  string `json:"text"`
}

// A Link is an a or area element.
type Link struct {
	URL      string // resolved as a browser would, with its fragment
	Text     string // for an image, its alt
	NoFollow bool   // its rel is nofollow, ugc or sponsored
}

var decoded = sync.Pool{New: func() any { return new([]byte) }}

// Parse reads an HTML page. Any bytes are a page, so the only errors are r's.
// If r is a [*bytes.Buffer], its bytes are read in place.
func Parse(r io.Reader, opts Options) (*Page, error) {
	buf, ok := r.(*bytes.Buffer)
	if !ok {
		buf = new(bytes.Buffer)
		if _, err := buf.ReadFrom(io.LimitReader(r, maxPageBytes)); err != nil {
			return nil, fmt.Errorf("extract: %w", err)
		}
	}
	opts.Status = cmp.Or(opts.Status, http.StatusOK)
	scratch := decoded.Get().(*[]byte)
	defer decoded.Put(scratch) // a Page holds only copies
	markup, encoding := decode(buf.Next(maxPageBytes), opts.Header.Get("Content-Type"), scratch)
	return read(&skimmer{rest: markup}, markup, encoding, opts), nil
}
