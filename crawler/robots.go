package crawler

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/internal/conn"
	"github.com/lohisoft/lohibot/internal/wall"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/robots"
)

var errForbidsAll = errors.New("robots.txt forbids every page")

func (v *visit) checkRobots(ctx context.Context, u weburl.URL) error {
	rules, err := v.rules(ctx, u)
	if err != nil {
		return err
	}
	start := time.Now()
	verdict := rules.Verdict(u.Std())
	v.busy += time.Since(start)
	switch {
	case verdict.Allowed:
		return nil
	case rules.ForbidsAll():
		return &refusal{ReasonRobots, errForbidsAll}
	}
	return &refusal{ReasonRobots, fmt.Errorf("robots.txt, line %d: %.100q", verdict.Line, verdict.Text)}
}

// rules returns the robots.txt of u's origin. Each visit has a Gate of its own,
// so an owner's change counts from the next visit on.
func (v *visit) rules(ctx context.Context, u weburl.URL) (*robots.Rules, error) {
	o := v.origins[u.Origin()]
	if o == nil {
		if len(v.origins)-min(v.deadHosts, maxDeadHosts) == maxOrigins {
			return nil, refuse(ReasonLimit, "too many origins")
		}
		o = new(origin)
		v.origins[u.Origin()] = o
		if o.rules, o.err = v.gate.Rules(ctx, u.Std()); o.err != nil {
			o.err = v.withoutRules(u.Host(), o.err)
		} else if !o.rules.ForbidsAll() { // an origin that will not be asked again sets no pace
			v.crawlDelay = max(v.crawlDelay, o.rules.CrawlDelay())
			v.limiter.SetCrawlDelay(v.site, v.crawlDelay)
			for _, ref := range o.rules.Sitemaps() {
				v.addSitemap(ctx, u.Root(), ref)
			}
		}
	}
	return o.rules, o.err
}

// An origin is what a visit has learned of one. A failure stands for the whole visit.
type origin struct {
	rules *robots.Rules
	err   error
}

// withoutRules gives the Gate's error the reach of its cause.
func (v *visit) withoutRules(host string, err error) error {
	if stop, ok := errors.AsType[*interruption](err); ok {
		return stop.err
	}
	if _, ok := errors.AsType[*robots.UnavailableError](err); !ok {
		return err
	}
	if optOut, ok := errors.AsType[*OptOutError](err); ok && weburl.IsUnder(host, optOut.Domain) {
		return &refusal{ReasonOptOut, optOut}
	}
	// A link to a host that no longer exists is no outage.
	stage := conn.StageOf(err)
	if stage == conn.NoAddress && v.addresses[host] == nil {
		v.deadHosts++
	} else if v.partial = true; v.addresses[host] != nil {
		v.failures++
	}
	return &refusal{ReasonNoRobots, err}
}

// An interruption carries an error past the Gate that reaches further than one origin.
type interruption struct{ err error }

func (i *interruption) Error() string { return i.err.Error() }

// fetchRobots is the Gate's way to the network.
func (v *visit) fetchRobots(ctx context.Context, file *url.URL) (*http.Response, error) {
	resp, err := v.getRobots(ctx, weburl.URL(file.String()))
	if _, isRefusal := errors.AsType[*refusal](err); err != nil && !isRefusal {
		return nil, &interruption{err}
	}
	return resp, err
}

func (v *visit) getRobots(ctx context.Context, u weburl.URL) (*http.Response, error) {
	site := weburl.Site(u.Host())
	// A site that has moved or is private often sends every URL to its new home
	// page or to a sign-in page. Neither is a robots.txt, or ours to ask for.
	isNewHome := site != v.site && u.Path() == "/" && u.IsMainHost()
	if isNewHome || !strings.HasSuffix(u.Path(), "robots.txt") && wall.IsSignInRedirect(v.start.Root(), u) {
		return &http.Response{StatusCode: http.StatusNotFound, Body: http.NoBody}, nil
	}
	reply, err := v.fetch(ctx, u, forRobots)
	if err != nil {
		return nil, err
	}
	defer reply.Release()
	resp := &http.Response{StatusCode: reply.Status, Header: reply.Header, Body: http.NoBody}
	var vendor string
	err = reply.Decode(func(body []byte) {
		resp.Body = io.NopCloser(bytes.NewReader(bytes.Clone(body)))
		if isHTML(reply.Header, body) {
			page := v.parse(u, reply, body)
			if vendor = page.Challenge; page.SignIn && u.Path() != "/robots.txt" {
				v.signIns[u.WithoutQuery()] = true
			}
		}
	})
	if vendor != "" {
		return nil, v.challenged(site, vendor)
	}
	if err != nil && reply.Status < http.StatusMultipleChoices {
		return nil, &refusal{ReasonFailed, err}
	}
	return resp, nil
}
