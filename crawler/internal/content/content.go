// Package content turns a reply's body into what a visit needs of it. The body
// itself goes no further.
package content

import (
	"bytes"
	"context"
	"hash/maphash"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/crawler/internal/quota"
	"github.com/lohisoft/lohibot/crawler/internal/sitemap"
	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Kind is what a request was for.
type Kind int

// The kinds of request.
const (
	ForPage Kind = iota
	ForSitemap
	ForRobots
)

// BodyLimit returns how much of the reply's body is worth reading.
func (k Kind) BodyLimit(r *conn.Reply) int {
	switch contentType := r.Header.Get("Content-Type"); {
	case r.Status >= http.StatusMultipleChoices:
		return 128 << 10 // enough to know a challenge, and to keep the connection
	case k == ForPage && contentType != "" && !isHTMLType(contentType):
		return 0
	}
	return conn.MaxBody
}

// A Reply is a response that has been read. The caller must Release it.
type Reply struct {
	URL    weburl.URL
	Kind   Kind
	Status int
	Header http.Header
	Err    error // why the body could not be read

	Page    *Page           // nil unless the body is HTML
	Entries []sitemap.Entry // of a sitemap
	Robots  []byte          // the text of a robots.txt

	CPU time.Duration // that parsing took

	pool     *quota.Pool
	borrowed int
}

// Release gives the reply's memory back to the pool, once the caller is done with
// its links. It may be called twice.
func (r *Reply) Release() {
	if r.borrowed > 0 {
		r.pool.Return(r.borrowed)
		r.borrowed = 0
	}
}

// largeReplies is the memory for all parsed replies that are larger than their
// allowance.
const largeReplies = 32 << 20

// A Reader parses the replies of all visits.
type Reader struct {
	token, use string
	pool       *quota.Pool
}

// NewReader returns a Reader for the crawler with this robots.txt token and this use of pages.
func NewReader(token, use string) *Reader { return &Reader{token, use, quota.NewPool(largeReplies)} }

// bodySeed is random, so that no site can arrange a collision.
var bodySeed = maphash.MakeSeed()

// Read parses raw, the reply for u on a visit of site.
func (rd *Reader) Read(raw *conn.Reply, u weburl.URL, kind Kind, site string) *Reply {
	r := &Reply{URL: u, Kind: kind, Status: raw.Status, Header: raw.Header}
	r.Err = raw.Decode(func(body []byte) {
		start := time.Now()
		// A 304 has no body, but its headers may hold new directives.
		if raw.Status == http.StatusNotModified || isHTML(raw.Header, body) {
			// Reading from memory cannot fail.
			parsed, _ := extract.Parse(bytes.NewBuffer(body), extract.Options{URL: u.Std(), Header: raw.Header, Status: raw.Status, Token: rd.token, Use: rd.use})
			r.Page = NewPage(u, site, parsed)
			r.Page.BodyHash = hashOf(body, parsed)
		}
		switch kind {
		case ForSitemap:
			r.Entries = slices.Collect(sitemap.Read(body, len(body) == conn.MaxBody))
		case ForRobots:
			r.Robots = bytes.Clone(body)
		}
		r.CPU = time.Since(start)
		// Waiting inside Decode keeps further pages from being parsed meanwhile.
		if size := min(r.size()-quota.Allowance, largeReplies); size > 0 {
			_ = rd.pool.Borrow(context.Background(), size) // nobody holds this memory while waiting for a server, so the wait ends
			r.pool, r.borrowed = rd.pool, size
		}
	})
	return r
}

// hashOf returns a hash by which to recognize the same body again. For a page with enough
// text it uses the digest and the length, which saves another pass over the body.
func hashOf(body []byte, p *extract.Page) uint64 {
	if p.NearEmpty {
		return maphash.Bytes(bodySeed, body)
	}
	return maphash.Comparable(bodySeed, [2]uint64{p.Digest, uint64(len(body))})
}

// size estimates the memory of what was parsed.
func (r *Reply) size() int {
	const overhead = 64
	n := len(r.Robots)
	for _, e := range r.Entries {
		n += len(e.URL) + overhead
	}
	if r.Page != nil {
		for _, links := range [][]extract.Link{r.Page.Links, r.Page.Outbound, r.Page.Alternates} {
			for i := range links {
				n += len(links[i].URL) + len(links[i].Text) + overhead
			}
		}
	}
	return n
}

func isHTML(header http.Header, body []byte) bool {
	if contentType := header.Get("Content-Type"); contentType != "" {
		return isHTMLType(contentType)
	}
	return isHTMLType(http.DetectContentType(bytes.TrimPrefix(body, []byte("\ufeff"))))
}

func isHTMLType(contentType string) bool {
	mediaType := strings.ToLower(contentType)
	if end := strings.IndexAny(mediaType, ";, \t"); end >= 0 {
		mediaType = mediaType[:end]
	}
	return mediaType == "text/html" || mediaType == "application/xhtml+xml"
}
