package web

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/index/internal/query"
	"github.com/lohisoft/lohibot/crawler/list"
)

// A holding is what is held of a domain. Anyone may ask, so one that has opted
// out looks like one that is unknown. Released programs read the fields.
type holding struct {
	Domain    string           `json:"domain"`
	Held      bool             `json:"held"`
	Pages     []crawler.Record `json:"pages,omitzero"`
	Links     []crawler.Link   `json:"links,omitempty"`
	LastVisit *visit           `json:"last_visit,omitzero"`
	Removal   *operator        `json:"removal,omitzero"`

	Incomplete  bool     `json:"incomplete,omitzero"` // it is only a name, or only an ending
	Suggestions []string `json:"suggestions,omitzero"`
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

// An account is what both the owner's page and its API show.
type account struct {
	frame
	holding
	Typed       string
	KnowsVisits bool // there is a list, and it has answered
}

func (h *handler) account(r *http.Request) account {
	var held holding
	var knowsVisits bool
	values, p := parseValues(r.URL.RawQuery)
	text := typed(values.Get("domain"))
	if domain := query.Domain(text); domain != "" {
		var history list.History
		history, knowsVisits = h.history(r.Context(), domain)
		p = h.consult(r, false, func(ctx context.Context) (err error) {
			held, err = h.holding(ctx, domain, history)
			return err
		})
	} else if p == nil {
		p = errNoDomain
	}
	return account{h.frame(r, p), held, text, knowsVisits}
}

func (h *handler) holding(ctx context.Context, domain string, history list.History) (held holding, err error) {
	nothing := holding{Domain: domain, Removal: &h.operator}
	held = holding{Domain: domain, Held: true, LastVisit: lastVisit(history), Removal: &h.operator}
	held.Pages, err = h.Index.Pages(ctx, domain)
	if err == nil {
		held.Links, err = h.Index.Links(ctx, domain)
	}
	isExcluded := slices.ContainsFunc(history.Exclusions, func(x list.Exclusion) bool { return strings.HasSuffix("."+domain, "."+x.Domain) })
	isCrawled := domain == history.Site && history.Seed != "" && held.LastVisit != nil && !isExcluded
	switch {
	case errors.Is(err, index.ErrOptedOut):
		return nothing, nil
	case err != nil, len(held.Pages) > 0, isCrawled:
		return held, err
	case isIncomplete(domain):
		suggestions, err := h.domainsNamed(ctx, domain)
		return holding{Domain: domain, Incomplete: true, Suggestions: suggestions}, err
	}
	return nothing, nil
}

// historyLimit is how long an owner waits for the list, whose database may be down.
const historyLimit = time.Second

// history runs outside the gate, so that no search waits behind a list on another machine.
func (h *handler) history(ctx context.Context, domain string) (_ list.History, isKnown bool) {
	if h.List == nil || crawler.SiteOf(domain) == "" {
		return list.History{}, h.List != nil
	}
	ctx, cancel := context.WithTimeout(ctx, historyLimit)
	defer cancel()
	history, err := h.List.History(ctx, domain)
	if err != nil {
		h.sometimes.Do(func() { h.Logger.Warn("owners are told of no visits while the list does not answer", "err", err) })
		return list.History{}, false
	}
	return history, true
}

func lastVisit(history list.History) *visit {
	i := slices.IndexFunc(history.Visits, func(v list.Visit) bool { return v.Via == "" })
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

// isIncomplete reports whether domain is a bare name such as luna, or a bare ending such as co.uk.
// The index may have pages of either, so the page must not say that it has none.
func isIncomplete(domain string) bool {
	suffix, _ := publicsuffix.PublicSuffix(domain)
	_, notAnAddress := netip.ParseAddr(domain)
	return suffix == domain && notAnAddress != nil
}

// domainsNamed returns the sites in the index that are name with some ending, as far as a search for it shows them.
func (h *handler) domainsNamed(ctx context.Context, name string) (domains []string, err error) {
	found, err := h.Index.Find(ctx, index.Query{Text: readableHost(name), AsTyped: true, Limit: 3 * perPage})
	for _, hit := range found.Hits {
		if site := crawler.SiteOf(hit.URL); strings.HasPrefix(site, name+".") && !slices.Contains(domains, site) {
			domains = append(domains, site)
		}
	}
	return domains, err
}

func (h *handler) ownerPage(w http.ResponseWriter, r *http.Request) {
	a := h.account(r)
	if a.Typed == "" && a.Problem == errNoDomain { // the form has not been filled in yet
		a.Problem = nil
	}
	h.sendPage(w, ownerPage, a)
}

func (h *handler) ownerAPI(w http.ResponseWriter, r *http.Request) {
	if a := h.account(r); a.Problem != nil {
		h.sendProblem(w, a.Problem)
	} else {
		h.sendJSON(w, nil, a.holding)
	}
}

// Meaning explains an outcome to a site's owner. It returns "" for one that has no text.
func (a account) Meaning(outcome crawler.Outcome) string {
	return a.plain("outcome_" + string(outcome))
}

// Languages returns the entries of the language switch.
func (a account) Languages() []choice { return a.choices("site", "domain", a.Typed) }
