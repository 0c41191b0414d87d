package query

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

// part finds a minus (or the dash that a word processor makes of it), an operator,
// and then a phrase or a run without spaces. An unclosed quote is no phrase.
var part = regexp.MustCompile(`(?i)([-–−]?)(site:)?(?:"([^"]*)"|([^\s\pZ"]+))`)

// plainQuotes evens out the quotes that phones and word processors put in.
var plainQuotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`, "＂", `"`)

var spacedSite = regexp.MustCompile(`(?i)(site:)[\s\pZ]+([^\s\pZ"]+)`)

// tidy evens out the quotes, and closes the gap in "site: example.com". Before a mere word, "site:" is text.
func tidy(text string) string {
	return spacedSite.ReplaceAllStringFunc(plainQuotes.Replace(text), func(typed string) string {
		m := spacedSite.FindStringSubmatch(typed)
		filter := siteFilter(unwrap(m[2]))
		if _, isSuffix := publicsuffix.PublicSuffix("a." + filter); strings.Contains(filter, ".") || isSuffix && len(filter) <= len("com") {
			return m[1] + m[2]
		}
		return typed
	})
}

// An item is one match of part.
type item struct {
	minus                  bool
	operator, quoted, bare string
}

func newItem(m []string) item {
	it := item{m[1] != "", m[2], m[3], unwrap(m[4])}
	it.minus = it.minus && !strings.HasPrefix(it.bare, "-") // --verbose is a word
	return it
}

func (it item) site() string {
	if it.operator == "" {
		return ""
	}
	return siteFilter(it.quoted + it.bare)
}

func (it item) text() string   { return it.operator + it.quoted + withoutScheme(it.bare) }
func (it item) isWanted() bool { return !it.minus && it.site() == "" }

// groups cuts a tidy text into its items, and puts those together that have OR between them.
func groups(text string) (all [][]item) {
	matches := part.FindAllStringSubmatch(text, -1)
	joins := false
	for i, m := range matches {
		it, last := newItem(m), len(all)-1
		switch {
		case m[0] == "OR" && i > 0 && i < len(matches)-1:
			joins = true
			continue
		case joins && it.isWanted() && all[last][0].isWanted(): // several site: are alternatives anyway
			all[last] = append(all[last], it)
		default:
			all = append(all, []item{it})
		}
		joins = false
	}
	return all
}

// OnSite returns a query that searches for the same on one site only.
func OnSite(text, site string) string {
	isOnSite := func(filter string) bool { return crawler.SiteOf(filter) == site }
	text = part.ReplaceAllStringFunc(tidy(text), func(typed string) string {
		if sites := Parse(typed).Sites; len(sites) > 0 && !isOnSite(sites[0]) {
			return ""
		}
		return typed
	})
	if slices.ContainsFunc(Parse(text).Sites, isOnSite) { // it is limited to the site or a part of it already
		return text
	}
	return "site:" + site + " " + strings.TrimSpace(text) // in front, so that the last word stays the last
}

// Reword returns a query with some of its words replaced, and all else as it was typed.
// With inAddresses, it also replaces those that are part of a domain or URL.
func Reword(text string, replacements map[string]string, inAddresses bool) string {
	return part.ReplaceAllStringFunc(tidy(text), func(typed string) string {
		if it := newItem(part.FindStringSubmatch(typed)); !it.isWanted() || it.quoted != "" || !inAddresses && siteOf(it.bare) != "" {
			return typed
		}
		var reworded strings.Builder
		done := 0
		for start, end := range words.Runs(typed) {
			if word := words.Split(typed[start:end]); len(word) == 1 && replacements[word[0]] != "" {
				reworded.WriteString(typed[done:start] + replacements[word[0]])
				done = end
			}
		}
		return reworded.String() + typed[done:]
	})
}
