package placeholder

import (
	"html"
	"slices"
	"strings"
	"sync"

	"github.com/lohisoft/lohibot/internal/keywords"
)

// A wording is what a page says, in lower case.
type wording struct {
	title    string
	headings []string      // but for those that are links
	leads    []string      // its h1s, or else its first heading
	text     func() string // a block to a line; most pages are judged without it
}

var titleSeparator = lazily(`\s*[|»›·•]\s*| [-–—/:]+ `)

// titles returns the parts of the title, of which one is usually the site's name.
func (w wording) titles() []string { return titleSeparator().Split(w.title, -1) }

// leadsWith reports whether the title or a lead holds any of the words.
func (w wording) leadsWith(words *keywords.Set) bool {
	return words.In(w.title) || slices.ContainsFunc(w.leads, words.In)
}

func wordingOf(p Page) wording {
	w := wording{title: lower(p.Title), text: sync.OnceValue(func() string { return plain(p.Text) })}
	for _, h := range p.Headings {
		if h.IsLink {
			continue
		}
		text := lower(h.Text)
		w.headings = append(w.headings, text)
		if h.IsH1 {
			w.leads = append(w.leads, text)
		}
	}
	if len(w.leads) == 0 && len(w.headings) > 0 {
		w.leads = w.headings[:1]
	}
	return w
}

// plain returns the start of a text, which is all that a placeholder needs.
func plain(text []byte) string {
	return strings.ReplaceAll(lower(html.UnescapeString(string(text[:min(len(text), longText)]))), "\u00a0", " ")
}

// clauses cuts s at its punctuation.
func clauses(s string) (found []string) {
	for _, clause := range sentenceEnd.Split(s, -1) {
		if clause = strings.Trim(strings.Join(strings.Fields(clause), " "), "()[]!.: "); clause != "" {
			found = append(found, clause)
		}
	}
	return found
}

// anyClause reports whether p matches a clause of one of the texts.
func (p pattern) anyClause(texts ...string) bool {
	return slices.ContainsFunc(texts, func(s string) bool { return slices.ContainsFunc(clauses(s), p.matches) })
}

// linesWith returns the lines of text that hold any of the words.
func linesWith(text string, words *keywords.Set) (lines []string) {
	for line := range strings.Lines(text) {
		if words.In(line) {
			lines = append(lines, line)
		}
	}
	return lines
}
