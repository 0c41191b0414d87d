package rank

import (
	"math"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

// A Page is a record, cut into words.
type Page struct {
	URL    string
	title  string
	fields [fieldCount][]text
}

// A field is a kind of place where a word can stand.
type field int

const (
	title field = iota
	outsideLinks
	ownLinks
	address // the path, the query and any subdomain
	mainHeading
	subheadings
	description
	fieldCount
)

var fieldWeights = [fieldCount]float64{
	title: 8, outsideLinks: 6, ownLinks: 4, address: 4, mainHeading: 3, subheadings: 2, description: 1.5,
}

// A text is a title, a heading or the like.
type text struct {
	words []string   // in their order
	runs  [][]string // those, and their other spellings
	all   []string   // the words of all runs, each once
}

func newText(s string) text {
	var t text
	for _, run := range words.Spellings(s) {
		t.add(run...)
	}
	t.words = t.runs[0]
	return t
}

// gluedText also finds the parts of words that are run together.
func gluedText(s string) text {
	t := newText(s)
	if apart := words.Unglue(s); apart != s {
		t.add(words.Split(apart)...)
	}
	return t
}

// add adds a run of words, unless it is a spelling that brings no new one.
func (t *text) add(run ...string) {
	known := len(t.all)
	t.all = slices.Grow(t.all, len(run))
	for _, word := range run {
		if !slices.Contains(t.all, word) {
			t.all = append(t.all, word)
		}
	}
	if len(t.all) > known || t.runs == nil {
		t.runs = append(t.runs, run)
	}
}

// Read reads a page of a site, and the texts with which other sites link to it.
func Read(site string, p crawler.Record, linkTexts []string) Page {
	var fields [fieldCount][]text
	add := func(f field, texts ...string) {
		read := gluedText
		if f == title || f == description { // only the other fields have words glued by markup or in URLs
			read = newText
		}
		for _, s := range texts {
			if t := read(s); len(t.words) > 0 {
				fields[f] = append(fields[f], t)
			}
		}
	}
	add(title, p.Title)
	add(outsideLinks, linkTexts...)
	add(ownLinks, p.Anchors...)
	add(description, p.Description)
	for _, h := range p.Headings {
		if h.Level == 1 {
			add(mainHeading, h.Text)
		} else {
			add(subheadings, h.Text)
		}
	}
	add(address, addressParts(site, p.URL)...)
	return Page{p.URL, p.Title, fields}
}

// addressParts returns the subdomain, the folders, the file and the query's values
// of a URL, without what says nothing of the page: www, index and extensions.
func addressParts(site, rawURL string) []string {
	u, err := url.Parse(rawURL)
	if err != nil {
		return nil
	}
	subdomain := strings.TrimSuffix(strings.TrimPrefix(u.Hostname(), "www."), site)
	parts := []string{inUnicode(subdomain)}
	for segment := range strings.SplitSeq(u.Path, "/") {
		if extension := path.Ext(segment); slices.Contains(pageExtensions, strings.ToLower(extension)) {
			segment = strings.TrimSuffix(segment, extension)
		}
		parts = append(parts, segment)
	}
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		_, value, _ := strings.Cut(pair, "=")
		if value, err := url.QueryUnescape(value); err == nil {
			parts = append(parts, value)
		}
	}
	return slices.DeleteFunc(parts, func(part string) bool { return part == "" || strings.EqualFold(part, "index") })
}

var pageExtensions = strings.Fields(".html .htm .xhtml .shtml .php .asp .aspx .jsp .cfm .cgi")

// hostText returns the words of a site's domain without its public suffix. The
// domain itself is one of its spellings, so that a query can name it.
func hostText(site string) text {
	suffix, _ := publicsuffix.PublicSuffix(site)
	t := gluedText(inUnicode(strings.TrimSuffix(site, "."+suffix)))
	t.add(site)
	return t
}

// DomainName returns a site's domain without its public suffix, as one word.
func DomainName(site string) string { return strings.Join(hostText(site).words, "") }

func inUnicode(host string) string {
	name, _ := idna.ToUnicode(host) // what cannot be decoded stays as it is
	return name
}

// weigh adds the words of a field to w. A word counts for more in a short text
// than in a long one, and for a little more each time that it is repeated.
// Those for which isShared reports true count for next to nothing.
func weigh(w map[string]float64, f field, texts []text, isShared func(word string) bool) {
	type tally struct{ best, times float64 }
	tallies := map[string]tally{}
	for _, t := range texts {
		length := 0.0
		for _, word := range t.words {
			if !isShared(word) && !words.IsFiller(word) {
				length++
			}
		}
		share := 1 / math.Sqrt(0.75+0.25*max(length, 1))
		for _, word := range t.all {
			old := tallies[word]
			tallies[word] = tally{max(old.best, share), old.times + 1}
		}
	}
	weight := fieldWeights[f]
	if f == mainHeading || f == subheadings { // one heading of a hundred says little of the page
		weight /= 1 + float64(len(texts)-1)/40
	}
	for word, t := range tallies {
		if isShared(word) {
			w[word] += weight * t.best * sharedDiscount
		} else {
			w[word] += weight * t.best * (1 + 0.3*math.Log(t.times))
		}
	}
}

const sharedDiscount = 0.05
