package web

import (
	"cmp"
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
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/crawler/internal/seen"
	"github.com/lohisoft/lohibot/crawler/list"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A holding is what the index holds of a domain. Anyone may ask, so an opted-out domain looks like
// an unknown one. Its JSON is a released API, so fields may only be added.
type holding struct {
	Domain    string           `json:"domain"`
	Held      bool             `json:"held"`
	Pages     []crawler.Record `json:"pages,omitzero"`
	Links     []crawler.Link   `json:"links,omitempty"`
	LastVisit *visit           `json:"last_visit,omitzero"`
	MovedTo   string           `json:"moved_to,omitzero"`
	Robots    []robotsAnswer   `json:"robots,omitzero"`
	Why       *explanation     `json:"why,omitzero"`
	Removal   *operator        `json:"removal,omitzero"`

	Incomplete  bool     `json:"incomplete,omitzero"` // the domain is a bare name such as luna, or a suffix such as co.uk
	Suggestions []string `json:"suggestions,omitzero"`
}

type visit struct {
	Started  time.Time       `json:"started"`
	Requests int             `json:"requests"` // besides those for robots.txt
	Outcome  crawler.Outcome `json:"outcome"`
}

// What the page shows for a visit that has no outcome in the list.
const (
	unfinished crawler.Outcome = "unfinished"
	unrecorded crawler.Outcome = "unrecorded" // an older release made the visit, and stored no outcome
)

// An account is what both the owner's page and its API show.
type account struct {
	frame
	holding
	Typed, TypedURL string
	KnowsVisits     bool      // there is a list, and it has answered
	CanLook         bool      // it offers "Look again"
	Next            time.Time // when "Look again" may be pressed next, if it has just been
}

// account answers for a url, or for a domain, which may also be typed as the address of a page.
func (h *handler) account(r *http.Request, rawQuery string) (a account) {
	values, p := parseValues(rawQuery)
	a.Typed, a.TypedURL = typed(values.Get("domain"), weburl.MaxLen), typed(values.Get("url"), weburl.MaxLen)
	domain := query.Domain(a.Typed)
	u, err := pastedURL(cmp.Or(a.TypedURL, a.Typed), domain)
	if err == nil && (a.TypedURL != "" || u != u.Root()) {
		a.TypedURL, domain = cmp.Or(a.TypedURL, a.Typed), strings.TrimPrefix(u.Host(), "www.")
		a.Typed = readableHost(domain)
	} else {
		u = ""
	}
	switch {
	case p != nil:
	case u == "" && a.TypedURL != "":
		p = errNoURL
	case domain == "":
		p = errNoDomain
	default:
		var listed listing
		listed, a.KnowsVisits = h.listing(r.Context(), domain)
		p = h.consult(r, false, func(ctx context.Context) (err error) {
			a.holding, err = h.holding(ctx, domain, u, listed)
			return err
		})
	}
	a.frame, a.CanLook = h.frame(r, p), !h.NoCrawl
	return a
}

// holding gathers what is held of domain and, unless u is "", what became of that URL.
func (h *handler) holding(ctx context.Context, domain string, u weburl.URL, listed listing) (held holding, err error) {
	var memory revisit.Account
	isExcluded := slices.ContainsFunc(listed.Exclusions, func(x list.Exclusion) bool { return weburl.IsUnder(domain, x.Domain) })
	if !isExcluded {
		memory = revisit.AccountOf(string(listed.memory))
	}
	held = holding{Domain: domain, Held: true, LastVisit: lastVisit(listed.History), MovedTo: string(memory.MovedTo), Removal: &h.operator}
	held.Pages, err = h.Index.Pages(ctx, domain)
	if err == nil {
		held.Links, err = h.Index.Links(ctx, domain)
	}
	isCrawled := (domain == listed.Site || memory.Knows(domain)) && listed.Seed != "" && held.LastVisit != nil && !isExcluded
	switch {
	case errors.Is(err, index.ErrOptedOut):
		return h.nothingOf(domain, u), nil
	case err != nil:
		return held, err
	case len(held.Pages) > 0, isCrawled:
		held.Robots = robotsAnswers(memory.Robots, domain, held.Pages)
		if u != "" {
			held.Why, err = h.explain(ctx, u, held.Pages, memory)
		}
		return held, err
	case isIncomplete(domain):
		suggestions, err := h.domainsNamed(ctx, domain)
		return holding{Domain: domain, Incomplete: true, Suggestions: suggestions}, err
	}
	return h.nothingOf(domain, u), nil
}

func (h *handler) nothingOf(domain string, u weburl.URL) holding {
	nothing := holding{Domain: domain, Removal: &h.operator}
	if u != "" {
		nothing.Why = &explanation{URL: string(u), Fate: seen.Unknown.String()}
	}
	return nothing
}

type listing struct {
	list.History
	memory crawler.Memory
}

// listLimit is how long an owner waits for the list, whose database may be down.
const listLimit = time.Second

// listing asks the list about a site. It runs outside the gate, so that no search waits for a remote database.
func (h *handler) listing(ctx context.Context, domain string) (l listing, isKnown bool) {
	if h.List == nil || crawler.SiteOf(domain) == "" {
		return l, h.List != nil
	}
	ctx, cancel := context.WithTimeout(ctx, listLimit)
	defer cancel()
	var err error
	if l.History, err = h.List.History(ctx, domain); err == nil {
		l.memory, err = h.List.Memory(ctx, l.Site)
	}
	if err != nil {
		h.sometimes.Do(func() { h.Logger.Warn("owners are told of no visits while the list does not answer", "err", err) })
		return listing{}, false
	}
	return l, true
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
	a := h.account(r, r.URL.RawQuery)
	if a.Typed == "" && a.Problem == errNoDomain { // the form has not been filled in yet
		a.Problem = nil
	}
	h.sendPage(w, ownerPage, a)
}

func (h *handler) ownerAPI(w http.ResponseWriter, r *http.Request) {
	if a := h.account(r, r.URL.RawQuery); a.Problem != nil {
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
func (a account) Languages() []choice { return a.choices("site", "domain", a.Typed, "url", a.TypedURL) }
