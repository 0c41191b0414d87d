package web

import (
	"context"
	"errors"
	"net/http"
)

// A problem is why a request gets no ordinary answer.
type problem struct {
	status int
	TextID string // of what a page says
	api    string // what the API says, in English only
}

func (p *problem) Error() string { return p.api }

var (
	errAddress   = &problem{http.StatusBadRequest, "error_address", "the address is malformed, perhaps at a % sign"}
	errPage      = &problem{http.StatusBadRequest, "error_page", "page must be a whole number from 1 to 1000"}
	errNoDomain  = &problem{http.StatusBadRequest, "error_domain", "a domain is needed, such as example.com"}
	errNoURL     = &problem{http.StatusBadRequest, "error_url", "url must be the address of a web page, such as https://example.com/menu"}
	errCrossSite = &problem{http.StatusForbidden, "error_cross_site", "a page of another site may not send this request"}
	errNotPost   = &problem{http.StatusMethodNotAllowed, "error_not_post", "/api/look-again answers only POST"}
	errMissing   = &problem{http.StatusNotFound, "error_missing", "the API has /api/search, /api/site and /api/look-again"}
	errMethod    = &problem{http.StatusMethodNotAllowed, "error_method", "this part of the API answers only GET and HEAD"}
	errFailed    = &problem{http.StatusInternalServerError, "error_failed", "the index could not be searched"}
	errDown      = &problem{http.StatusServiceUnavailable, errFailed.TextID, errFailed.api}
	errTooSlow   = &problem{http.StatusServiceUnavailable, "error_slow", "that search takes too long; try fewer or rarer words"}
	errBusy      = &problem{http.StatusServiceUnavailable, "error_busy", "the server is busy; try again in a moment"}
)

// consult runs job through the gate. An error that is not for a visitor's eyes goes to the log.
func (h *handler) consult(r *http.Request, looksSlow bool, job func(context.Context) error) *problem {
	err := h.gate.run(r, looksSlow, job)
	if h.Remote && errors.Is(err, errTooSlow) { // a cluster that hangs is likelier than a query that needs seconds
		return errBusy
	}
	if p, isProblem := errors.AsType[*problem](err); isProblem || err == nil {
		return p
	}
	h.Logger.Error("search failed", "err", err)
	if h.Remote {
		return errDown
	}
	return errFailed
}
