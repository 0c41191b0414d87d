// Package revisit makes the second and later visits of a site cheap. It keeps
// what one visit leaves for the next, and says which pages to ask for again.
//
// A revisit reads the home page and a sample of the rest, with conditional
// requests. It widens if it finds a change. Now and then a visit is whole and
// unconditional, because some caches answer 304 for ever.
package revisit

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/quota"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	rotation         = 5 // visits in which the samples cover every page
	samplesPerWhole  = 7
	samplesAfterGaps = 2 // if the whole visit met failures
	maxValidatorAge  = 90 * 24 * time.Hour
)

// A Scope is how much of a site a visit reads. It only ever widens.
type Scope int

const (
	// Sample is the home page, and the pages that have waited longest.
	Sample Scope = iota

	// AllKnown is every remembered page, and then new links. A page has changed.
	AllKnown

	// ChooseAnew is what the frontier chooses, and then the remembered pages.
	// The home page's links have changed.
	ChooseAnew

	// Whole is what the frontier chooses, with no conditional requests.
	Whole
)

// Options describe one visit.
type Options struct {
	Site     string
	Memory   string // from the last visit; anything unusable counts as none
	Settings string // a memory from a visit with other settings starts with a whole visit
	IsLast   bool   // no memory will be made for a next visit
	Account  *quota.Account
}

// A Plan is one visit's use of the memory.
type Plan struct {
	opts  Options
	old   *memory // never nil
	known map[weburl.URL]*page
	scope Scope

	due        []weburl.URL // remembered pages, the longest unchecked first
	sampleLeft int

	checks     map[weburl.URL]check // made by this visit
	read       map[weburl.URL]bool  // the pages that it has had, or had confirmed
	changed    bool
	homeLinks  uint64
	homeUnread bool
	bareHome   bool
}

// NewPlan returns the plan for a visit.
func NewPlan(opts Options) *Plan {
	old, size := unpack(opts.Memory)
	fits := opts.Account.Take(size)
	if old == nil || !old.isOf(opts.Site) || !fits {
		old = new(memory)
	}
	p := &Plan{opts: opts, old: old, known: map[weburl.URL]*page{}, checks: map[weburl.URL]check{}, read: map[weburl.URL]bool{}}
	for i := range old.Pages {
		if page := &old.Pages[i]; !page.TextsOnly {
			p.known[page.URL], p.due = page, append(p.due, page.URL)
		}
	}
	slices.SortStableFunc(p.due, func(a, b weburl.URL) int { return cmp.Compare(p.known[a].Visit, p.known[b].Visit) })
	p.sampleLeft = (len(p.due) - 1 + rotation - 1) / rotation // the home page is read anyway
	p.homeLinks = old.HomeLinks
	if old.SamplesLeft <= 0 || time.Since(old.LastWhole).Abs() > maxValidatorAge || old.Settings != digestOf(opts.Settings) {
		p.scope = Whole
	}
	return p
}

// Scope returns how much the visit is to read, as far as is known now.
func (p *Plan) Scope() Scope { return p.scope }

// Next returns a remembered page to check, of those that take accepts.
func (p *Plan) Next(take func(weburl.URL) bool) (weburl.URL, bool) {
	if p.scope == Whole && !p.homeUnread { // what the site no longer links to is dropped
		return "", false
	}
	for len(p.due) > 0 && (p.scope != Sample || p.sampleLeft > 0) {
		u := p.due[0]
		p.due = p.due[1:]
		isNew := take(u)
		if isNew {
			p.sampleLeft--
			return u, true
		}
	}
	return "", false
}

// Validators returns the headers that make the request for u conditional, if any.
func (p *Plan) Validators(u weburl.URL) http.Header {
	page := p.known[u]
	// Choosing needs all that a hub says of its links, and a 304 would not bring that.
	if page == nil || p.scope == Whole || p.scope == ChooseAnew && p.old.isHub(page) {
		return nil
	}
	return page.header()
}

// A Reading is a page that came with its body.
type Reading struct {
	Page         *content.Page
	Header       http.Header
	Home, Detour bool // it is the home page; a temporary redirect led to it
}

