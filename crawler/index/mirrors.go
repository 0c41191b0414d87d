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

// identities returns two hashes for finding copies. Own is of the page's address, title and
// headings. Original is what own would be at the address that the page names as canonical, or 0.
func (p page) identities() (own, original int64) {
	texts := int64(hash(fmt.Sprint(p.Title, p.Headings)))
	if p.original != 0 && (p.Title != "" || len(p.Headings) > 0) {
		original = p.original ^ texts
	}
	return addressHash(p.URL) ^ texts, original
}

// withoutCopies leaves out each page whose original is among the results. It ignores a canonical
// link to a page that reads differently, or that several of the site's pages name, as such links
// are wrong.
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
