// Package revisit makes the second and later visits of a site cheap. It keeps
// what one visit leaves for the next, and says which pages to ask for again.
//
// A revisit reads the home page and a sample of the rest, with conditional
// requests. It widens if it finds a change. Every fifth visit is whole and
// unconditional, because a 304 can hide a change. If that visit is cut short
// the next ones continue it, still in time for [coverage.MaxAge].
package revisit

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/coverage"
	"github.com/lohisoft/lohibot/crawler/internal/quota"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	dueAge          = coverage.MaxAge - 2 // so that two visits may fail, and lose no page
	samplesPerWhole = dueAge - 1
	maxValidatorAge = 90 * 24 * time.Hour

	// Visits on what is left of one budget count as one, if they come within this
	// time. Otherwise an hour's outage, with its retries, would age a page by weeks.
	sameVisitWithin = 24 * time.Hour
)

// A Scope is how much of a site a visit reads. It only ever widens. Memories hold these numbers.
type Scope int

const (
	// Sample is the home page, the pages that are due, and those that have waited longest.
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
	IsRetry  bool   // an earlier visit has used some of the budget
	IsLast   bool   // no memory will be made for a next visit
	Account  *quota.Account
}

// A Plan decides which remembered pages this visit checks again, and supplies
// the others from the memory.
type Plan struct {
	opts   Options
	old    *memory              // never nil
	known  map[weburl.URL]*page // the sink holds these
	wanted map[weburl.URL]*page
	number int // of this visit, if the site answers
	scope  Scope

	waiting    []*page // to be checked, the most urgent first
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
	if old == nil || !old.isOf(opts.Site) {
		old = &memory{Unaccounted: 1}
	} else if !opts.Account.Take(size) {
		old.shorten(0)
	}
	p := &Plan{
		opts: opts, old: old, number: old.Visits + 1, homeLinks: old.HomeLinks,
		known: map[weburl.URL]*page{}, wanted: map[weburl.URL]*page{},
		checks: map[weburl.URL]check{}, read: map[weburl.URL]bool{},
	}
	if opts.IsRetry && time.Since(old.LastCounted).Abs() < sameVisitWithin {
		p.number = old.Visits
	}
	switch {
	case old.SamplesLeft <= 0 && p.number > old.Visits, old.Doubted,
		time.Since(old.LastWhole).Abs() > maxValidatorAge, old.Settings != digestOf(opts.Settings):
		p.scope, old.Unfinished = Whole, nil
	case old.Unfinished != nil:
		p.scope = old.Unfinished.Scope
	case old.Unaccounted >= coverage.MaxUnaccounted: // this visit replaces the site, so it must look at all of it
		p.scope = ChooseAnew
	}
	p.listPages()
	return p
}

func (p *Plan) listPages() {
	for i := range p.old.Pages {
		page := &p.old.Pages[i]
		if page.isStored() {
			p.known[page.URL] = page
		} else if page.Wanted {
			p.wanted[page.URL] = page
		}
		if !page.TextsOnly && !p.IsSettled(page.URL) {
			p.waiting = append(p.waiting, page)
		}
		if page.Brief {
			p.widen(AllKnown)
		}
	}
	urgency := func(page *page) int {
		if p.isDue(page) {
			return page.ReadIn - p.number // below any visit's number
		}
		return page.Visit
	}
	slices.SortStableFunc(p.waiting, func(a, b *page) int { return cmp.Compare(urgency(a), urgency(b)) })
	p.sampleLeft = max((len(p.known)-1)/dueAge, 1) // the home page is read anyway
}

func (p *Plan) ageOf(page *page) int { return p.number - page.ReadIn }

// isDue reports whether a stored page must be read in full, or leave soon.
func (p *Plan) isDue(page *page) bool {
	return page.isStored() && (p.ageOf(page) >= dueAge || page.hasExpired())
}

// Scope returns how much the visit is to read, as far as is known now.
func (p *Plan) Scope() Scope { return p.scope }

// Next returns a remembered page to check, of those that take accepts.
func (p *Plan) Next(take func(weburl.URL) bool) (weburl.URL, bool) {
	u, ok := p.next(take, func(page *page) bool {
		if p.scope == Whole && !p.homeUnread && !p.old.Doubted { // pages that the site no longer links to are dropped without a request
			return page.Wanted && p.Continues() || page.isStored() && p.ageOf(page) >= coverage.MaxAge
		}
		return p.scope != Sample || p.sampleLeft > 0 || p.isDue(page)
	})
	p.sampleLeft--
	return u, ok
}

// NextUrgent is like Next, for the pages that come before any that the frontier chooses. If a new
// URL ended the last visit, the due pages go first, because another new URL might end this one.
func (p *Plan) NextUrgent(take func(weburl.URL) bool) (weburl.URL, bool) {
	return p.next(take, func(page *page) bool { return p.old.MetNewTrouble && p.isDue(page) })
}

func (p *Plan) next(take func(weburl.URL) bool, isWanted func(*page) bool) (weburl.URL, bool) {
	for _, page := range p.waiting {
		if isWanted(page) && take(page.URL) {
			return page.URL, true
		}
	}
	return "", false
}

// Skip keeps a remembered page from being asked for.
func (p *Plan) Skip(u weburl.URL) {
	p.waiting = slices.DeleteFunc(p.waiting, func(page *page) bool { return page.URL == u })
}

// Validators returns the headers that make the request for u conditional, if any.
func (p *Plan) Validators(u weburl.URL) http.Header {
	page := p.known[u]
	// To choose pages anew, the frontier needs all the links of a hub page, and a 304 brings none.
	if page == nil || p.scope == Whole || p.isDue(page) || p.scope == ChooseAnew && p.old.isHub(page) {
		return nil
	}
	return page.header()
}

// Unseen returns the remembered pages that the visit has not read.
func (p *Plan) Unseen() (urls []weburl.URL) {
	for _, page := range p.old.Pages {
		if page.isStored() && !p.read[page.URL] {
			urls = append(urls, page.URL)
		}
	}
	return urls
}

// Past returns what the verdict needs from the memory.
func (p *Plan) Past() coverage.Past {
	past := coverage.Past{Unaccounted: p.old.Unaccounted, WasDoubted: p.old.Doubted && p.number > p.old.Visits, WasFlawed: p.old.Flawed}
	for i := range p.old.Pages {
		if page := &p.old.Pages[i]; page.isStored() {
			past.Remembered = append(past.Remembered, coverage.Dated{URL: page.URL, Age: p.ageOf(page), Chosen: p.IsSettled(page.URL), Brief: page.Brief})
		}
	}
	slices.SortStableFunc(past.Remembered, func(a, b coverage.Dated) int { return cmp.Compare(p.checkOf(b.URL).Visit, p.checkOf(a.URL).Visit) })
	return past
}

func (p *Plan) widen(to Scope) { p.scope = max(p.scope, to) }
