package extract

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

var (
	// expression matches what a script or a server should have replaced. A long
	// one may lack its closing braces, since texts are cut at their limit.
	expression = regexp.MustCompile(`\{\{.*?\}\}\}?|\{\{.{100,}|\{%.*?%\}|<%.*?%>|\$\{[^}]+\}|\{\$[A-Za-z][^}]*\}|%%\w+%%`)

	// loneExpression matches the result of [marked] if an expression stands by itself,
	// as in "{{title}} | Shop".
	loneExpression = regexp.MustCompile(`(^|[|–—·-] )(\x00 ?)+($|[|–—·-])`)

	expressionStarts = []string{"{{", "{%", "&lt;%", "${", "{$", "%%"}

	templating = regexp.MustCompile(`(?i)templat|šabl[oó]n|vorlage|gabarit|interpolat|placeholder|platzhalter|syntax|variab|premenn|proměnn|expression|` +
		`\b(jinja2?|liquid|mustache|handlebars|hugo|jekyll|django|twig|blade|nunjucks|smarty|angular(js)?|vue|svelte|ansible|helm|bash|javascript)\b`)
)

func hasExpression(s string) bool {
	return (strings.IndexByte(s, '{') >= 0 || strings.IndexByte(s, '%') >= 0) && expression.MatchString(s)
}

// dropUnfilled takes template expressions out of the page's texts, unless the
// page is about them.
func (r *reader) dropUnfilled(markup []byte) {
	page := &r.page
	var unfilled []*string
	note := func(s *string) {
		if hasExpression(*s) {
			unfilled = append(unfilled, s)
		}
	}
	note(&page.Title)
	note(&page.Description)
	for i := range page.Headings {
		note(&page.Headings[i].Text)
	}
	for i := range page.Links {
		link := &page.Links[i]
		note(&link.Text)
		if strings.IndexByte(link.URL, '{') >= 0 && expression.MatchString(link.URL) {
			link.URL = "about:blank" // no web link, and so dropped with the others
		}
	}
	if len(unfilled) == 0 {
		return
	}

	// A page that shows an expression as code keeps them all. One that only has a word
	// such as "template" keeps those inside a sentence: it may be a shop that sells templates.
	if quotesExpression(markup) {
		return
	}
	const opening = 2000 // bytes, in which a page has named its subject
	said := slices.Concat([]byte(page.Title+"\n"), r.words[:min(len(r.words), opening)])
	namesTemplating := templating.Match(expression.ReplaceAll(said, nil)) && !loneExpression.MatchString(marked(page.Title))
	for _, s := range unfilled {
		if text := marked(*s); !namesTemplating || loneExpression.MatchString(text) {
			*s = withoutMarks(text)
		}
	}
	page.Headings = slices.DeleteFunc(page.Headings, func(h Heading) bool { return h.Text == "" })
}

// quotesExpression reports whether the start of an expression stands in a piece of code.
func quotesExpression(markup []byte) bool {
	for _, name := range []string{"code", "pre", "tt", "kbd", "samp"} {
		for rest := markup; len(rest) > 0; {
			var code []byte
			_, rest, _ = bytes.Cut(rest, []byte("<"+name))
			if len(rest) == 0 || classes[rest[0]]&endsName == 0 {
				continue
			}
			code, rest, _ = bytes.Cut(rest, []byte("</"+name))
			if slices.ContainsFunc(expressionStarts, func(start string) bool { return bytes.Contains(code, []byte(start)) }) {
				return true
			}
		}
	}
	return false
}

// marked returns s with a zero byte, which no tidy text has, for each expression.
func marked(s string) string { return expression.ReplaceAllString(s, "\x00") }

func withoutMarks(s string) string {
	s = strings.NewReplacer("(\x00)", "", "\x00", "").Replace(s)
	if s = strings.Trim(strings.Join(strings.Fields(s), " "), " |–—·-:,/"); !isWordy(s) {
		return ""
	}
	return s
}
