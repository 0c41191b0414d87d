package crawler

import (
	"context"
	"strings"

	"github.com/lohisoft/lohibot/internal/conn"
	"github.com/lohisoft/lohibot/internal/coverage"
	"github.com/lohisoft/lohibot/internal/fate"
	"github.com/lohisoft/lohibot/internal/frontier"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// findSite queues the seed on the first origin that answers for its robots.txt,
// of those that a bare domain may mean.
func (v *visit) findSite(ctx context.Context) error {
	var failures []coverage.Step
	for _, u := range v.seed.origins() {
		if isRuledOut(u, failures) {
			continue
		}
		err := v.fetcher.Check(ctx, u)
		if hasRules(err) {
			for _, failure := range failures {
				if mayBeBackSoon(failure, u) {
					v.coverage.NoteStandIn(failure)
				}
			}
			v.queue.start(u)
			return nil
		}
		meaning := meaningOf(err)
		step := coverage.Step{URL: u, Fate: meaning.Fate, Err: meaning.Err}
		// If the site is there, no other origin may stand in for it.
		if step.Fate != fate.NoSuchHost && step.Fate != fate.HostDown || v.fetcher.HasAnswered() {
			failures = []coverage.Step{step}
			break
		}
		failures = append(failures, step)
	}

	furthest := failures[0]
	for _, failure := range failures {
		if conn.StageOf(failure.Err) > conn.StageOf(furthest.Err) {
			furthest = failure
		}
	}
	t := newTask(frontier.Choice{URL: v.seed.url})
	t.home, t.retried = true, true
	if furthest.Fate == fate.Challenge { // of robots.txt, which says nothing of the seed's own page
		v.coverage.Note(coverage.Step{Fate: fate.Challenge, Err: furthest.Err})
		return nil
	}
	return v.conclude(ctx, t, furthest.Fate, furthest.Err)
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

// tryWWW starts the visit again on www. if the home page of a bare domain is
// missing or loops, and reports whether it did.
func (v *visit) tryWWW(ctx context.Context, home coverage.Step) bool {
	first := home.URL
	if len(home.Via) > 0 {
		first = home.Via[0]
	}
	if home.Fate != fate.Missing && home.Fate != fate.BadRedirect || !v.seed.mayMeanWWW() || first.Host() != v.seed.url.Host() {
		return false
	}
	www := v.seed.at(first.Scheme(), "www.")
	if home.URL.Host() == www.Host() || v.fetcher.RequestsLeft() == 0 || !hasRules(v.fetcher.Check(ctx, www)) {
		return false
	}
	v.coverage.Note(home)
	v.coverage.NoteStandIn(home)
	v.skip(ctx, home.URL, home.Fate)
	v.queue.start(www)
	return true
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
