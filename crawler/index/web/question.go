package web

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
)

const (
	perPage = 10
	maxPage = 1000
)

type question struct {
	Text    string
	Page    int // from 1
	asTyped bool
}

func parseQuestion(rawQuery string) (question, *problem) {
	values, p := parseValues(rawQuery)
	if p != nil {
		return question{}, p
	}
	q := question{Text: typed(values.Get("q"), query.MaxBytes)}
	q.asTyped, _ = strconv.ParseBool(values.Get("as_typed")) // an unreadable value means false
	page, err := strconv.Atoi(cmp.Or(values.Get("page"), "1"))
	if err != nil || page < 1 || page > maxPage {
		return q, errPage
	}
	q.Page = page
	return q, nil
}

// parameters is the reverse of parseQuestion. It returns pairs of name and value.
func (q question) parameters() []string {
	pairs := []string{"q", q.Text}
	if q.asTyped {
		pairs = append(pairs, "as_typed", "1")
	}
	if q.Page > 1 {
		pairs = append(pairs, "page", strconv.Itoa(q.Page))
	}
	return pairs
}

func (q question) onPage(page int) question {
	q.Page = page
	return q
}

func (q question) offset() int { return (q.Page - 1) * perPage }

func parseValues(rawQuery string) (url.Values, *problem) {
	values, err := url.ParseQuery(strings.ReplaceAll(rawQuery, ";", "%3B"))
	if err != nil {
		return nil, errAddress
	}
	return values, nil
}

// typed makes a visitor's text valid UTF-8, so that it can go back into the page and its links. It
// cuts a long text just past maxBytes, so that later code still sees that it was too long.
func typed(text string, maxBytes int) string {
	text = strings.TrimSpace(strings.ToValidUTF8(text, " "))
	return strings.ToValidUTF8(text[:min(len(text), maxBytes+utf8.UTFMax)], "")
}
