package rank

import (
	"math"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

// An Entry is what a page is found and ranked by.
type Entry struct {
	Texts  [][]string // its own words; a phrase may not run from one text into the next
	Host   [][]string // the same for its site's domain
	Best   []string   // the words that it is about
	Names  []string   // of its site, written without spaces; only a home page has them
	IsHome bool

	// IsContact says that it is the site's contact page or the like, which speaks of the site as a whole.
	IsContact bool

	Weights Weights
	Prior   float64 // what it is worth whatever the query
}

// A Trust is how far the crawl list trusts a site, from 0 to [SeedTrust].
type Trust int

// SeedTrust is the trust in a site that the operator has named.
const SeedTrust Trust = 7

// TrustLevel grades the crawl list's figure, which is 1 for a seed. Each level is a quarter of the one above.
func TrustLevel(trust float64) Trust {
	return Trust(min(max(math.Floor(float64(SeedTrust)+math.Log2(trust)/2), 0), float64(SeedTrust)))
}

const (
	leastBest         = 3.5  // the weight of a word in a title of ordinary length, or in a link
	homeBonus         = 1.25 // the prior of a home page
	languageHomeBonus = 1.1
	depthCost         = 0.04 // for each folder
	trustBonus        = 0.06 // for each level
)

// Entry weighs a page of the site.
func (p Profile) Entry(page Page, trust Trust) Entry {
	host, fields := hostText(p.Site), page.fields
	e := Entry{IsHome: page.URL == p.Home, Host: host.runs}
	isFront := e.IsHome || isLanguageHome(page.URL)
	weights := map[string]float64{}
	for f, texts := range fields {
		weigh(weights, field(f), texts, func(word string) bool { return p.isShared(field(f), word, isFront) })
		for _, t := range texts {
			e.Texts = append(e.Texts, t.runs...)
		}
	}
	if e.IsHome {
		e.Prior, e.Names = homeBonus, p.names(page)
		e.Texts = slices.Concat(e.Texts, e.Host, newText(p.Motto).runs)
		image := selfImage{}
		image.addName(p)
		image.addFrontPage(fields)
		for word, weight := range image {
			weights[word] += weight
		}
	} else {
		e.Prior = 1 / (1 + depthCost*float64(len(fields[address])))
		e.IsContact = isContact(page)
		if isFront {
			e.Prior = languageHomeBonus
		}
		for _, word := range host.all { // "About Luna" must not take the name from the home page
			if weight, has := weights[word]; has {
				weights[word] = min(weight, inHomeHeading)
			}
		}
	}
	e.Prior *= 1 + trustBonus*float64(trust)
	e.Weights = pack(weights)
	for word, weight := range e.Weights.Words() {
		if weight.value() >= leastBest {
			e.Best = append(e.Best, word)
		}
	}
	return e
}

// isShared reports whether a word stands in this field on most of the site's pages, and so says
// little of this page. On a home page such words still count in full, except in subheadings and the
// address.
func (p Profile) isShared(f field, word string, isFront bool) bool {
	if isFront && f != subheadings && f != address {
		return false
	}
	_, found := slices.BinarySearch(p.Shared[f], word)
	return found
}

// names returns the domain, the domain without its suffix, and each part of the home page's title and of the motto.
// "The Foo 2026 Home Page" is also called "foo".
func (p Profile) names(home Page) []string {
	names := []string{p.Site, DomainName(p.Site)}
	for _, name := range slices.Concat([]string{home.title}, titleParts(home.title), titleParts(p.Motto)) {
		for _, spelling := range [][]string{words.Split(name), words.Respell(name)} {
			names = append(names, joinWithout(spelling), joinWithout(spelling, words.IsFiller), joinWithout(spelling, words.IsFiller, words.MeansSite, isNumber))
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

func joinWithout(name []string, unwanted ...func(string) bool) string {
	name = slices.Clone(name)
	for _, isUnwanted := range unwanted {
		name = slices.DeleteFunc(name, isUnwanted)
	}
	return strings.Join(name, "")
}

func isNumber(word string) bool { return strings.Trim(word, "0123456789") == "" }

// isContact reports whether a page says in its title, first heading or address, or by
// the links to it, that it tells where and who the site's owners are.
func isContact(p Page) bool {
	h1 := p.fields[mainHeading]
	return slices.ContainsFunc(slices.Concat(p.fields[title], h1[:min(1, len(h1))], p.fields[address], p.fields[ownLinks]),
		func(t text) bool { return slices.ContainsFunc(t.words, words.MeansContact) })
}
