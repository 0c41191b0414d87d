package web

import (
	"cmp"
	"fmt"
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

// A question is what a request asks for.
type question struct {
	Text string
	Page int // from 1
}

func parseQuestion(rawQuery string) (question, error) {
	values, err := parseValues(rawQuery)
	if err != nil {
		return question{}, err
	}
	q := question{Text: typed(values.Get("q"))}
	page, err := strconv.Atoi(cmp.Or(values.Get("page"), "1"))
	if err != nil || page < 1 || page > maxPage {
		return q, fmt.Errorf("page must be a whole number from 1 to %d", maxPage)
	}
	q.Page = page
	return q, nil
}

func parseValues(rawQuery string) (url.Values, error) {
	values, err := url.ParseQuery(strings.ReplaceAll(rawQuery, ";", "%3B"))
	if err != nil {
		return nil, fmt.Errorf("the address is malformed: %w", err)
	}
	return values, nil
}

// typed makes text fit to go back into the page and its links. It keeps only
// enough for the index to see that it was too long.
func typed(text string) string {
	text = strings.TrimSpace(strings.ToValidUTF8(text, " "))
	return strings.ToValidUTF8(text[:min(len(text), query.MaxBytes+utf8.UTFMax)], "")
}

func (q question) offset() int { return (q.Page - 1) * perPage }

// link returns the query string for another page of the same search.
func (q question) link(page int) string {
	return fmt.Sprintf("?q=%s&page=%d", url.QueryEscape(q.Text), page)
}
