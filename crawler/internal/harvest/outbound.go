package harvest

import (
	"hash/maphash"
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/quota"
	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// maxLinks is how many distinct links to other sites a visit keeps.
const maxLinks = 500

// outboundLinks shares the maxLinks places fairly: each site gets its first link before any gets
// its second, and so on.
type outboundLinks struct {
	table   linkTable
	rounds  []uint16          // by number: how many links to the same site came before
	perSite map[uint64]uint16 // by the hash of its name
}

func (o *outboundLinks) add(list *linkList, links []extract.Link, memory *quota.Account) {
	if o.perSite == nil {
		o.perSite = map[uint64]uint16{}
	}
	var host string
	var site uint64 // of host; links to one host come in runs
	for i := range links {
		link := &links[i]
		isNew := o.table.add(list, link.URL, link.Text, memory, func() bool {
			if to := weburl.URL(link.URL).Host(); to != host {
				host, site = to, maphash.String(hashSeed, weburl.Site(to))
			}
			return o.mayWinPlace(site)
		})
		if isNew {
			o.rounds = append(o.rounds, o.perSite[site])
			o.perSite[site]++
		}
	}
}

// mayWinPlace reports whether one more link to site is worth its memory. Once
// the places are taken, only a site below its share can win one. Once there are
// half as many links again, only a new site can.
func (o *outboundLinks) mayWinPlace(site uint64) bool {
	has, sites := int(o.perSite[site]), len(o.perSite)
	switch {
	case len(o.rounds) < maxLinks:
		return true
	case len(o.rounds) < maxLinks*3/2:
		return sites < maxLinks && has*sites < maxLinks
	}
	return sites < maxLinks && has == 0
}

// share fills in the Outbound of pages, where pages[i] is made from kept[i].
func (o *outboundLinks) share(kept []*page, pages []Page, optedOut func(host string) bool) {
	found := make([]int, 0, len(o.rounds))
	isFound := make([]bool, len(o.rounds))
	for _, p := range kept {
		for number := range p.outbound.numbers() {
			if !isFound[number] {
				isFound[number], found = true, append(found, number)
			}
		}
	}
	if len(found) > maxLinks {
		slices.SortFunc(found, func(a, b int) int { return (int(o.rounds[a])-int(o.rounds[b]))*len(o.rounds) + a - b })
		found = found[:maxLinks]
	}
	links := make([]Link, len(o.rounds)) // by number; those not to be kept stay empty
	for _, number := range found {
		target, text := o.table.get(number)
		if to := weburl.URL(target); !optedOut(to.Host()) {
			links[number] = Link{To: to, Text: string(text)}
			if saysNothing(links[number].Text) {
				links[number].Text = ""
			}
		}
	}
	lastUser := make([]int, len(links)) // the page that last had each link, from 1
	var ofPage []Link                   // gathered here first, so that each page's list is allocated once
	for i, p := range kept {
		for number := range p.outbound.numbers() {
			if links[number].To != "" && lastUser[number] != i+1 {
				link := links[number]
				link.IsRepeat = lastUser[number] != 0
				ofPage, lastUser[number] = append(ofPage, link), i+1
			}
		}
		pages[i].Outbound, ofPage = append(pages[i].Outbound, ofPage...), ofPage[:0]
	}
}
