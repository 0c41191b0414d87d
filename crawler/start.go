package crawler

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/lohisoft/lohibot/internal/conn"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// findStart returns the seed's URL on the first origin that answers for its
// robots.txt, trying those that a bare domain may mean.
func (v *visit) findStart(ctx context.Context) (weburl.URL, error) {
	var telling *refusal // the failure that got furthest
	var furthest conn.Stage
	unresolved := map[string]bool{}
	for _, u := range v.candidates() {
		// Whoever can break a certificate must not be able to force plain HTTP.
		if unresolved[u.Host()] || u.Scheme() == "http" && furthest >= conn.Handshake {
			continue
		}
		err := v.checkOptOut(ctx, u)
		if err == nil {
			_, err = v.rules(ctx, u)
		}
		refused, ok := errors.AsType[*refusal](err)
		if !ok {
			v.failures, v.partial = 0, false
			return u, err
		}
		stage := conn.StageOf(err)
		if stage == 0 || stage == conn.Exchange || v.answered {
			telling = refused // the site is there, so no other origin may stand in for it
			break
		}
		if unresolved[u.Host()] = stage <= conn.Lookup; stage > furthest {
			telling, furthest = refused, stage
		}
	}
	v.skip(ctx, v.start, telling.reason)
	return "", cmp.Or(v.deferred, error(telling.asHomeFailure()))
}

func (v *visit) candidates() []weburl.URL {
	u := v.start
	if !v.bare || u.Port() != "443" {
		return []weburl.URL{u}
	}
	rest := u[len("https://"):]
	if strings.HasPrefix(u.Host(), "www.") || weburl.Site("www."+u.Host()) != v.site {
		return []weburl.URL{u, "http://" + rest}
	}
	return []weburl.URL{u, "https://www." + rest, "http://" + rest, "http://www." + rest}
}
