package rank

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler"
)

// A Profile is what the pages of a site share.
type Profile struct {
	Site string
	Home string // its home page's URL

	// Shared are, for each field, the words that stand there on most of the pages. They are sorted.
	Shared [fieldCount][]string

	// Motto is the part of the title that most pages repeat, which is usually the site's name.
	Motto string

	// Inherited weighs what the domain and the home pages say of the site. An
	// inner page is found by these words along with one of its own.
	Inherited Weights `json:"-"`
}

// What a word weighs for a site, by where it stands.
const (
	inDomain      = 8
	inMotto       = 6
	inHomeTitle   = 4
	inHomeHeading = 3
	inHomeSummary = 1.5
)

// NewProfile reads all the pages of a site, of which there must be one at least.
// Its home page is the one at its root, or else the one at the URL start, or else the first.
func NewProfile(site, start string, pages []Page) Profile {
	home := pages[max(0, slices.IndexFunc(pages, func(p Page) bool { return p.URL == start }))]
	if i := slices.IndexFunc(pages, func(p Page) bool { return crawler.PageKey(p.URL) == site }); i >= 0 {
		home = pages[i]
	}
	p := Profile{Site: site, Home: home.URL, Shared: sharedWords(pages), Motto: motto(pages)}

	inherited := selfImage{}
	inherited.addName(p)
	inherited.addFrontPage(home.fields)
	languageHomes := slices.DeleteFunc(slices.Clone(pages), func(p Page) bool { return !isLanguageHome(p.URL) })
	for _, page := range languageHomes[:min(len(languageHomes), mostLanguages)] {
		inherited.addFrontPage(page.fields)
	}
	p.Inherited = pack(inherited)
	return p
}

const mostLanguages = 3 // whose home pages the site's other pages inherit from

var languageHome = regexp.MustCompile(`^https?://[^/]+/[a-z]{2}([-_][A-Za-z]{2})?(/|/index\.[a-z]+)?$`)

// isLanguageHome reports whether a URL is like /en/ or /de-AT/index.html. Where
// the root only offers a choice of languages, such a page says what the site is.
func isLanguageHome(url string) bool { return languageHome.MatchString(url) }

// A selfImage weighs the words by which a site describes itself.
type selfImage map[string]float64

func (s selfImage) add(weight float64, texts ...text) {
	for _, t := range texts {
		for _, word := range t.all {
			s[word] = max(s[word], weight)
		}
	}
}

func (s selfImage) addName(p Profile) {
	s.add(inDomain, hostText(p.Site))
	s.add(inMotto, newText(p.Motto))
}

func (s selfImage) addFrontPage(fields [fieldCount][]text) {
	s.add(inHomeTitle, fields[title]...)
	s.add(inHomeHeading, fields[mainHeading][:min(1, len(fields[mainHeading]))]...)
	s.add(inHomeSummary, fields[description]...)
}

// isMost reports whether n pages are most of a site's: three at least, and over 60%.
func isMost(n, of int) bool { return n >= 3 && 5*n > 3*of }

func sharedWords(pages []Page) (shared [fieldCount][]string) {
	for f := range fieldCount {
		if f == outsideLinks { // other sites' links change without the profile being renewed
			continue
		}
		for word, n := range countPages(pages, f) {
			if isMost(n.pages, len(pages)) {
				shared[f] = append(shared[f], word)
			}
		}
		slices.Sort(shared[f])
	}
	return shared
}

type pageCount struct {
	pages int // that have the word
	last  int // the number of the last of them, from 1, so that none counts twice
}

func countPages(pages []Page, f field) map[string]pageCount {
	counts := map[string]pageCount{}
	for i, p := range pages {
		for _, t := range p.fields[f] {
			for _, word := range t.all {
				if n := counts[word]; n.last != i+1 {
					counts[word] = pageCount{n.pages + 1, i + 1}
				}
			}
		}
	}
	return counts
}

var titleSeparator = regexp.MustCompile(`\s[-/]+\s|:+\s|[|｜–—·•»«›\[\]()]`)

// titleParts cuts "Menu | Café Luna" in two.
func titleParts(title string) (parts []string) {
	for _, part := range titleSeparator.Split(title, -1) {
		part = strings.TrimSpace(part)
		if part != "" && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	return parts
}

func motto(pages []Page) string {
	counts := map[string]int{}
	for _, p := range pages {
		for _, part := range titleParts(p.title) {
			counts[part]++
		}
	}
	maps.DeleteFunc(counts, func(_ string, n int) bool { return !isMost(n, len(pages)) })
	return strings.Join(slices.Sorted(maps.Keys(counts)), " | ")
}
