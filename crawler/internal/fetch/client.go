// Package fetch is a visit's only way to the network. Every request, whether for
// a page, a redirect, a retry, a sitemap or robots.txt, goes:
//
//	opt-out → robots.txt → pause → opt-out again → budget → guard → sign → send
//
// A robots.txt skips only the second step. Nothing here knows of records or outcomes.
package fetch

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/outage"
	"github.com/lohisoft/lohibot/politeness"
)

// Options are the parts of crawler.Config that concern requests.
type Options struct {
	Conn    *conn.Client
	Limiter *politeness.Limiter
	OptOut  *politeness.OptOut
	Log     *slog.Logger

	Token  string      // for robots.txt
	Use    string      // what the bot does with pages; see crawler.Config.Use
	Header http.Header // of every request

	Delay, RequestTimeout, SiteTimeout time.Duration

	// Guard has the last word on a request. It returns an opted-out domain that
	// covers the request's host, or a *fate.Error, or neither. It may be nil.
	Guard func(ctx context.Context, r Planned) (optedOut string, err error)

	// Sign adds headers to a request that is about to be sent. It may be nil.
	Sign func(*http.Request) error

	// Observe is told of each request that was tried.
	Observe func(ctx context.Context, r Tried)
}

// Planned is a request that has not been sent yet.
type Planned struct {
	URL    string
	Site   string // that URL belongs to
	Spends bool

	Source, Server netip.Addr
}

// Tried is a request that has ended.
type Tried struct {
	Site           string // that is being visited
	URL            string
	Status         int
	Bytes          int
	Source, Server netip.Addr
	Started        time.Time
	Elapsed        time.Duration
	NotBefore      time.Time
	Err            error
}

// A Client holds what the fetchers of all visits share.
type Client struct {
	opts         Options
	reader       *content.Reader
	dns, routes  *outage.Detector
	warned       sync.Once    // of a pause that is too short
	held         atomic.Int32 // requests that wait for an outage to end
	heldUnproven atomic.Int32 // those of them that wait although nothing has ever answered
}

// NewClient returns a Client.
func NewClient(opts Options) *Client {
	return &Client{
		opts:   opts,
		reader: content.NewReader(opts.Token, opts.Use),
		dns:    outage.New(outage.Layer{Name: "DNS", CheapProbes: true}, opts.Log),
		// DNS has answered before anything is dialled, so silence from the start is more likely dead sites.
		routes: outage.New(outage.Layer{Name: "connecting", Unproven: 3 * time.Minute}, opts.Log),
	}
}

// Outage reports whether visits are waiting for the network. The outage is unproven if no site has
// answered yet, so the network may be fine and the sites dead.
func (c *Client) Outage() (waiting, unproven bool) {
	return c.held.Load() > 0, c.heldUnproven.Load() > 0
}
