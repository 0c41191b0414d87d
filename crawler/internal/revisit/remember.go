package revisit

import (
	"slices"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/harvest"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// An Ending is how a visit went.
type Ending struct {
	Finished  bool // it ran out of budget or of links, with its full budget
	SawAll    bool // and met no failure
	Collapsed bool // the site seemed to have lost most of its pages
	HasBudget bool // left over
}

// Remember returns the packed memory for the next visit. pages are all that is
// known of the site now, with those that were only recalled at the end.
func (p *Plan) Remember(pages []harvest.Page, end Ending) string {
	m := p.nextState(end)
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

func (p *Plan) checkOf(u weburl.URL) check {
	if now, isChecked := p.checks[u]; isChecked || p.known[u] == nil {
		return now
	}
	return p.known[u].check
}

// nextState returns the next memory without its pages.
func (p *Plan) nextState(end Ending) *memory {
	m := *p.old
	m.Pages, m.Links = nil, nil
	if !p.HasRead() { // the site was down, so the next visit takes this one's place
		m.Collapsed = m.Collapsed || end.Collapsed
		return &m
	}
	m.Visits, m.HomeLinks, m.Collapsed, m.Settings = m.Visits+1, p.homeLinks, end.Collapsed, digestOf(p.opts.Settings)
	switch {
	case end.Collapsed, p.scope != Sample && !end.Finished:
		m.SamplesLeft = 0
	case p.scope != Whole:
		m.SamplesLeft--
	default:
		m.SamplesLeft = samplesPerWhole
		if !end.SawAll && !m.HadGaps { // failures that come twice are not going to pass
			m.SamplesLeft = samplesAfterGaps
		}
		m.LastWhole, m.Small, m.HadGaps = time.Now().UTC(), end.HasBudget, !end.SawAll
	}
	return &m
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
