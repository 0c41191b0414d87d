package web

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/internal/query"
	"github.com/lohisoft/lohibot/crawler/solo"
)

// A holding is what is held of a domain. One that has opted out looks like one that is unknown.
type holding struct {
	Domain    string           `json:"domain"`
	Held      bool             `json:"held"`
	Pages     []crawler.Record `json:"pages,omitzero"`
	LastVisit *visit           `json:"last_visit,omitzero"`
	Removal   *Bot             `json:"removal,omitzero"`
}

type visit struct {
	Started  time.Time       `json:"started"`
	Requests int             `json:"requests"` // besides those for robots.txt
	Outcome  crawler.Outcome `json:"outcome"`
}

// The outcomes of visits that the list has none for.
const (
	unfinished crawler.Outcome = "unfinished"
	unrecorded crawler.Outcome = "unrecorded" // by the release that made the visit
)

var outcomeMeanings = map[crawler.Outcome]string{
	crawler.Completed:   "The crawler read the pages that it meant to.",
	crawler.Moved:       "The home page redirects to another site.",
	crawler.Forbidden:   "The site’s robots.txt shuts the crawler out.",
	crawler.OptedOut:    "A part of the site had opted out.",
	crawler.Walled:      "The site asked for a login or a payment, or refused the crawler.",
	crawler.Challenged:  "The site’s bot protection answered, so the crawler left.",
	crawler.Deferred:    "The site asked the crawler to come back later.",
	crawler.Unavailable: "The site answered with errors, or with a placeholder page.",
	crawler.Unreachable: "The site could not be reached.",
	crawler.TimedOut:    "The time for one visit ran out.",
	crawler.Canceled:    "The crawl was stopped.",
	unfinished:          "The visit is under way, or was cut short.",
	unrecorded:          "The visit is from a time when outcomes were not kept.",
}

// Meaning explains the outcome to a site's owner.
func (v visit) Meaning() string { return outcomeMeanings[v.Outcome] }

// An ownerAnswer is what both the owner's page and its API show.
type ownerAnswer struct {
	frame
	holding
	Typed  string
	status int
	Err    error
}

var errNoDomain = errors.New("a domain is needed, such as example.com")

func (h handler) ownerAnswer(r *http.Request) ownerAnswer {
	a := ownerAnswer{frame: h.frame(r, ""), status: http.StatusBadRequest}
	values, err := parseValues(r.URL.RawQuery)
	if err != nil {
		a.Err = err
		return a
	}
	a.Typed = typed(values.Get("domain"))
	domain := query.Domain(a.Typed)
	if domain == "" {
		a.Err = errNoDomain
		return a
	}
	a.status, a.Err = h.consult(r, false, func(ctx context.Context) (err error) {
		a.holding, err = h.holding(ctx, domain)
		return err
	})
	return a
}

func (h handler) holding(ctx context.Context, domain string) (holding, error) {
	nothing := holding{Domain: domain}
	if crawler.SiteOf(domain) == "" || h.Index.Excludes(domain) {
		return nothing, nil
	}
	pages, err := h.Index.Held(ctx, domain)
	if err != nil {
		return nothing, err
	}
	history, err := h.List.History(ctx, domain)
	last := lastVisit(history)
	isCrawled := domain == history.Site && history.Seed != "" && last != nil
	if err != nil || len(pages) == 0 && !isCrawled {
		return nothing, err
	}
	return holding{Domain: domain, Held: true, Pages: pages, LastVisit: last, Removal: &h.Bot}, nil
}

func lastVisit(history solo.History) *visit {
	i := slices.IndexFunc(history.Visits, func(v solo.Visit) bool { return v.Via == "" })
	if i < 0 {
		return nil
	}
	v := history.Visits[i]
	last := &visit{Started: v.Started.UTC().Truncate(time.Second), Requests: v.Requests, Outcome: v.Outcome}
	switch {
	case v.Worker == "":
		last.Outcome = unrecorded
	case v.Outcome == "":
		last.Outcome = unfinished
	}
	return last
}

func (h handler) ownerPage(w http.ResponseWriter, r *http.Request) {
	a := h.ownerAnswer(r)
	if a.Typed == "" && errors.Is(a.Err, errNoDomain) { // the form has not been filled in yet
		a.status, a.Err = http.StatusOK, nil
	}
	h.sendPage(w, a.status, ownerPage, a)
}

func (h handler) ownerAPI(w http.ResponseWriter, r *http.Request) {
	if a := h.ownerAnswer(r); a.Err != nil {
		h.sendJSON(w, a.status, failure{a.Err.Error()})
	} else {
		h.sendJSON(w, a.status, a.holding)
	}
}
