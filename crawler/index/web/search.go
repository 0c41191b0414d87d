package web

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/index/internal/query"
)

// mostQuickWords is how many different words a search in the quick lane may have.
const mostQuickWords = 12

// An answer is what both the search page and its API show.
type answer struct {
	frame
	question
	index.Found
	status int
	Err    error
}

func (h handler) answer(r *http.Request) (a answer) {
	a.question, a.Err = parseQuestion(r.URL.RawQuery)
	a.frame = h.frame(r, a.Text)
	switch {
	case a.Err != nil:
		a.status = http.StatusBadRequest
	case a.Text == "":
		a.status, a.Hits = http.StatusOK, []index.Hit{}
	default:
		a.status, a.Err = h.consult(r, len(query.Parse(a.Text).Terms) > mostQuickWords, func(ctx context.Context) (err error) {
			a.Found, err = h.Index.Search(ctx, a.Text, a.offset(), perPage)
			return err
		})
	}
	return a
}

func (h handler) searchPage(w http.ResponseWriter, r *http.Request) {
	a := h.answer(r)
	h.sendPage(w, a.status, searchPage, a)
}

func (h handler) searchAPI(w http.ResponseWriter, r *http.Request) {
	a := h.answer(r)
	if a.Err != nil {
		h.sendJSON(w, a.status, failure{a.Err.Error()})
		return
	}
	if next := a.Next(); next != "" {
		w.Header().Set("Link", fmt.Sprintf(`<%s%s>; rel="next"`, r.URL.Path, next))
	}
	h.sendJSON(w, a.status, struct {
		Results []index.Hit `json:"results"`
		Partial bool        `json:"partial,omitzero"`
	}{a.Hits, a.Partial})
}

// Previous returns the link to the nearest earlier page that has results, or "".
func (a answer) Previous() string {
	if a.Page <= 1 || a.Total == 0 {
		return ""
	}
	return a.link(min(a.Page-1, (a.Total+perPage-1)/perPage))
}

// Next returns the link to the following page, or "".
func (a answer) Next() string {
	if a.Err != nil || a.Page >= maxPage || a.Last() >= a.Total && !a.Uncounted {
		return ""
	}
	return a.link(a.Page + 1)
}

// First and Last number the hits that are shown, from 1.
func (a answer) First() int { return a.offset() + 1 }
func (a answer) Last() int  { return a.offset() + len(a.Hits) }

// Within returns the link to the same search on one site.
func (a answer) Within(site string) string {
	return "?q=" + url.QueryEscape(query.OnSite(a.Text, site))
}
