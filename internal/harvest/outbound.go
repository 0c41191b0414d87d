package harvest

import (
	"slices"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// maxLinks is how many distinct links to other sites a visit keeps.
const maxLinks = 500

// shareOutbound fills in the Outbound of pages, which stand for kept.
func (h *Harvest) shareOutbound(kept []*page, pages []Page, optedOut func(host string) bool) {
	links := make([]Link, h.outbound.len()) // by number; those not to be kept stay empty
	var found []int
	for _, p := range kept {
		for number := range p.outbound.numbers() {
			if links[number].To != "" {
				continue
			}
			target, text := h.outbound.get(number)
			if to := weburl.URL(target); !optedOut(to.Host()) {
				links[number], found = Link{to, string(text)}, append(found, number)
			}
		}
	}
	for _, number := range beyondFairShare(found, links) {
		links[number] = Link{}
	}
	lastUser := make([]int, len(links)) // the page that last had each link, from 1
	for i, p := range kept {
		for number := range p.outbound.numbers() {
			if links[number].To != "" && lastUser[number] != i+1 {
				pages[i].Outbound, lastUser[number] = append(pages[i].Outbound, links[number]), i+1
			}
		}
	}
}

// beyondFairShare returns the links to leave out. Each site gets its first link
// before any gets its second, and so on.
func beyondFairShare(found []int, links []Link) []int {
	if len(found) <= maxLinks {
		return nil
	}
	perSite, round := map[string]int{}, make([]int, len(links))
	for _, number := range found {
		site := weburl.Site(links[number].To.Host())
		round[number] = perSite[site]
		perSite[site]++
	}
	slices.SortStableFunc(found, func(a, b int) int { return round[a] - round[b] })
	return found[maxLinks:]
}
