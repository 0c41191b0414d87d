package revisit

import (
	"cmp"
	"net/http"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/internal/weburl"
)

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
	now := check{Visit: p.number, ReadIn: p.number, Expires: r.Page.UnavailableAfter}
	if !p.opts.IsLast || len(p.known) > 0 { // otherwise nothing will ever be compared
		now.LinkDigest, now.validators = linkDigest(r.Page, r.Home), validatorsOf(r.Header)
	}
	if old != nil && p.scope != Whole && now.Modified != "" {
		now.DateOnly = old.DateOnly || now.Modified == old.Modified && r.Page.Digest == old.Digest
	}
	p.noteCheck(u, now)

	if r.Home {
		isBlank := r.Page.Title == "" && r.Page.Description == "" && len(r.Page.Headings) == 0 && len(r.Page.Links) == 0
		p.bareHome = r.Page.NearEmpty && (r.Detour || isBlank)
		p.noteHomeLinks(now.LinkDigest)
	}
	switch {
	case p.wanted[u] != nil: // the trouble has passed, and more pages may be behind this one
		p.widen(AllKnown)
	case old == nil:
	case !old.hasRecordOf(r.Page):
		p.noteChange(AllKnown)
	case now.LinkDigest != old.LinkDigest && p.old.Small: // there is budget for a new page
		p.widen(AllKnown)
	}
}

// NoteUnchanged notes a 304 for u, and returns the remembered page with the
// directives of the 304's headers.
func (p *Plan) NoteUnchanged(u weburl.URL, directives *content.Page, isHome bool) *content.Page {
	now := p.known[u].check
	now.Visit = p.number
	// Take the header's date only if it is earlier, as the remembered one may be from the page's own markup.
	if d := directives; d != nil && !d.UnavailableAfter.IsZero() && (now.Expires.IsZero() || d.UnavailableAfter.Before(now.Expires)) {
		now.Expires = d.UnavailableAfter
	}
	p.noteCheck(u, now)
	if isHome { // the site may have made another page its home
		p.noteHomeLinks(now.LinkDigest)
	}
	page := p.recall(p.known[u], directives)
	page.NoIndex = page.NoIndex || now.hasExpired()
	return page
}

func (p *Plan) noteCheck(u weburl.URL, now check) {
	p.read[u] = true
	if !p.opts.IsLast { // only the next memory needs it
		p.checks[u] = now
	}
}

func (p *Plan) noteHomeLinks(digest uint64) {
	if p.homeLinks = digest; digest != p.old.HomeLinks {
		p.noteChange(ChooseAnew)
	}
}

// NoteTried marks u as checked even if it failed, so that the next sample goes on to other pages.
func (p *Plan) NoteTried(u weburl.URL, f fate.Fate) {
	wasSent := f != fate.NotReached && (!f.StopsVisit() || f == fate.Challenge)
	if old := cmp.Or(p.known[u], p.wanted[u]); old != nil && wasSent && !p.read[u] {
		now := old.check
		now.Visit = p.number
		p.checks[u] = now
	}
}

// NoteFate takes the fate of the request for first, which redirects may have led to last.
func (p *Plan) NoteFate(first, last weburl.URL, f fate.Fate, isHome bool) {
	if isHome {
		p.homeUnread = !p.read[last]
	}
	switch {
	case isHome && p.homeUnread && p.old.HomeLinks != 0:
		p.widen(ChooseAnew)
	case p.known[first] == nil, f.IsFailure(), f.StopsVisit(), f == fate.NotReached, f == fate.SkippedByCaller:
	case first != last, f != fate.Stored:
		p.noteChange(AllKnown)
	}
}

func (p *Plan) noteChange(widenTo Scope) {
	p.changed = true
	p.widen(widenTo)
}

// HasRead reports whether the visit has had any page, or had one confirmed.
func (p *Plan) HasRead() bool { return len(p.read) > 0 }

// HasBareHome reports whether the home page is next to empty, and nameless or behind a temporary redirect.
func (p *Plan) HasBareHome() bool { return p.bareHome }
