package index

import (
	"maps"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
	"github.com/lohisoft/lohibot/crawler/index/internal/rank"
)

// A match is an expression in FTS5's query language.
type match string

// nothing matches no page, because no word has an underscore.
const nothing match = `"_"`

// phrase matches words that follow each other. No word or key has a quote in it.
func phrase(words ...string) match { return match(`"` + strings.Join(words, " ") + `"`) }

func anyOf(matches []match) match { return join(matches, " OR ") }
func allOf(matches []match) match { return join(matches, " AND ") }

func join(matches []match, operator string) match {
	if len(matches) == 0 {
		return nothing
	}
	return match("(" + strings.Join(each(matches, func(m match) string { return string(m) }), operator) + ")")
}

func (m match) in(columns string) match {
	if m == nothing {
		return m
	}
	return "({" + match(columns) + "}: " + m + ")"
}

func each[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = convert(v)
	}
	return converted
}

func forms(t rank.Term) match {
	return anyOf(each(slices.Sorted(maps.Keys(t.Forms)), func(word string) match { return phrase(word) }))
}

// everyWord matches the pages that have all the terms, and one at least in a column of their own.
// So what a page only inherits from its site is not enough.
func everyWord(terms []rank.Term, column string) []match {
	all := each(terms, forms)
	switch len(terms) {
	case 0:
		return nil
	case 1:
		return []match{all[0].in(column)}
	}
	return append(all, anyOf(all).in(column))
}

// restrict adds the query's operators to what a page must have.
func restrict(q query.Query, wanted ...match) match {
	onPage := func(either query.Phrase) match {
		return anyOf(each(either, func(run []string) match { return phrase(run...) })).in("own host")
	}
	onSite := func(filter string) match { return phrase(siteKey(filter)) }
	wanted = slices.Concat(wanted, each(q.Phrases, onPage))
	if len(q.Sites) > 0 {
		wanted = append(wanted, anyOf(each(q.Sites, onSite)))
	}
	if unwanted := slices.Concat(each(q.NotPhrases, onPage), each(q.NotSites, onSite)); len(unwanted) > 0 {
		return allOf(wanted) + " NOT " + anyOf(unwanted)
	}
	return allOf(wanted)
}
