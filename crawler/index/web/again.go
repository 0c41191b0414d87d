package web

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/lohisoft/lohibot/crawler/list"
)

// The answers to "Look again". A domain that has opted out gets the same answer as an unknown one.
var (
	lookAsked     = &problem{http.StatusAccepted, "look_asked", ""}
	lookTooSoon   = &problem{http.StatusTooManyRequests, "look_too_soon", "robots.txt is read again once an hour at most"}
	lookMustWait  = &problem{http.StatusTooManyRequests, "look_must_wait", "the site has asked for a wait, or is left alone after a failure"}
	lookNotListed = &problem{http.StatusNotFound, "look_not_listed", "that is no domain that the crawler has visited and still visits"}
	lookNoRight   = &problem{http.StatusForbidden, "look_no_right", "this search cannot ask the crawler"}
	lookFailed    = &problem{http.StatusServiceUnavailable, "look_failed", "the crawler's list does not answer; try again later"}
)

const (
	lookLimit    = 5 * time.Second
	maxFormBytes = 16 << 10
)

// lookAgain asks for the site's robots.txt to be read again, and returns the owner's page with the answer.
func (h *handler) lookAgain(w http.ResponseWriter, r *http.Request) account {
	if new(http.CrossOriginProtection).Check(r) != nil {
		return account{frame: h.frame(r, errCrossSite)}
	}
	if r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes); r.ParseForm() != nil {
		return account{frame: h.frame(r, errAddress)}
	}
	a := h.account(r, r.Form.Encode())
	switch {
	case a.Problem != nil:
	case h.List == nil, h.NoCrawl:
		a.Notice = lookNoRight
	case !a.KnowsVisits:
		a.Notice = lookFailed
	case !a.Held: // the list answers for the whole site, which would reveal that a subdomain has opted out
		a.Notice = lookNotListed
	default:
		a.Notice, a.Next = h.askList(r.Context(), a.Domain)
	}
	if a.Notice == lookTooSoon || a.Notice == lookMustWait {
		w.Header().Set("Retry-After", strconv.Itoa(int(time.Until(a.Next).Seconds())))
	}
	return a
}

// askList calls List.LookAgain. Next is when that may be called again, rounded up to a minute, or zero.
func (h *handler) askList(ctx context.Context, domain string) (_ *problem, next time.Time) {
	ctx, cancel := context.WithTimeout(ctx, lookLimit)
	defer cancel()
	at, err := h.List.LookAgain(ctx, domain)
	next = at.UTC().Truncate(time.Minute).Add(time.Minute)
	switch {
	case err == nil:
		return lookAsked, next
	case errors.Is(err, list.ErrTooSoon):
		return lookTooSoon, next
	case errors.Is(err, list.ErrMustWait):
		return lookMustWait, next
	case errors.Is(err, list.ErrNotVisited):
		return lookNotListed, time.Time{}
	case errors.Is(err, list.ErrMayNotAsk):
		return lookNoRight, time.Time{}
	}
	h.Logger.Error("an owner's request to look again failed", "err", err)
	return lookFailed, time.Time{}
}

func (h *handler) lookAgainAPI(w http.ResponseWriter, r *http.Request) {
	a := h.lookAgain(w, r)
	h.sendJSON(w, a.verdict(), struct {
		Error string    `json:"error,omitzero"`
		Asked bool      `json:"asked"`
		Next  time.Time `json:"next,omitzero"`
	}{a.verdict().api, a.Notice == lookAsked, a.Next})
}

// LacksRight reports whether the page must say whom to ask instead.
func (a account) LacksRight() bool { return a.Notice == lookNoRight }
