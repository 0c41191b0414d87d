// Package query reads what a visitor types into the search box. Any text is a
// query: what is not an operator is words.
package query

import (
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

// Parse reads only this much of a query.
const (
	MaxBytes = 1000
	MaxWords = 32 // a site: counts as one
)

// A Query says which pages are wanted. Its words are as [words.Split] returns them.
type Query struct {
	Terms   []Term   // each word once, those of phrases too
	Phrases []Phrase // in quotes
	Sites   []string // after site:, each a domain and perhaps a folder; any one of them will do

	NotPhrases []Phrase // after a minus; a word is a phrase of one
	NotSites   []string

	// Address is the page key of the URL or domain that is the whole query, if there is one.
	Address string

	// Names are the query read as a site's name, without spaces: "the sun" gives thesun and sun. The
	// closest comes first.
	Names []string

	Shortened bool // the end was left out
}

// A Phrase is a list of word sequences, any one of which may match. They are other spellings, or
// the sides of an OR.
type Phrase [][]string

// A Term is a word of the query.
type Term struct {
	Word      string
	Spellings []string // that count as the word itself: muenchen for München, eshop for either half of e-shop
	Synonyms  []string // that count for less: cennik for ceny
	Or        []Term   // that will do as well

	Exact      bool // it is in quotes, so its other forms do not count
	Optional   bool // a page without it still has "every word"
	Unfinished bool // it ends the query, so it may be the start of a longer word
}

// Parse never fails.
func Parse(text string) Query {
	p := parser{Query: Query{Shortened: len(text) > MaxBytes}}
	text = tidy(strings.TrimSpace(text[:min(len(text), MaxBytes)]))
	for _, group := range groups(text) {
		p.endsInWord = false
		if len(group) == 1 {
			p.read(group[0])
		} else {
			p.readAlternatives(group)
		}
	}
	p.Address = pageKey(unwrap(text))
	p.joinNeighbours()
	p.findSynonyms()
	p.markOptional()
	p.findNames(text)
	if last := len(p.Terms) - 1; last >= 0 && p.endsInWord && p.Terms[last].Or == nil && p.Terms[last].Word == p.typed[len(p.typed)-1] {
		p.Terms[last].Unfinished = !p.Terms[last].Exact
	}
	return p.Query
}

type parser struct {
	Query
	typed      []string // the words of Terms as they came, with repeats
	used       int      // of MaxWords
	endsInWord bool     // and not in an operator
}

func (p *parser) read(it item) {
	if site := it.site(); site != "" {
		if it.minus {
			p.NotSites = append(p.NotSites, p.take([]string{site})...)
		} else {
			p.Sites = append(p.Sites, p.take([]string{site})...)
		}
		return
	}
	phrase := p.takePhrase(it.text())
	switch {
	case phrase == nil:
	case it.minus:
		p.NotPhrases = append(p.NotPhrases, phrase)
	default:
		site, isQuoted := siteOf(it.bare), it.quoted != ""
		for i, word := range phrase[0] {
			t := p.term(word)
			t.spell(phrase[len(phrase)-1][i], site)
			t.Exact = t.Exact || isQuoted
		}
		if isQuoted {
			p.Phrases = append(p.Phrases, phrase)
		}
		p.endsInWord = site == "" && !isQuoted
	}
}

// readAlternatives makes one term of the items around OR. An item of several words is ranked by its
// longest word, and must be on the page as a phrase.
func (p *parser) readAlternatives(group []item) {
	var terms []Term
	var either Phrase
	for _, it := range group {
		phrase := p.takePhrase(it.text())
		if phrase == nil {
			continue
		}
		longest := slices.MaxFunc(phrase[0], func(a, b string) int { return len(a) - len(b) })
		t := Term{Word: longest, Exact: it.quoted != ""}
		t.spell(phrase[len(phrase)-1][slices.Index(phrase[0], longest)])
		terms, either = append(terms, t), append(either, phrase...)
	}
	if len(terms) == 0 {
		return
	}
	terms[0].Or = terms[1:]
	p.Terms = append(p.Terms, terms[0])
	if slices.ContainsFunc(either, func(run []string) bool { return len(run) > 1 }) {
		p.Phrases = append(p.Phrases, either)
	}
}

// takePhrase returns the words of text, and the same without umlauts if that differs. It is nil if there are none.
func (p *parser) takePhrase(text string) Phrase {
	taken := p.take(words.Split(text))
	if len(taken) == 0 {
		return nil
	}
	return slices.CompactFunc(Phrase{taken, words.Respell(text)[:len(taken)]}, slices.Equal)
}

func (p *parser) take(some []string) []string {
	n := min(len(some), MaxWords-p.used)
	p.used += n
	p.Shortened = p.Shortened || n < len(some)
	return some[:n]
}

func (p *parser) term(word string) *Term {
	if !slices.Contains(p.typed, word) {
		p.Terms = append(p.Terms, Term{Word: word})
	}
	p.typed = append(p.typed, word)
	return p.find(word)
}

func (p *parser) find(word string) *Term {
	return &p.Terms[slices.IndexFunc(p.Terms, func(t Term) bool { return t.Word == word && t.Or == nil })]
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

func (p *parser) markOptional() {
	isOptional := func(t Term) bool { return !t.Exact && t.Or == nil && words.IsFiller(t.Word) }
	if slices.ContainsFunc(p.Terms, func(t Term) bool { return !isOptional(t) }) {
		for i, t := range p.Terms {
			p.Terms[i].Optional = isOptional(t)
		}
	}
}

func (p *parser) findSynonyms() {
	find := func(terms []Term) {
		for i, t := range terms {
			if !t.Exact {
				terms[i].Synonyms = words.Synonyms(t.Word, append(slices.Clip(p.typed), t.Word))
			}
		}
	}
	find(p.Terms)
	for _, t := range p.Terms {
		find(t.Or)
	}
}

func (p *parser) findNames(text string) {
	if slices.ContainsFunc(p.Terms, func(t Term) bool { return t.Or != nil }) {
		return
	}
	bare := slices.DeleteFunc(slices.Clone(p.typed), words.MeansSite)
	names := [][]string{p.typed, bare, slices.DeleteFunc(slices.Clone(bare), words.IsFiller)}
	if strings.HasSuffix(text, "+") && !strings.HasSuffix(text, "++") { // "canal+" may be canalplus.example
		names = slices.Insert(names, 0, append(slices.Clip(p.typed), "plus"))
	}
	for _, name := range names {
		if joined := strings.Join(name, ""); joined != "" && !slices.Contains(p.Names, joined) {
			p.Names = append(p.Names, joined)
		}
	}
}
