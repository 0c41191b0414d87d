package fetch

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/quota"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
	"github.com/lohisoft/lohibot/robots"
)

var errNoBudget = &fate.Error{Fate: fate.NotReached, Err: errors.New("the budget is spent")}

// A Visit says what a Fetcher is for.
type Visit struct {
	Site   string
	Ledger *Ledger
	Spent  int            // of the budget, before this visit
	Memory *quota.Account // for the rules of robots.txt

	WasUnreachable bool // at its last visit

	// These are told of the sitemaps that a robots.txt lists, and of a sign-in page that it redirects to.
	OnSitemap func(base weburl.URL, ref string)
	OnSignIn  func(weburl.URL)
}

// A Fetcher sends the requests of one visit. It is not safe for concurrent use.
//
// Its errors are a *fate.Error, or else our own trouble, which should stop the crawl.
type Fetcher struct {
	client  *Client
	visit   Visit
	session *conn.Session
	optOuts optOuts
	pace    pace
	robots  robotsFiles

	addresses map[string][]netip.Addr // by host
	approved  map[string]bool         // the origins that the guard has allowed a request to
	answered  bool                    // some request got a response
	spent     int
	bytes     int64
}

// Open returns a Fetcher that the caller must close. The site timeout starts now.
func (c *Client) Open(v Visit) *Fetcher {
	v.Ledger.spend(v.Site, max(v.Spent, 0))
	f := &Fetcher{
		client: c, visit: v, session: c.opts.Conn.NewSession(),
		optOuts:   optOuts{list: c.opts.OptOut, site: v.Site},
		pace:      newPace(&c.opts, v.Site),
		addresses: map[string][]netip.Addr{}, approved: map[string]bool{},
	}
	f.robots = robotsFiles{gate: robots.Gate{Token: c.opts.Token, Use: c.opts.Use, Fetch: f.fetchForGate}, origins: map[string]robotsFile{}}
	return f
}

// Close closes the connections. What the Fetcher has learned can still be read. If the visit was
// cut short or met an opt-out, the outage detectors stop using the site to test the network.
func (f *Fetcher) Close(wasCutShort bool) {
	f.session.Close()
	if wasCutShort || len(f.optOuts.met) > 0 {
		f.client.dns.Forget(f.visit.Site)
		f.client.routes.Forget(f.visit.Site)
	}
}

// A Request is a page or a sitemap to get.
type Request struct {
	URL         weburl.URL
	Kind        content.Kind
	WithSession weburl.URL  // to send in place of URL, if set
	Validators  http.Header // of a conditional request
}

// Get sends r if it may be sent. The caller must release the reply.
func (f *Fetcher) Get(ctx context.Context, r Request) (*content.Reply, error) {
	if err := f.optOuts.check(ctx, r.URL); err != nil {
		return nil, err
	}
	if f.RequestsLeft() == 0 { // so that no robots.txt is fetched in vain
		return nil, errNoBudget
	}
	if err := f.Check(ctx, r.target()); err != nil {
		return nil, err
	}
	return f.sendWhenAble(ctx, r)
}

func (r Request) target() weburl.URL {
	if r.WithSession != "" {
		return r.WithSession
	}
	return r.URL
}

func (r Request) planned() Planned {
	isFree := r.Kind == content.ForRobots && strings.HasSuffix(r.URL.Path(), "robots.txt")
	return Planned{URL: string(r.URL), Site: weburl.Site(r.URL.Host()), Spends: !isFree}
}

// RequestsLeft returns what is left of the site's budget.
func (f *Fetcher) RequestsLeft() int { return f.visit.Ledger.left(f.visit.Site) }

// Spent returns the budget that this visit has used.
func (f *Fetcher) Spent() int { return f.spent }

// HadFullBudget reports whether nothing but this visit has used the site's budget.
func (f *Fetcher) HadFullBudget() bool { return f.spent+f.RequestsLeft() == f.visit.Ledger.budget }

// Bytes returns the size of the bodies that were read, as they came.
func (f *Fetcher) Bytes() int64 { return f.bytes }

// HasAnswered reports whether any request has had a response.
func (f *Fetcher) HasAnswered() bool { return f.answered }

// Deferral returns an error once the site has asked for a long wait.
func (f *Fetcher) Deferral() error { return f.pace.deferral }

// Waits returns the end of the longest wait that a site asked for, and the end
// of the site's pause if that is longer than usual. Either is zero if there is none.
func (f *Fetcher) Waits() (asked, pause time.Time) { return f.pace.waits() }

// OptedOut reports whether host has opted out by now.
func (f *Fetcher) OptedOut(ctx context.Context, host string) (bool, error) {
	domain, err := f.optOuts.match(ctx, host)
	return domain != "", err
}

// OptOutsMet returns the site's opted-out domains that the visit has met. It leaves out a suffix
// such as co.uk, because purging that would erase every site under it.
func (f *Fetcher) OptOutsMet() []string {
	return slices.DeleteFunc(slices.Clone(f.optOuts.met), func(domain string) bool {
		return domain != f.visit.Site && new(politeness.OptOut).Add(domain) != nil
	})
}
