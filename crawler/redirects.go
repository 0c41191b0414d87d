package crawler

import (
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/classify"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/internal/wall"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const maxHops = 10

// A chain is a URL, and the redirects that led to it.
type chain struct {
	URL       weburl.URL
	Via       []weburl.URL // the URLs that redirected, in order
	Temporary bool         // one of them was a temporary redirect

	// WithSession, if set, is URL with the session id that its server insists
	// on. It is what is asked for, and is never stored.
	WithSession weburl.URL
}

// redirectRules decide whether a visit may go where a redirect leads, by what it
// has learned of its site's walls.
type redirectRules struct {
	signIns map[weburl.URL]bool // without their queries; never asked for again
	walls   map[weburl.URL]bool // a redirect to one of these is a wall too
}

func newRedirectRules() *redirectRules {
	return &redirectRules{map[weburl.URL]bool{}, map[weburl.URL]bool{}}
}

// noteSignIn notes a sign-in page that a redirect led to.
func (r *redirectRules) noteSignIn(u weburl.URL) { r.signIns[u.WithoutQuery()] = true }

// isSignIn reports whether u is such a page, whatever its query.
func (r *redirectRules) isSignIn(u weburl.URL) bool { return r.signIns[u.WithoutQuery()] }

// noteWall notes a URL that refused us, or that shows only a sign-in form.
func (r *redirectRules) noteWall(u weburl.URL) { r.walls[u] = true }

// follow returns c with one more hop, which may be on another site, or a *fate.Error.
func (r *redirectRules) follow(c chain, location string, permanent bool) (chain, error) {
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
	case r.isSignIn(to), wall.IsSignInRedirect(c.URL, to):
		if to.Path() != "/" { // do not ban a home page for the rest of the visit
			r.noteSignIn(to)
		}
		return c, &fate.Error{Fate: fate.Wall, Err: classify.ErrSignIn}
	case len(c.Via) == maxHops:
		return c, fate.New(fate.OverLimit, "too many redirects")
	}
	return chain{URL: to, Via: append(c.Via, c.URL), Temporary: c.Temporary || !permanent}, nil
}
