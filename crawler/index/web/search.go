package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/index/internal/query"
)

// mostQuickWords is how many different words a search in the quick lane may have.
const mostQuickWords = 12

// results are what both the search page and its API show.
type results struct {
	frame
	question
	index.Found
}

func (h *handler) search(r *http.Request) results {
	var found index.Found
	q, p := parseQuestion(r.URL.RawQuery)
	if p == nil && q.Text != "" {
		p = h.consult(r, len(query.Parse(q.Text).Terms) > mostQuickWords, func(ctx context.Context) (err error) {
			found, err = h.Index.Find(ctx, index.Query{Text: q.Text, AsTyped: q.asTyped, Offset: q.offset(), Limit: perPage})
			return err
		})
	}
	if p != nil {
		found = index.Found{}
	}
	return results{h.frame(r, p), q, found}
}

func (h *handler) searchPage(w http.ResponseWriter, r *http.Request) {
	h.sendPage(w, searchPage, h.search(r))
}

// Released programs read the fields of searchJSON and hitJSON, so they may only be added to.
type searchJSON struct {
	Results   []hitJSON `json:"results"`
	Partial   bool      `json:"partial,omitzero"`
	Corrected string    `json:"corrected,omitzero"`
	AsTyped   string    `json:"as_typed,omitzero"` // the link that searches without the correction
}

type hitJSON struct {
	URL         string `json:"url"`
	Title       string `json:"title"`
	Description string `json:"description"`
	Headline    string `json:"headline,omitzero"` // if it is not the title
	Excerpt     string `json:"excerpt,omitzero"`  // if it is not the description
	NextBest    bool   `json:"next_best,omitzero"`
}

func (h *handler) searchAPI(w http.ResponseWriter, r *http.Request) {
	found := h.search(r)
	if found.Problem != nil {
		h.sendProblem(w, found.Problem)
		return
	}
	link := func(q question) string { return publicRoot(r) + "api/search" + queryString(q.parameters()...) }
	if found.hasNext() {
		w.Header().Set("Link", fmt.Sprintf(`<%s>; rel="next"`, link(found.onPage(found.Page+1))))
	}
	answer := searchJSON{Results: []hitJSON{}, Partial: found.Partial, Corrected: found.Corrected}
	if found.Corrected != "" {
		answer.AsTyped = link(question{Text: found.Text, asTyped: true})
	}
	for _, hit := range found.Hits {
		answer.Results = append(answer.Results, hitJSON{
			hit.URL, hit.Title, hit.Description, unless(hit.Title, hit.Headline), unless(hit.Description, hit.Excerpt), hit.NextBest,
		})
	}
	h.sendJSON(w, nil, answer)
}

func unless(known string, text index.Text) string {
	if plain := text.String(); plain != known {
		return plain
	}
	return ""
}

// A group is a run of hits that the page lists together.
type group struct {
	Hits       []index.Hit
	First      int  // the number of the first hit
	IsNextBest bool // they follow those that have every word
}

// Groups sets the next best hits apart from the others. If all are next best they form one plain
// group, as the page already says that no hit has every word.
func (r results) Groups() []group {
	i := slices.IndexFunc(r.Hits, func(hit index.Hit) bool { return hit.NextBest })
	if i < 0 || r.Partial {
		i = len(r.Hits)
	}
	groups := []group{{r.Hits[:i], r.First(), false}, {r.Hits[i:], r.First() + i, true}}
	return slices.DeleteFunc(groups, func(g group) bool { return len(g.Hits) == 0 })
}

// First and Last number the hits that are shown, from 1.
func (r results) First() int { return r.offset() + 1 }
func (r results) Last() int  { return r.offset() + len(r.Hits) }

func (r results) hasNext() bool {
	return r.Page < maxPage && len(r.Hits) > 0 && (r.Last() < r.Total || r.Uncounted)
}

func (r results) link(q question) string { return r.Link("", q.parameters()...) }

// Next returns the link to the following page, or "".
func (r results) Next() string {
	if !r.hasNext() {
		return ""
	}
	return r.link(r.onPage(r.Page + 1))
}

// Previous returns the link to the nearest earlier page that has results, or "".
func (r results) Previous() string {
	if r.Page <= 1 || r.Total == 0 {
		return ""
	}
	return r.link(r.onPage(min(r.Page-1, (r.Total+perPage-1)/perPage)))
}

// AsTyped returns the link to the same search without its correction.
func (r results) AsTyped() string { return r.link(question{Text: r.Text, asTyped: true}) }

// Within returns the link to the search that is shown, on one site.
func (r results) Within(site string) string {
	return r.link(question{Text: query.OnSite(cmp.Or(r.Corrected, r.Text), site), asTyped: r.asTyped})
}

// Languages returns the entries of the language switch.
func (r results) Languages() []choice { return r.choices("", r.parameters()...) }
