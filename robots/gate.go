package robots

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/internal/lru"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	defaultOrigins = 1000
	keepRules      = 24 * time.Hour // section 2.4
	keepFailure    = time.Minute
)

// ErrForbidden is wrapped by the error for a URL that robots.txt disallows.
var ErrForbidden = errors.New("forbidden by robots.txt")

// A ForbiddenError names the line of robots.txt that disallows a URL. It wraps [ErrForbidden].
type ForbiddenError struct {
	Line int    // from 1
	Text string // without its comment
}

func (e *ForbiddenError) Error() string {
	return fmt.Sprintf("%v, line %d: %q", ErrForbidden, e.Line, e.Text)
}
func (e *ForbiddenError) Unwrap() error { return ErrForbidden }

// An UnavailableError means that the rules could not be learned: the answer
// was 429, 5xx, a challenge, in an encoding that cannot be read, or none at
// all. Nothing is allowed for now.
type UnavailableError struct {
	NotBefore time.Time // when the Gate will ask again
	Err       error
	Status    int // the HTTP status, such as 503, if that was the reason; otherwise 0
}

func (e *UnavailableError) Error() string { return "robots.txt is unavailable: " + e.Err.Error() }
func (e *UnavailableError) Unwrap() error { return e.Err }

// A Gate fetches and caches the robots.txt of each origin. It is safe for
// concurrent use, and callers that need the same file share one fetch.
//
// Set its fields before its first use.
type Gate struct {
	// Token is the crawler's name. If it is empty, only the rules for every
	// crawler apply.
	Token string

	// Use, if set, is what the crawler does with pages, such as "search". The Gate
	// and the Rules that it returns then also forbid each URL for which the
	// owner refuses that use; see [Rules.Preference].
	Use string

	// Fetch sends one GET for u. Check and Rules need it; Transport does not.
	// The Gate follows up to five redirects by calling it again, and closes the
	// body. It recognizes a bot challenge only by its headers; if Fetch finds one in the
	// body, it should return an error. If Fetch decodes a Content-Encoding other than
	// gzip, it must remove that header. The Gate itself decodes deflate.
	Fetch func(ctx context.Context, u *url.URL) (*http.Response, error)

	// MaxOrigins bounds the cache. The default is 1,000.
	MaxOrigins int

	mu    sync.Mutex
	cache *lru.Cache[string, *origin]
	inUse map[string]*origin // origins that callers hold; evicting one would let a second fetch start
}

type fetchFunc = func(context.Context, *url.URL) (*http.Response, error)

type origin struct {
	turn  chan struct{} // holds a value while one caller reads or refreshes the rest
	users int           // guarded by Gate.mu

	rules   *Rules
	err     error
	expires time.Time
}

// Check returns nil if the crawler may fetch u. Otherwise the error is a
// [*ForbiddenError], or one that [Gate.Rules] returns.
func (g *Gate) Check(ctx context.Context, u *url.URL) error {
	rules, err := g.Rules(ctx, u)
	if err != nil {
		return err
	}
	return rules.check(u)
}

// Rules returns the rules of u's origin, which it keeps for 24 hours. When
// they cannot be learned it returns an [*UnavailableError], and keeps that for
// a minute or as long as Retry-After says. An error of ctx is returned as it is.
func (g *Gate) Rules(ctx context.Context, u *url.URL) (*Rules, error) {
	if g.Fetch == nil {
		return nil, errors.New("robots: Gate.Fetch is nil")
	}
	return g.rules(ctx, u, g.Fetch)
}

func (g *Gate) rules(ctx context.Context, u *url.URL, fetch fetchFunc) (*Rules, error) {
	file, err := fileOf(u)
	if err != nil {
		return nil, err
	}
	o := g.enter(file.Origin())
	defer g.leave(file.Origin(), o)
	select {
	case o.turn <- struct{}{}:
		defer func() { <-o.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if time.Now().Before(o.expires) {
		return o.rules, o.err
	}

	rules, source, wait, err := g.download(ctx, file, fetch)
	switch {
	case err == nil:
		o.rules, o.err, o.expires = rules, nil, time.Now().Add(keepRules)
		g.share(source, o)
	case ctx.Err() != nil: // says nothing about the site, so the next caller asks anew
		return nil, ctx.Err()
	default:
		o.rules, o.expires = nil, time.Now().Add(max(wait, keepFailure))
		status, _ := errors.AsType[statusError](err)
		o.err = &UnavailableError{o.expires, err, int(status)}
	}
	return o.rules, o.err
}

func fileOf(u *url.URL) (weburl.URL, error) {
	file, _, err := weburl.Typed(u.Scheme + "://" + u.Host + "/robots.txt")
	if err != nil {
		return "", fmt.Errorf("robots: %q: %w", u.Redacted(), err)
	}
	return file, nil
}

func newOrigin() *origin { return &origin{turn: make(chan struct{}, 1)} }

func (g *Gate) enter(key string) *origin {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.cache == nil {
		limit := g.MaxOrigins
		if limit <= 0 {
			limit = defaultOrigins
		}
		g.cache, g.inUse = lru.New[string, *origin](limit), map[string]*origin{}
	}
	o, ok := g.inUse[key]
	if !ok {
		o, ok = g.cache.Get(key)
	}
	if !ok {
		o = newOrigin()
	}
	g.inUse[key] = o
	o.users++
	return o
}

func (g *Gate) leave(key string, o *origin) {
	g.mu.Lock()
	defer g.mu.Unlock()
	o.users--
	if o.users == 0 {
		delete(g.inUse, key)
		g.cache.Put(key, o)
	}
}

// share also caches the rules for source's origin. That saves a request when
// redirects ended at another origin's own robots.txt, as from example.com to
// www.example.com.
func (g *Gate) share(source weburl.URL, from *origin) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if key := source.Origin(); string(source) == key+"/robots.txt" && g.inUse[key] == nil {
		o := newOrigin()
		o.rules, o.expires = from.rules, from.expires
		g.cache.Put(key, o)
	}
}
