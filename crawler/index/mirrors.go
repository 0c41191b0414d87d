package index

import (
	"fmt"
	"slices"

	"github.com/lohisoft/lohibot/crawler"
)

// addressHash is 0 for no URL. The index keeps only this of a canonical
// address, so an opt-out of its domain has nothing to erase.
func addressHash(url string) int64 {
	if url == "" {
		return 0
	}
	return int64(hash(crawler.PageKey(url)))
}

// identities returns a number for the page's address, title and headings, and the
// number of a page like it at the address that it names as canonical, or 0.
func (p page) identities() (own, original int64) {
	texts := int64(hash(fmt.Sprint(p.Title, p.Headings)))
	if p.original != 0 && (p.Title != "" || len(p.Headings) > 0) {
		original = p.original ^ texts
	}
	return addressHash(p.URL) ^ texts, original
}

// withoutCopies leaves out each page whose original is among the results. A wrong
// canonical names a page that reads differently, or one that several of the site's pages name.
func withoutCopies(results []result) []result {
	type claim struct {
		site     string
		original int64
	}
	shown, claims := map[int64]bool{}, map[claim]int{}
	for _, r := range results {
		shown[r.identity] = true
		if r.copyOf != 0 {
			claims[claim{r.site, r.copyOf}]++
		}
	}
	return slices.DeleteFunc(results, func(r result) bool {
		isCopy := claims[claim{r.site, r.copyOf}] == 1 && shown[r.copyOf] && r.pin < byDomain
		if isCopy {
			shown[r.identity] = false // two that name each other must not both go
		}
		return isCopy
	})
}