// NoteRead compares a page with what is remembered. The bytes do not count, as
// most generated pages have a new token in each.
func (p *Plan) NoteRead(r Reading) {
	u, old := r.Page.URL, p.known[r.Page.URL]
	now := check{Visit: p.old.Visits + 1, Expires: r.Page.UnavailableAfter}
	if !p.opts.IsLast || len(p.known) > 0 { // otherwise nothing will ever be compared
		now.LinkDigest, now.validators = linkDigest(r.Page, r.Home), validatorsOf(r.Header)
	}
	if old != nil && p.scope != Whole && now.Modified != "" {
		now.DateOnly = old.DateOnly || now.Modified == old.Modified && r.Page.Digest == old.Digest
	}
	p.checks[u], p.read[u] = now, true

	if r.Home {
		isBlank := r.Page.Title == "" && r.Page.Description == "" && len(r.Page.Headings) == 0 && len(r.Page.Links) == 0
		p.bareHome = r.Page.NearEmpty && (r.Detour || isBlank)
		p.homeLinks = now.LinkDigest
		if now.LinkDigest != p.old.HomeLinks {
			p.noteChange(ChooseAnew)
		}
	}
	switch {
	case old == nil:
	case !old.hasRecordOf(r.Page):
		p.noteChange(AllKnown)
	case now.LinkDigest != old.LinkDigest && p.old.Small: // there is budget for a new page
		p.widen(AllKnown)
	}
}

// NoteUnchanged notes a 304 for u.
func (p *Plan) NoteUnchanged(u weburl.URL, isHome bool) {
	now := p.known[u].check
	now.Visit = p.old.Visits + 1
	p.checks[u], p.read[u] = now, true
	if isHome && now.LinkDigest != p.homeLinks { // the site has made another page its home
		p.homeLinks = now.LinkDigest
		p.noteChange(ChooseAnew)
	}
}

// NoteFate tells what came of asking for first, and at which URL.
func (p *Plan) NoteFate(first, last weburl.URL, f fate.Fate, isHome bool) {
	old := p.known[first]
	if old != nil && !p.read[first] { // a page that fails must not hold up the rotation
		now := old.check
		now.Visit = p.old.Visits + 1
		p.checks[first] = now
	}
	if isHome {
		p.homeUnread = !p.read[last]
	}
	switch {
	case isHome && p.homeUnread && p.old.HomeLinks != 0:
		p.widen(ChooseAnew)
	case old == nil, f.IsFailure(), f.StopsVisit(), f == fate.NotReached, f == fate.SkippedByCaller:
	case first != last, f != fate.Stored:
		p.noteChange(AllKnown)
	}
}

// HasRead reports whether the visit has had any page, or had one confirmed.
func (p *Plan) HasRead() bool { return len(p.read) > 0 }

// Unseen returns the remembered pages that the visit has not read.
func (p *Plan) Unseen() []weburl.URL {
	return slices.DeleteFunc(p.Remembered(), func(u weburl.URL) bool { return p.read[u] })
}

// Remembered returns the URLs of all remembered pages, the most recently chosen first.
func (p *Plan) Remembered() (urls []weburl.URL) {
	for _, page := range p.old.Pages {
		if !page.TextsOnly {
			urls = append(urls, page.URL)
		}
	}
	return urls
}

// Skip keeps a remembered page from being asked for.
func (p *Plan) Skip(u weburl.URL) {
	if p.known[u] != nil {
		p.due = slices.DeleteFunc(p.due, func(due weburl.URL) bool { return due == u })
	}
}

// HasBareHome reports whether the home page is next to empty, and nameless or behind a temporary redirect.
func (p *Plan) HasBareHome() bool { return p.bareHome }

// CollapsedBefore returns the last visit's [Ending.Collapsed].
func (p *Plan) CollapsedBefore() bool { return p.old.Collapsed }

func (p *Plan) widen(to Scope) { p.scope = max(p.scope, to) }

func (p *Plan) noteChange(widenTo Scope) {
	p.changed = true
	p.widen(widenTo)
}
