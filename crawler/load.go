package crawler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/conn"
	"github.com/lohisoft/lohibot/internal/sitemap"
	"github.com/lohisoft/lohibot/internal/wall"
	"github.com/lohisoft/lohibot/internal/weburl"
)

var errMissing = errors.New("no such page")

// content is what a body held. The body itself is gone by then.
type content struct {
	page    *extract.Page // nil unless it was HTML
	hash    uint64
	entries []sitemap.Entry
	err     error
}

// load asks for one URL and acts on the answer. It returns a hop if that is a redirect.
func (v *visit) load(ctx context.Context, t task) (*hop, error) {
	if v.signIns[t.url.WithoutQuery()] {
		return nil, refuse(ReasonAction, "a sign-in page")
	}
	if v.httpsOnly[t.url.Origin()] && len(t.trail) == 0 { // asking would spend a request on the same redirect
		return &hop{string(withHTTPS(t.url)), http.StatusMovedPermanently}, nil
	}
	reply, err := v.fetch(ctx, t.url, t.purpose)
	if err != nil {
		return nil, err
	}
	c := v.read(t, reply)
	reply.Release()

	status := reply.Status
	isOK := status == http.StatusOK || status == http.StatusNonAuthoritativeInfo
	switch {
	case c.page != nil && c.page.Challenge != "":
		return nil, v.challenged(v.site, c.page.Challenge)
	case status == http.StatusTooManyRequests, status >= http.StatusInternalServerError:
		return nil, &refusal{ReasonFailed, fmt.Errorf("status %d", status)}
	case isOK && c.err != nil && !errors.Is(c.err, conn.ErrEncoding):
		return nil, &refusal{ReasonFailed, c.err}
	}
	v.failures = 0

	switch location := reply.Header.Get("Location"); {
	case wall.IsStatus(status):
		return nil, &refusal{ReasonWall, fmt.Errorf("status %d", status)}
	case status/100 == 3 && location != "":
		return &hop{location, status}, nil
	case isOK && c.page != nil && c.page.SignIn && len(t.trail) > 0:
		v.signIns[t.url.WithoutQuery()] = true
		return nil, errSignIn
	case isOK && c.page != nil && leadsAway(c.page.Refresh, t.url):
		return &hop{c.page.Refresh, status}, nil
	}
	v.walls = 0
	if c.page != nil && c.page.SignIn {
		v.walled[t.url] = true
	}

	switch {
	case status == http.StatusNotFound, status == http.StatusGone:
		return nil, &refusal{ReasonStatus, errMissing}
	case !isOK:
		v.partial = v.partial || status == http.StatusRequestTimeout || status == http.StatusTooEarly
		return nil, &refusal{ReasonStatus, fmt.Errorf("status %d", status)}
	case t.purpose == forSitemap:
		v.takeSitemap(ctx, t.url, c.entries)
		return nil, nil
	case c.page == nil:
		return nil, refuse(ReasonNotHTML, "not HTML")
	}
	if t.home {
		v.homeRead, v.homeFailure = true, nil
		v.frontier.Prefer(t.url.Origin())
	}
	return nil, v.takePage(ctx, t.url, c.page, c.hash)
}

func (v *visit) read(t task, reply *conn.Reply) (c content) {
	c.err = reply.Decode(func(body []byte) {
		start := time.Now()
		if isHTML(reply.Header, body) {
			c.page, c.hash = v.parse(t.url, reply, body), maphash.Bytes(hashSeed, body)
		}
		if t.purpose == forSitemap {
			c.entries = slices.Collect(sitemap.Read(body, len(body) == conn.MaxBody))
		}
		v.busy += time.Since(start)
	})
	return c
}

func (v *visit) parse(u weburl.URL, reply *conn.Reply, body []byte) *extract.Page {
	// Reading from memory cannot fail.
	page, _ := extract.Parse(bytes.NewBuffer(body), extract.Options{URL: u.Std(), Header: reply.Header, Status: reply.Status, Token: v.token})
	return page
}

func leadsAway(refresh string, from weburl.URL) bool {
	if refresh == "" {
		return false
	}
	to, err := weburl.Clean(refresh)
	return err == nil && to != from
}

func mayBeHTML(header http.Header) bool {
	contentType := header.Get("Content-Type")
	return contentType == "" || isHTMLType(contentType)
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
