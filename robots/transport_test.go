package robots

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
)

// A site notes each request as its path, User-Agent and Cookie.
type site struct {
	*httptest.Server
	mu    sync.Mutex
	asked []string
}

func newSite(t *testing.T, routes map[string]http.Handler) *site {
	s := new(site)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.asked = append(s.asked, strings.TrimSpace(r.URL.Path+" "+r.UserAgent()+" "+r.Header.Get("Cookie")))
		s.mu.Unlock()
		if route := routes[r.URL.Path]; route != nil {
			route.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *site) want(t *testing.T, asked string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	if got := strings.Join(s.asked, ", "); got != asked {
		t.Errorf("the site was asked for %q, want %q", got, asked)
	}
}

func reply(status int, body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

func send(ctx context.Context, client *http.Client, url string) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "MyBot/1.0")
	req.Header.Set("Cookie", "id=1")
	return client.Do(req)
}

func get(t *testing.T, client *http.Client, url string) error {
	resp, err := send(t.Context(), client, url)
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func TestTransportChecksEveryHop(t *testing.T) {
	other := newSite(t, map[string]http.Handler{"/robots.txt": reply(200, "User-agent: MyBot\nDisallow: /private")})
	first := newSite(t, map[string]http.Handler{"/out": http.RedirectHandler(other.URL+"/private", http.StatusFound)})
	client := &http.Client{Transport: (&Gate{Token: "MyBot"}).Transport(nil)}

	err := get(t, client, first.URL+"/out")
	forbidden, ok := errors.AsType[*ForbiddenError](err)
	if !ok || !errors.Is(err, ErrForbidden) || *forbidden != (ForbiddenError{Line: 2, Text: "Disallow: /private"}) {
		t.Errorf("got %v", err)
	}
	if err := get(t, client, other.URL+"/public"); err != nil {
		t.Error(err)
	}
	first.want(t, "/robots.txt MyBot/1.0, /out MyBot/1.0 id=1")
	other.want(t, "/robots.txt MyBot/1.0, /public MyBot/1.0 id=1")
}

type closeNoter struct {
	strings.Reader
	closed bool
}

func (c *closeNoter) Close() error {
	c.closed = true
	return nil
}

func TestTransportSendsNothingWithoutTheRules(t *testing.T) {
	s := newSite(t, map[string]http.Handler{"/robots.txt": reply(503, "")})
	body := new(closeNoter)
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/form", body)
	if err != nil {
		t.Fatal(err)
	}
	_, err = new(Gate).Transport(nil).RoundTrip(req) //nolint:bodyclose // there is no response
	if _, ok := errors.AsType[*UnavailableError](err); !ok || !body.closed {
		t.Errorf("got %v; the body is closed: %t", err, body.closed)
	}
	s.want(t, "/robots.txt Go-http-client/1.1")
}

func TestFetchMayUseTheClientThatTheGateGuards(t *testing.T) {
	s := newSite(t, map[string]http.Handler{
		"/robots.txt": http.RedirectHandler("/rules", http.StatusFound),
		"/rules":      reply(200, shut),
	})
	client := new(http.Client)
	gate := &Gate{Fetch: func(ctx context.Context, u *url.URL) (*http.Response, error) { return send(ctx, client, u.String()) }}
	client.Transport = gate.Transport(nil)
	if err := get(t, client, s.URL+"/page"); !errors.Is(err, ErrForbidden) {
		t.Errorf("got %v", err)
	}
	s.want(t, "/robots.txt MyBot/1.0 id=1, /rules MyBot/1.0 id=1")
}

func TestTransportSeesThroughDotSegments(t *testing.T) {
	s := newSite(t, map[string]http.Handler{"/robots.txt": reply(200, "User-agent: *\nDisallow: /private")})
	client := &http.Client{Transport: (&Gate{Token: "MyBot"}).Transport(nil)}
	for path, want := range map[string]bool{"/x/../private": true, "/./private": true, "/private/../x": true, "/x/../public": false} {
		if _, forbidden := errors.AsType[*ForbiddenError](get(t, client, s.URL+path)); forbidden != want {
			t.Errorf("%s: forbidden is %t", path, forbidden)
		}
	}
}
