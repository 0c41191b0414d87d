package fetch

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/classify"
	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/internal/wall"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/robots"
)

const (
	maxOrigins   = 5
	maxDeadHosts = 20 // origins without an address, which do not count among the five
)

// robotsFiles are the robots.txt files of one visit. Each visit has a Gate of
// its own, so an owner's change counts from the next visit on.
type robotsFiles struct {
	gate      robots.Gate
	origins   map[string]robotsFile
	barring   map[string]bool // the texts of the lines that have forbidden a URL
	deadHosts int
	loading   weburl.URL // the root of the origin whose file is being fetched
	stopped   error      // an error that ends the visit; kept here, as the Gate would treat it as a failed file
}

// A robotsFile is an origin's rules, or why it has none for this visit.
type robotsFile struct {
	rules *robots.Rules
	err   error
	asked time.Time
}

// Check returns nil if the opt-out list and robots.txt allow u. It fetches the
// robots.txt if need be, and spends budget only if that redirects to another name.
func (f *Fetcher) Check(ctx context.Context, u weburl.URL) error {
	if err := f.pace.throttleCPU(ctx); err != nil {
		return err
	}
	if err := f.optOuts.check(ctx, u); err != nil {
		return err
	}
	if err := f.loadRules(ctx, u); err != nil {
		return err
	}
	return f.CheckKnownRules(u)
}

// CheckKnownRules returns an error if a robots.txt that the visit has read
// forbids u. It sends nothing.
func (f *Fetcher) CheckKnownRules(u weburl.URL) error {
	file := f.robots.origins[u.Origin()]
	if file.rules == nil {
		return nil
	}
	start := time.Now()
	verdict := file.rules.Verdict(u.Std())
	f.pace.cpu += time.Since(start)
	if verdict.Allowed {
		return nil
	}
	if f.robots.barring == nil {
		f.robots.barring = map[string]bool{}
	}
	f.robots.barring[verdict.Text] = true
	if file.rules.ForbidsAll() {
		return fate.New(fate.AllDisallowed, "robots.txt forbids every page")
	}
	return fate.New(fate.Disallowed, "robots.txt, line %d: %.100q", verdict.Line, verdict.Text)
}

// loadRules fetches the robots.txt of u's origin, unless the visit has tried that before.
func (f *Fetcher) loadRules(ctx context.Context, u weburl.URL) error {
	files := &f.robots
	if file, known := files.origins[u.Origin()]; known {
		return file.err
	}
	if len(files.origins)-min(files.deadHosts, maxDeadHosts) == maxOrigins {
		return fate.New(fate.OverLimit, "too many origins")
	}
	files.loading = u.Root()
	asked := time.Now()
	rules, err := files.gate.Rules(ctx, u.Std())
	switch {
	case err != nil:
		err = f.explainMissingRules(u.Host(), err)
	case !rules.ForbidsAll(): // ignore the Crawl-delay of an origin that will not be asked again
		f.pace.raiseCrawlDelay(rules.CrawlDelay())
		for _, ref := range rules.Sitemaps() {
			f.visit.OnSitemap(u.Root(), ref)
		}
	}
	if fate.Of(err) == fate.NoSuchHost {
		files.deadHosts++
	}
	files.origins[u.Origin()] = robotsFile{rules, err, asked}
	return err
}

func (f *Fetcher) explainMissingRules(host string, err error) error {
	if f.robots.stopped != nil {
		return f.robots.stopped
	}
	if _, ok := errors.AsType[*robots.UnavailableError](err); !ok {
		return err
	}
	if optOut, ok := errors.AsType[*OptOutError](err); ok && weburl.IsUnder(host, optOut.Domain) {
		return &fate.Error{Fate: fate.HostOptedOut, Err: optOut}
	}
	switch stage := conn.StageOf(err); {
	case stage == conn.NoAddress && f.addresses[host] == nil:
		return &fate.Error{Fate: fate.NoSuchHost, Err: err}
	case stage != 0 && stage < conn.Exchange:
		return &fate.Error{Fate: fate.HostDown, Err: err}
	}
	return &fate.Error{Fate: fate.RobotsFailed, Err: err}
}

// fetchForGate is the Gate's way to the network.
func (f *Fetcher) fetchForGate(ctx context.Context, file *url.URL) (*http.Response, error) {
	resp, err := f.getRobots(ctx, weburl.URL(file.String()))
	if err != nil && fate.Of(err).StopsVisit() {
		f.robots.stopped = err
	}
	return resp, err
}

func (f *Fetcher) getRobots(ctx context.Context, u weburl.URL) (*http.Response, error) {
	isOwnSite := weburl.Site(u.Host()) == f.visit.Site
	// A site that has moved or is private often sends every URL to its new home
	// page or to a sign-in page. Neither is a robots.txt, or ours to ask for.
	isNewHome := !isOwnSite && u.Path() == "/" && u.IsMainHost() && !strings.Contains(u.Query(), "robots")
	isSignIn := wall.IsSignInRedirect(f.robots.loading, u) && !strings.Contains(path.Base(u.Path()), "robots")
	if isNewHome || isSignIn {
		return &http.Response{StatusCode: http.StatusNotFound, Body: http.NoBody}, nil
	}
	if err := f.optOuts.check(ctx, u); err != nil {
		return nil, err
	}
	reply, err := f.sendWhenAble(ctx, Request{URL: u, Kind: content.ForRobots})
	if err != nil {
		return nil, err
	}
	defer reply.Release()

	if reply.Page != nil && reply.Page.AsksToEnter() && u.Path() != "/robots.txt" {
		f.visit.OnSignIn(u)
	}
	switch challenge := classify.Challenge(reply); {
	case challenge != nil && isOwnSite:
		return nil, &fate.Error{Fate: fate.Challenge, Err: challenge}
	case challenge != nil:
		return nil, &fate.Error{Fate: fate.Wall, Err: challenge}
	case reply.Status >= http.StatusMultipleChoices:
		return &http.Response{StatusCode: reply.Status, Header: reply.Header, Body: http.NoBody}, nil
	case reply.Err != nil:
		return nil, &fate.Error{Fate: fate.Failed, Err: reply.Err}
	}
	if !f.visit.Memory.Take(sizeOfRules(reply)) {
		return nil, fate.New(fate.Failed, "too large for the memory that is free")
	}
	return &http.Response{StatusCode: reply.Status, Header: reply.Header, Body: io.NopCloser(bytes.NewReader(reply.Robots))}, nil
}

// sizeOfRules estimates the memory that a robots.txt takes once it is parsed.
func sizeOfRules(r *content.Reply) int {
	const maxFile, perRule = 500 << 10, 64
	text := r.Robots[:min(len(r.Robots), maxFile)]
	rules := 0
	for _, endOfKey := range []string{"llow:", "LLOW:", "ignal:", "IGNAL:", "sage:", "SAGE:"} {
		rules += bytes.Count(text, []byte(endOfKey))
	}
	if rules == 0 && r.Page != nil { // a page that is served for every path
		return 0
	}
	return len(text) + perRule*rules
}
