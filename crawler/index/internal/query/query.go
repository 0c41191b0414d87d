// Package query reads what a visitor types into the search box. Any text is a
// query: what is not an operator is words.
package query

import (
	"regexp"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

// Parse reads only this much of a query.
const (
	MaxBytes = 1000
	MaxWords = 32 // a site: counts as one
)

// A Query says which pages are wanted. Its words are as [words.Split] returns them.
type Query struct {
	Terms   []Term     // each word once, those of phrases too
	Phrases [][]string // in quotes
	Sites   []string   // after site:, each a domain and perhaps a folder; any one of them will do

	NotPhrases [][]string // after a minus; a word is a phrase of one
	NotSites   []string

	// Address is the page key of the URL or domain that is the whole query, if there is one.
	Address string

	// Names are what a site is called if the query is its name, written without spaces.
	Names []string

	Shortened bool // the end was left out
}

// A Term is a word of the query.
type Term struct {
	Word      string
	Spellings []string // that count as the word itself: muenchen for München, eshop for either half of e-shop

	Exact      bool // it is in quotes, so its other forms do not count
	Optional   bool // a page without it still has "every word"
	Unfinished bool // it ends the query, so it may be the start of a longer word
}

// part finds a minus (or the dash that a word processor makes of it), an operator,
// and then a phrase or a run without spaces. An unclosed quote is no phrase.
var part = regexp.MustCompile(`(?i)([-–−]?)(site:)?(?:"([^"]*)"|([^\s\pZ"]+))`)

// plainQuotes evens out the quotes that phones and word processors put in.
var plainQuotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`, "＂", `"`)

// Parse never fails.
func Parse(text string) Query {
	p := parser{Query: Query{Shortened: len(text) > MaxBytes}}
	text = plainQuotes.Replace(strings.TrimSpace(text[:min(len(text), MaxBytes)]))
	for _, m := range part.FindAllStringSubmatch(text, -1) {
		p.read(m[1] != "", m[2], m[3], unwrap(m[4]))
	}
	p.Address = pageKey(unwrap(text))
	p.joinNeighbours()
	p.markOptional()
	p.findNames()
	if last := len(p.Terms) - 1; last >= 0 && p.endsInWord && p.Terms[last].Word == p.typed[len(p.typed)-1] {
		p.Terms[last].Unfinished = !p.Terms[last].Exact
	}
	return p.Query
}

// OnSite returns a query that searches for the same on one site only.
func OnSite(text, site string) string {
	isOnSite := func(filter string) bool { return crawler.SiteOf(filter) == site }
	text = part.ReplaceAllStringFunc(plainQuotes.Replace(text), func(typed string) string {
		if sites := Parse(typed).Sites; len(sites) > 0 && !isOnSite(sites[0]) {
			return ""
		}
		return typed
	})
	if slices.ContainsFunc(Parse(text).Sites, isOnSite) { // a part of it
		return text
	}
	return "site:" + site + " " + strings.TrimSpace(text) // in front, so that the last word stays the last
}

type parser struct {
	Query
	typed      []string // the words of Terms as they came, with repeats
	used       int      // of MaxWords
	endsInWord bool     // and not in an operator
}

func (p *parser) read(minus bool, operator, quoted, bare string) {
	p.endsInWord = false
	if site := siteFilter(quoted + bare); operator != "" && site != "" {
		if minus {
			p.NotSites = append(p.NotSites, p.take([]string{site})...)
		} else {
			p.Sites = append(p.Sites, p.take([]string{site})...)
		}
		return
	}
	text := operator + quoted + withoutScheme(bare)
	taken := p.take(words.Split(text))
	switch {
	case len(taken) == 0:
	case minus && !strings.HasPrefix(bare, "-"): // --verbose is a word
		p.NotPhrases = append(p.NotPhrases, taken)
	case quoted != "":
		p.Phrases = append(p.Phrases, taken)
		for _, word := range taken {
			p.term(word).Exact = true
		}
	default:
		site, respelled := siteOf(bare), words.Respell(text)
		for i, word := range taken {
			p.term(word).spell(respelled[i], site)
		}
		p.endsInWord = site == ""
	}
}

// take returns as many of some words as MaxWords still allows.
func (p *parser) take(some []string) []string {
	n := min(len(some), MaxWords-p.used)
	p.used += n
	p.Shortened = p.Shortened || n < len(some)
	return some[:n]
}

// term notes that a word was typed, and returns its term.
func (p *parser) term(word string) *Term {
	if !slices.Contains(p.typed, word) {
		p.Terms = append(p.Terms, Term{Word: word})
	}
	p.typed = append(p.typed, word)
	return p.find(word)
}

func (p *parser) find(word string) *Term {
	return &p.Terms[slices.IndexFunc(p.Terms, func(t Term) bool { return t.Word == word })]
}

func (t *Term) spell(spellings ...string) {
	for _, s := range spellings {
		if s != "" && s != t.Word && !slices.Contains(t.Spellings, s) {
			t.Spellings = append(t.Spellings, s)
		}
	}
}

// joinNeighbours lets "e-shop" find eshop, and "kaviaren luna menu" a page of kaviarenluna.example.
func (p *parser) joinNeighbours() {
	const mostJoined = 4
	for start := range p.typed {
		for end := start + 2; end <= min(start+mostJoined, len(p.typed)); end++ {
			run := p.typed[start:end]
			for _, word := range run {
				p.find(word).spell(strings.Join(run, ""))
			}
		}
	}
}

// markOptional marks the fillers, unless the query has nothing else.
func (p *parser) markOptional() {
	isOptional := func(t Term) bool { return !t.Exact && words.IsFiller(t.Word) }
	if slices.ContainsFunc(p.Terms, func(t Term) bool { return !isOptional(t) }) {
		for i, t := range p.Terms {
			p.Terms[i].Optional = isOptional(t)
		}
	}
}

func (p *parser) findNames() {
	bare := slices.DeleteFunc(slices.Clone(p.typed), words.MeansSite)
	for _, name := range [][]string{p.typed, bare, slices.DeleteFunc(slices.Clone(bare), words.IsFiller)} {
		if joined := strings.Join(name, ""); joined != "" && !slices.Contains(p.Names, joined) {
			p.Names = append(p.Names, joined)
		}
	}
}
