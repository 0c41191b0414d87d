package placeholder

import (
	"html"
	"slices"
	"strings"
)

// A wording is what a page says, in lower case.
type wording struct {
	titles   []string // the parts of its title, of which one is usually the site's name
	headings []string // but for those that are links
	leads    []string // its h1s, or else its first heading
	text     string   // a block to a line
}

var titleSeparator = lazily(`\s*[|»›·•]\s*| [-–—/:]+ `)

func wordingOf(p Page) wording {
	w := wording{titles: titleSeparator().Split(lower(p.Title), -1), text: plain(p.Text)}
	for _, h := range p.Headings {
		if h.IsLink {
			continue
		}
		w.headings = append(w.headings, lower(h.Text))
		if h.IsH1 {
			w.leads = append(w.leads, lower(h.Text))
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
		if clause = strings.Trim(strings.Join(strings.Fields(clause), " "), "()[]!. "); clause != "" {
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
func linesWith(text string, words []string) (lines []string) {
	for line := range strings.Lines(text) {
		if containsAny(line, words) {
			lines = append(lines, line)
		}
	}
	return lines
}
