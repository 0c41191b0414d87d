package crawler

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/lohisoft/lohibot/internal/wall"
	"github.com/lohisoft/lohibot/internal/weburl"
)

var errSignIn = refuse(ReasonWall, "a redirect to a sign-in page or another wall")

// follow asks for t and each of its redirects, hop by hop, and books how that ended.
func (v *visit) follow(ctx context.Context, t task) error {
	for {
		to, err := v.load(ctx, t)
		if err == nil && to == nil {
			return nil
		}
		if err == nil {
			err = v.redirect(&t, *to)
		}
		if errors.Is(err, errTaken) {
			return nil
		}
		if refused, ok := errors.AsType[*refusal](err); ok {
			return v.refused(ctx, t, refused)
		}
		if end, ok := errors.AsType[*ending](err); ok && end.outcome == Challenged {
			v.gone(t.url)
			v.skip(ctx, t.url, ReasonWall)
		} else if ok && end.outcome != Moved {
			v.skip(ctx, t.url, ReasonNotReached)
		}
		if err != nil {
			return err
		}
	}
}

// A hop is a redirect, by status or by meta refresh.
type hop struct {
	location string
	status   int
}

// errTaken means that a redirect led to a URL that the visit has already dealt with.
var errTaken = errors.New("already taken")

// redirect moves t on to where it leads, if the visit may go there.
func (v *visit) redirect(t *task, h hop) error {
	to, err := t.url.Follow(h.location)
	if err != nil || to == t.url || slices.Contains(t.trail, to) {
		return refuse(ReasonBadRedirect, "a redirect to no web page, or in a loop")
	}
	offSite := weburl.Site(to.Host()) != v.site
	if v.signIns[to.WithoutQuery()] || v.walled[to] || wall.IsSignInRedirect(t.url, to) {
		if !v.walled[to] && to.Path() != "/" {
			v.signIns[to.WithoutQuery()] = true
		}
		return errSignIn
	}
	t.temporary = t.temporary || h.status != http.StatusMovedPermanently && h.status != http.StatusPermanentRedirect
	if !t.temporary && t.purpose == forPage {
		v.gone(t.url)
	}
	if !t.temporary && t.url.Scheme() == "http" && to == withHTTPS(t.url) {
		v.httpsOnly[t.url.Origin()] = true
	}
	if offSite {
		if t.seed {
			v.result.MovedTo = string(to.Root())
		}
		if t.home {
			v.result.Replace = !t.temporary
			return &ending{outcome: Moved}
		}
		return refuse(ReasonOffSite, "a redirect to another site")
	}

	v.harvest.alias(t.url, to)
	t.url, t.trail = to, append(t.trail, t.url)
	switch why := unwanted(to); {
	case !v.frontier.Take(to):
		return errTaken
	case len(t.trail) > maxRedirects:
		return refuse(ReasonLimit, "too many redirects")
	case why != "" && t.purpose == forPage:
		return refuse(why, "a redirect to no page")
	}
	return nil
}

func withHTTPS(u weburl.URL) weburl.URL { return "https" + u[len(u.Scheme()):] }

// refused books a URL that gave no record.
func (v *visit) refused(ctx context.Context, t task, r *refusal) error {
	if t.home {
		v.homeFailure = r.asHomeFailure()
	}
	switch r.reason {
	case ReasonFailed:
		v.failures++
		if v.partial = true; !t.retried {
			t.retried = true
			v.retries = append(v.retries, t)
			return nil
		}
	case ReasonVeto:
		v.partial = true
	case ReasonWall:
		v.walls++
		v.walled[t.url] = true
	}
	v.skip(ctx, t.url, r.reason)

	if r.reason == ReasonWall || r.reason == ReasonRobots || r.reason == ReasonNoIndex || errors.Is(r, errMissing) {
		v.gone(t.trail...)
		v.gone(t.url)
	}
	if t.home && errors.Is(r, errForbidsAll) {
		// A passing detour to some other host says nothing of the site's wishes.
		v.result.Replace = !t.temporary || t.url.IsMainHost()
		return v.homeFailure
	}
	return nil
}
