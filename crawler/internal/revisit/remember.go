package revisit

import (
	"cmp"
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/coverage"
	"github.com/lohisoft/lohibot/crawler/internal/harvest"
	"github.com/lohisoft/lohibot/crawler/internal/seen"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// An Ending is how a visit went.
type Ending struct {
	coverage.Verdict
	Finished  bool // it left nothing for the next visit to continue
	HasBudget bool // left over
	Seen      seen.Notes
}

// Remember returns the packed memory for the next visit. pages are all that is
// known of the site now, with those that were only recalled at the end.
func (p *Plan) Remember(pages []harvest.Page, end Ending) string {
	m := p.nextState(end)
	if m.setNotes(end.Seen); m.Visits == 0 { // the site has never answered
		if len(m.Seen.Robots) == 0 {
			return ""
		}
		pages = nil
	}
	numbers, textsOnly := linkNumbers{}, map[weburl.URL]*page{}
	m.Pages = make([]page, 0, len(pages)) // never moved, so pointers into it stay good
	for _, kept := range pages {
		entry := textsOnly[kept.URL.Root()]
		switch {
		case kept.Indexed:
			m.Pages = append(m.Pages, page{
				URL: kept.URL, Title: kept.Title, Description: kept.Description, Headings: kept.Headings,
				Original: kept.Original, Aliases: kept.Aliases, Digest: kept.Digest, check: p.checkOf(kept.URL),
			})
			entry = &m.Pages[len(m.Pages)-1]
		case kept.Expected && slices.Contains(end.Kept, kept.URL):
			m.Pages = append(m.Pages, page{URL: kept.URL, Brief: true, check: p.checkOf(kept.URL)})
			continue
		case kept.Expected:
			m.Pages = append(m.Pages, page{URL: kept.URL, Wanted: true, check: p.checkOf(kept.URL)})
			continue
		case len(kept.Internal) == 0:
			continue
		case entry == nil:
			m.Pages = append(m.Pages, page{URL: kept.URL.Root(), TextsOnly: true})
			entry = &m.Pages[len(m.Pages)-1]
			textsOnly[entry.URL] = entry
		}
		for _, l := range slices.Concat(kept.Internal, kept.Outbound) {
			numbers.add(m, entry, link{l.To, l.Text})
		}
	}
	for _, entry := range textsOnly {
		slices.Sort(entry.Links)
		entry.Links = slices.Compact(entry.Links)
	}
	return m.pack()
}

// checkOf returns no check for a page that is newly wanted, which puts it first in the rotation.
func (p *Plan) checkOf(u weburl.URL) check {
	old := cmp.Or(p.known[u], p.wanted[u])
	if now, isChecked := p.checks[u]; isChecked || old == nil {
		return now
	}
	return old.check
}

// nextState returns the next memory without its pages.
func (p *Plan) nextState(end Ending) *memory {
	m := *p.old
	m.Pages, m.Links = nil, nil
	if !end.Answered { // an outage does not count as a visit
		return &m
	}
	if p.number > m.Visits {
		m.Visits, m.LastCounted, m.SamplesLeft = p.number, time.Now().UTC(), max(m.SamplesLeft-1, 0)
		if m.Unaccounted > 0 {
			m.Unaccounted++
		}
	}
	if end.Replace {
		m.Unaccounted = 0
	}
	m.Doubted = end.Doubted || m.Doubted && !p.HasRead()
	if p.HasRead() {
		p.noteWork(&m, end)
	}
	return &m
}

func (p *Plan) noteWork(m *memory, end Ending) {
	if !p.Continues() { // otherwise a change is left for the next visit, which has a whole budget for it
		m.HomeLinks = p.homeLinks
	}
	if p.scope == Whole && !p.Continues() {
		m.SamplesLeft, m.LastWhole, m.Settings = samplesPerWhole, time.Now().UTC(), digestOf(p.opts.Settings)
	}
	if p.scope == Whole && end.Finished {
		m.Small = end.HasBudget
	}
	if p.scope >= ChooseAnew && end.Finished && !end.Doubted {
		m.Flawed = !end.SawAll
	}
	m.Unfinished = nil
	if !end.Doubted { // what may be an outage says nothing of single URLs
		m.Unfinished = p.unfinished(end)
		m.Troubles, m.MetNewTrouble = p.troubles(end)
	}
}

// IsUnchanged reports whether pages are the remembered ones, and nothing that
// the visit read of them was different.
func (p *Plan) IsUnchanged(pages []harvest.Page) bool {
	records := 0
	for _, kept := range pages {
		if kept.Indexed && p.known[kept.URL] == nil {
			return false
		} else if kept.Indexed {
			records++
		}
	}
	return p.HasRead() && !p.changed && records > 0 && records == len(p.known)
}
