package index

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/extract"
)

const pagesPerSite = 20

// madeUpWord returns the nth commonest word of a language in which each has three forms.
func madeUpWord(n int) string {
	const consonants, vowels, roots = "bdfghjklmnprstvz", "aiou", 70_000
	var word []byte
	for rest := n%roots + 64; rest > 0; rest /= 64 {
		word = append(word, consonants[rest%16], vowels[rest/16%4])
	}
	return string(word) + []string{"t", "ty", "tom"}[n/roots%3]
}

func siteName(n int) string { return fmt.Sprintf("site%d.test", n) }

// madeUpSite returns site n of so many, with words as unevenly common as a
// language's. It links to ten later sites, and like every other to site 0.
func madeUpSite(n, of int, edition uint64) *crawler.Result {
	random := rand.New(rand.NewPCG(uint64(n), edition))
	vocabulary := rand.NewZipf(random, 1.1, 3, 200_000)
	text := func(length int) string {
		var b strings.Builder
		for range length {
			b.WriteString(madeUpWord(int(vocabulary.Uint64())) + " ")
		}
		return b.String()
	}
	url := func(site, page int) string {
		return strings.TrimSuffix(fmt.Sprintf("https://%s/page%d", siteName(site), page), "page0")
	}
	r := whole(siteName(n))
	for page := range pagesPerSite {
		r.Records = append(r.Records, crawler.Record{
			URL: url(n, page), Title: text(6), Description: text(20), Anchors: []string{text(2), text(2)},
			Headings: []extract.Heading{{Level: 1, Text: text(4)}, {Level: 2, Text: text(4)}, {Level: 2, Text: text(4)}},
		})
	}
	r.Links = []crawler.Link{{From: url(n, 0), To: url(0, 0), Text: text(3)}}
	for page, target := range linkedSites(n, of) {
		r.Links = append(r.Links, crawler.Link{From: url(n, page), To: url(target, 0), Text: text(3)})
	}
	return r
}

// linkedSites is the same in every edition.
func linkedSites(n, of int) (targets []int) {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	for range 10 {
		targets = append(targets, n+1+random.IntN(of-n))
	}
	return targets
}
