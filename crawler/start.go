package crawler

import (
	"context"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/internal/classify"
	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/crawler/internal/coverage"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/frontier"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// findSite queues the seed on the first origin whose robots.txt answers. A bare domain may mean
// several origins: with or without www., by HTTPS or HTTP.
func (v *visit) findSite(ctx context.Context) error {
	var failures []coverage.Step
	for _, u := range v.seed.origins() {
		if isRuledOut(u, failures) {
			continue
		}
		err := v.fetcher.Check(ctx, u)
		if hasRules(err) {
			v.startAfter(failures, u)
			return nil
		}
		meaning := meaningOf(err)
		failure := coverage.Step{URL: u, Fate: meaning.Fate, Err: meaning.Err}
		switch {
		case failure.Fate.StopsVisit():
			return v.stop(ctx, meaning)
		case failure.Fate != fate.NoSuchHost && failure.Fate != fate.HostDown, v.fetcher.HasAnswered():
			return v.giveUp(ctx, failure) // the site is there, so no other origin may stand in for it
		}
		failures = append(failures, failure)
	}
	furthest := slices.MaxFunc(failures, func(a, b coverage.Step) int { return int(conn.StageOf(a.Err) - conn.StageOf(b.Err)) })
	return v.giveUp(ctx, furthest)
}

func (v *visit) startAfter(failures []coverage.Step, seed weburl.URL) {
	for _, failure := range failures {
		if mayBeBackSoon(failure, seed) {
			v.coverage.NoteStandIn(coverage.StandIn{Step: failure, NoDNS: conn.StageOf(failure.Err) == conn.Lookup})
		}
	}
	v.queue.start(seed)
}

func (v *visit) giveUp(ctx context.Context, why coverage.Step) error {
	t := newTask(frontier.Choice{URL: v.seed.url})
	t.home = true
	return v.conclude(ctx, t, why.Fate, why.Err)
}

// hasRules reports whether a check got as far as the origin's robots.txt.
func hasRules(err error) bool {
	return err == nil || fate.Of(err) == fate.Disallowed || fate.Of(err) == fate.AllDisallowed
}

func isRuledOut(u weburl.URL, failures []coverage.Step) bool {
	for _, failure := range failures {
		stage := conn.StageOf(failure.Err)
		// Whoever can break a certificate must not be able to force plain HTTP.
		if stage <= conn.Lookup && failure.URL.Host() == u.Host() || stage >= conn.Handshake && u.Scheme() == "http" {
			return true
		}
	}
	return false
}

// mayBeBackSoon reports whether an origin's failure looks like an outage, and
// not like the way in which the site is set up.
func mayBeBackSoon(failure coverage.Step, standIn weburl.URL) bool {
	switch conn.StageOf(failure.Err) {
	case conn.Lookup:
		return true
	case conn.Dial: // a closed port 443 is how a site says that it has only HTTP
		return conn.IsSilence(failure.Err) || standIn.Scheme() == "https" || failure.URL.Scheme() == "http"
	case conn.Handshake:
		return conn.IsTimeout(failure.Err)
	}
	return false
}

// mayBeOnWWW reports whether t is the home page of a bare domain, and is missing,
// loops or is a placeholder, without ever leading to www.
func (v *visit) mayBeOnWWW(t task, f fate.Fate) bool {
	bare := v.seed.url.Host()
	return t.home && (f == fate.Missing || f == fate.BadRedirect || f == fate.Placeholder) && v.seed.mayMeanWWW() &&
		t.choice.URL.Host() == bare && t.URL.Host() != "www."+bare && v.fetcher.RequestsLeft() > 0
}

// tryWWW starts the visit again on www., if that host exists.
func (v *visit) tryWWW(ctx context.Context, home task, failure classify.Meaning) error {
	www := v.seed.at(home.choice.URL.Scheme(), "www.")
	switch err := v.fetcher.Check(ctx, www); {
	case hasRules(err):
		step := home.step(failure.Fate, failure.Err)
		v.coverage.Note(step)
		v.coverage.NoteStandIn(coverage.StandIn{Step: step})
		v.skip(ctx, home.URL, failure.Fate)
		v.queue.start(www)
		return nil
	case fate.Of(err).StopsVisit():
		return v.stop(ctx, meaningOf(err))
	}
	return v.conclude(ctx, home, failure.Fate, failure.Err)
}

// origins returns the URLs that the seed may mean, in the order to try them.
func (s parsedSeed) origins() []weburl.URL {
	switch {
	case !s.bare || s.url.Port() != "443":
		return []weburl.URL{s.url}
	case !s.mayMeanWWW():
		return []weburl.URL{s.url, s.at("http", "")}
	}
	return []weburl.URL{s.url, s.at("https", "www."), s.at("http", ""), s.at("http", "www.")}
}

func (s parsedSeed) mayMeanWWW() bool {
	host := s.url.Host()
	return s.bare && s.url.Port() == "443" && !strings.HasPrefix(host, "www.") && weburl.Site("www."+host) == s.site
}

// at returns a bare seed's URL with another scheme, and a prefix to its host.
func (s parsedSeed) at(scheme, prefix string) weburl.URL {
	return weburl.URL(scheme+"://"+prefix) + s.url[len("https://"):]
}
