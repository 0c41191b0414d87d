package index

import (
	"fmt"
	"hash/fnv"
	"strings"

	"github.com/lohisoft/lohibot/crawler/index/internal/hosts"
	"github.com/lohisoft/lohibot/crawler/index/internal/rank"
)

// A place is a page's rowid in the table terms. FTS5 yields matches by rowid, so
// places put home pages first, and then the more trusted sites: a search that
// stops early has seen the likeliest pages.
type place int64

const pageBits = 40

// firstInner is above the place of every home page.
const firstInner = place(rank.SeedTrust+1) << pageBits

func placeOf(page int64, isHome bool, trust rank.Trust) place {
	p := place(rank.SeedTrust-trust)<<pageBits | place(page)
	if !isHome {
		p += firstInner
	}
	return p
}

func (p place) isHome() bool { return p < firstInner }

func (p place) page() int64 { return int64(p) & (1<<pageBits - 1) }

// An entry is a page's rows in the tables entries and terms.
type entry struct {
	place   place
	digest  int64
	site    string
	prior   float64
	weights rank.Weights
	names   string // the nameKeys of its site, with spaces between

	isContact        bool
	identity, copyOf int64

	best, own, host, inherited string
}

func (e entry) page() int64 { return e.place.page() }

func newEntry(p page, read rank.Page, profile rank.Profile, trust rank.Trust) entry {
	ranked := profile.Entry(read, trust)
	names := each(ranked.Names, nameKey)
	keys := append(each(hosts.Filters(p.URL), siteKey), names...)
	if ranked.IsHome {
		keys = append(keys, domainKey(rank.DomainName(p.site)))
	}
	e := entry{
		place: placeOf(p.id, ranked.IsHome, trust), site: profile.Site, prior: ranked.Prior, weights: ranked.Weights,
		best: strings.Join(ranked.Best, " "), own: joinTexts(ranked.Texts), host: joinTexts(append(ranked.Host, keys)),
		names: strings.Join(names, " "), isContact: ranked.IsContact,
	}
	e.identity, e.copyOf = p.identities()
	if !ranked.IsHome {
		var inherited strings.Builder
		for word := range profile.Inherited.Words() {
			inherited.WriteString(word + " ")
		}
		e.inherited = inherited.String()
	}
	e.digest = int64(hash(fmt.Sprint(e)))
	return e
}

// joinTexts puts a token that no query has between the texts, so that no phrase spans two.
func joinTexts(texts [][]string) string {
	var joined []string
	for _, words := range texts {
		joined = append(joined, strings.Join(words, " "))
	}
	return strings.Join(joined, " | ")
}

// nameKey is the FTS5 token that marks the home page of a site with this name.
func nameKey(name string) string { return "=" + name }

// domainKey is the FTS5 token that marks the home page of a site whose domain, without its suffix, is name.
func domainKey(name string) string { return "==" + name }

// siteKey is the token of the pages that site:filter lets through.
func siteKey(filter string) string { return fmt.Sprintf("@%x", hash(strings.ToLower(filter))) }

func hash(text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return h.Sum64()
}
