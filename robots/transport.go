package robots

import (
	"context"
	"net/http"
	"net/url"
	"time"

	"github.com/lohisoft/lohibot/internal/crawldelay"
)

// Transport returns a RoundTripper that passes a request to next only if
// robots.txt allows it. A nil next is [http.DefaultTransport]. Each hop of a
// redirect is a request of its own, and so is checked too.
//
// A refusal is a [*ForbiddenError] or an [*UnavailableError], which [errors.As]
// finds in the error of an [http.Client].
//
// If g has no Fetch, robots.txt is fetched through next, with the User-Agent
// and From of the request that needs it and none of its other headers. If next is or wraps
// the Transport of a politeness.Limiter, the Crawl-delay is passed on to it and obeyed.
func (g *Gate) Transport(next http.RoundTripper) http.RoundTripper {
	if next == nil {
		next = http.DefaultTransport
	}
	return &transport{g, next}
}

type transport struct {
	gate *Gate
	next http.RoundTripper
}

// downloading marks the context of the Gate's own requests. They need no check,
// and if Gate.Fetch uses a client with this transport, a check would wait for ever
// for its own download.
type downloading struct{}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Context().Value(downloading{}) != nil {
		return t.next.RoundTrip(req)
	}
	delay, err := t.check(req)
	if err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	if delay > 0 {
		req = req.WithContext(crawldelay.With(req.Context(), delay))
	}
	return t.next.RoundTrip(req)
}

// CloseIdleConnections passes on the call that [http.Client] makes.
func (t *transport) CloseIdleConnections() { (&http.Client{Transport: t.next}).CloseIdleConnections() }

func (t *transport) check(req *http.Request) (crawlDelay time.Duration, _ error) {
	fetch := t.gate.Fetch
	if fetch == nil {
		fetch = t.fetchAs(req.Header)
	}
	// The Limiter may refuse to fetch robots.txt because the wait would outlast this
	// request's deadline. That is not the site's failure, so cancel ctx, which keeps it
	// from being cached.
	ctx, giveUp := context.WithCancelCause(req.Context())
	defer giveUp(nil)
	rules, err := t.gate.rules(crawldelay.OnTooSoon(ctx, giveUp), req.URL, fetch)
	if err != nil && ctx.Err() != nil && req.Context().Err() == nil {
		return 0, context.Cause(ctx)
	} else if err != nil {
		return 0, err
	}
	err = rules.check(req.URL)
	// net/http sends /x/../private as it is, and the server takes it for /private.
	if meant := req.URL.ResolveReference(req.URL); err == nil && *meant != *req.URL {
		err = rules.check(meant)
	}
	return rules.CrawlDelay(), err
}

// fetchAs copies only the headers that name the crawler. Cookies and
// credentials must not follow a robots.txt to another host.
func (t *transport) fetchAs(header http.Header) fetchFunc {
	return func(ctx context.Context, u *url.URL) (*http.Response, error) {
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
		if err != nil {
			return nil, err
		}
		for _, name := range []string{"User-Agent", "From"} {
			if value := header.Get(name); value != "" {
				req.Header.Set(name, value)
			}
		}
		return t.next.RoundTrip(req)
	}
}
