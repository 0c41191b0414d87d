// Package classify says what a reply means. It keeps no state.
package classify

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/wall"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// ErrSignIn is the detail of a redirect that led to a sign-in form, or to a question
// of age or cookies.
var ErrSignIn = errors.New("a redirect to a sign-in page or another wall")

// Asked is how the reply came to be asked for.
type Asked struct {
	Redirected  bool // another URL redirected here
	Conditional bool // the request had If-None-Match or If-Modified-Since
}

// A Meaning is what became of a request, such as a page to store, a redirect or a wall.
type Meaning struct {
	Fate     fate.Fate
	Location string // of a redirect
	Err      error  // says why, if no page came of it
}

// Reply returns the meaning of a reply for a page or a sitemap.
func Reply(r *content.Reply, asked Asked) Meaning {
	if err := Challenge(r); err != nil {
		return Meaning{Fate: fate.Challenge, Err: err}
	}
	status := func(f fate.Fate) Meaning { return Meaning{Fate: f, Err: fmt.Errorf("status %d", r.Status)} }
	location := r.Header.Get("Location")
	switch s := r.Status; {
	case s == http.StatusOK, s == http.StatusNonAuthoritativeInfo:
		return body(r, asked)
	case s == http.StatusNotModified && asked.Conditional:
		return Meaning{Fate: fate.Unchanged}
	case s == http.StatusTooManyRequests, s >= http.StatusInternalServerError:
		return status(fate.Failed)
	case wall.IsStatus(s):
		return status(fate.Wall)
	case location != "" && (s == http.StatusMovedPermanently || s == http.StatusPermanentRedirect):
		return Meaning{Fate: fate.MovedForGood, Location: location}
	case location != "" && s/100 == 3:
		return Meaning{Fate: fate.MovedForNow, Location: location}
	case s == http.StatusNotFound, s == http.StatusGone:
		return Meaning{Fate: fate.Missing, Err: errors.New("no such page")}
	case s == http.StatusRequestTimeout, s == http.StatusTooEarly, s == http.StatusNotModified:
		return status(fate.TryLater)
	}
	return status(fate.OtherStatus)
}

// Challenge returns an error if bot protection gave the reply, whatever its status.
func Challenge(r *content.Reply) error {
	vendor := wall.Evidence{Status: r.Status, Header: r.Header}.Challenge()
	if vendor == "" && r.Page != nil {
		vendor = r.Page.Challenge
	}
	if vendor == "" {
		return nil
	}
	return fmt.Errorf("a challenge by %s", vendor)
}

func body(r *content.Reply, asked Asked) Meaning {
	switch page := r.Page; {
	case r.Err != nil:
		return Meaning{Fate: fate.Failed, Err: r.Err}
	case page != nil && page.AsksToEnter() && asked.Redirected:
		return Meaning{Fate: fate.Wall, Err: ErrSignIn}
	case page != nil && refreshTarget(page) != "":
		return Meaning{Fate: fate.MovedForNow, Location: refreshTarget(page)}
	case r.Kind == content.ForSitemap:
		return Meaning{Fate: fate.SitemapRead}
	case page == nil:
		return Meaning{Fate: fate.NotHTML, Err: errors.New("not HTML")}
	}
	return Page(r.Page)
}

// Page says whether a page may be stored.
func Page(p *content.Page) Meaning {
	switch {
	case p.Placeholder == extract.Gate:
		return Meaning{Fate: fate.Wall, Err: errors.New("a question of age or of cookies")}
	case p.Placeholder == extract.NotFound:
		return Meaning{Fate: fate.Missing, Err: errors.New("a page that says it was not found")}
	case p.Placeholder == extract.Maintenance:
		return Meaning{Fate: fate.Maintenance, Err: errors.New("a maintenance notice")}
	case p.Placeholder == extract.Parked:
		return Meaning{Fate: fate.Placeholder, Err: errors.New("a parked domain")}
	case p.Placeholder != "":
		return Meaning{Fate: fate.Placeholder, Err: errors.New("a server's default page")}
	case p.NoIndex:
		return Meaning{Fate: fate.NoIndex, Err: errors.New("marked noindex")}
	}
	return Meaning{Fate: fate.Stored}
}

// refreshTarget returns where the page sends its visitor, or "". A page that
// goes on only after some seconds is a redirect if it has little else to show.
func refreshTarget(p *content.Page) string {
	target := p.Refresh
	if target == "" && p.NearEmpty && p.Placeholder == "" && len(p.Links) <= 2 {
		target = p.DelayedRefresh
	}
	if target == "" {
		return ""
	}
	if to, err := weburl.Clean(target); err != nil || to == p.URL {
		return ""
	}
	return target
}
