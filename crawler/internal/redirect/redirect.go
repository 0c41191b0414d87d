// Package redirect decides whether a visit may go where a redirect leads.
package redirect

import (
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/classify"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/internal/wall"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const maxHops = 10

// A Chain is a URL, and the redirects that led to it.
type Chain struct {
	URL       weburl.URL
	Via       []weburl.URL // the URLs that redirected, in order
	Temporary bool         // one of those redirects was

	// WithSession, if set, is URL with the session id that its server insists
	// on. It is what is asked for, and is never stored.
	WithSession weburl.URL
}

// Rules are what one visit has learned of its site's walls.
type Rules struct {
	signIns map[weburl.URL]bool // without their queries; never asked for again
	walls   map[weburl.URL]bool // a redirect to one of these is a wall too
}

// NewRules returns Rules that know no wall yet.
func NewRules() *Rules { return &Rules{map[weburl.URL]bool{}, map[weburl.URL]bool{}} }

// NoteSignIn notes a sign-in page that a redirect led to.
func (r *Rules) NoteSignIn(u weburl.URL) { r.signIns[u.WithoutQuery()] = true }

// IsSignIn reports whether u is such a page, whatever its query.
func (r *Rules) IsSignIn(u weburl.URL) bool { return r.signIns[u.WithoutQuery()] }

// NoteWall notes a URL that refused us, or that shows only a sign-in form.
func (r *Rules) NoteWall(u weburl.URL) { r.walls[u] = true }

// Follow returns c with one more hop, which may be on another site, or a *fate.Error.
func (r *Rules) Follow(c Chain, location string, permanent bool) (Chain, error) {
	to, err := c.URL.Follow(location)
	if err == nil && to == c.URL && c.WithSession == "" {
		if withSession, _ := c.URL.FollowWithSession(location); withSession != to && withSession != "" {
			c.WithSession = withSession
			return c, nil
		}
	}
	switch {
	case err != nil, to == c.URL, slices.Contains(c.Via, to):
		return c, fate.New(fate.BadRedirect, "a redirect to no web page, or in a loop")
	case r.walls[to]:
		return c, &fate.Error{Fate: fate.Wall, Err: classify.ErrSignIn}
	case r.IsSignIn(to), wall.IsSignInRedirect(c.URL, to):
		if to.Path() != "/" { // a home page has other uses
			r.NoteSignIn(to)
		}
		return c, &fate.Error{Fate: fate.Wall, Err: classify.ErrSignIn}
	case len(c.Via) == maxHops:
		return c, fate.New(fate.OverLimit, "too many redirects")
	}
	return Chain{URL: to, Via: append(c.Via, c.URL), Temporary: c.Temporary || !permanent}, nil
}
