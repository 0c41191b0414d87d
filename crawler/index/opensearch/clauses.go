package opensearch

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
)

// A request is a query, and how leniently it is read.
type request struct {
	query.Query
	linked    []string // the keys of the pages that other sites link to with these words
	nearNames []string // a site whose name is a typing error away from one of these is a hit
	fuzzy     bool     // a word may have typing errors
	someWords bool     // a page need not have them all
}

// What a page gains if the query names it. Words score some tens at most.
const (
	byAddress    = 100000
	byDomain     = 10000
	byName       = 1000
	byNearDomain = 40
	byNearName   = 20
	byLinks      = 8
)

// Only mostScored words count in the score, and typing errors are corrected only in a query of up
// to mostForgiven words. Each word becomes tens of clauses, and the engine allows 1,024.
const mostScored, mostForgiven = 10, 8

var weights = []string{
	"words.title^2", "words.title.forms", "words.address^1.5", "words.anchors^1.5", "words.headings", "words.description", "all.forms^0.5",
}

// clause returns the request in the engine's language.
func (r request) clause() object {
	ways := []object{
		{"bool": object{"filter": r.hasWords("all"), "should": r.score()}},
		worth(byAddress, oneOf("key", r.Address)),
		worth(byLinks, oneOf("key", r.linked...)),
	}
	if len(r.Phrases) == 0 {
		ways = append(ways, worth(byDomain, oneOf("domain", r.Names...)), worth(byName, oneOf("names", r.Names...)))
		for _, name := range r.nearNames {
			ways = append(ways, worth(byNearDomain, near("domain", name)), worth(byNearName, near("names", name)))
		}
	}
	filters, unwanted := []object{{"exists": object{"field": "site"}}}, []object{oneOf("filters", lower(r.NotSites)...)}
	if len(r.Sites) > 0 {
		filters = append(filters, oneOf("filters", lower(r.Sites)...))
	}
	for _, p := range r.NotPhrases {
		unwanted = append(unwanted, hasPhrase("all", p))
	}
	return object{"function_score": object{
		"query":              object{"bool": object{"must": anyOf(ways...), "filter": filters, "must_not": unwanted}},
		"field_value_factor": object{"field": "prior", "missing": 1},
	}}
}

func (r request) required() []query.Term {
	return slices.DeleteFunc(slices.Clone(r.Terms), func(t query.Term) bool { return t.Optional })
}

func (r request) hasWords(field string) object {
	all := []object{}
	for _, t := range r.required() {
		all = append(all, r.hasTerm(field, t))
	}
	if r.someWords {
		all = []object{anyOf(all...)}
	}
	for _, p := range r.Phrases {
		all = append(all, hasPhrase(field, p))
	}
	return allOf(all...)
}

func (r request) hasTerm(field string, t query.Term) object {
	ways := []object{oneOf(field, spellings(t)...)}
	if !t.Exact {
		ways = append(ways, object{"match": object{field + ".forms": t.Word}})
		if r.fuzzy {
			ways = append(ways, near(field, t.Word))
		}
	}
	if isPrefix(t) {
		ways = append(ways, object{"prefix": object{field: t.Word}})
	}
	for _, other := range t.Or {
		ways = append(ways, r.hasTerm(field, other))
	}
	return anyOf(ways...)
}

func spellings(t query.Term) []string {
	return slices.Concat([]string{t.Word}, t.Spellings, t.Synonyms)
}

// score weighs the words by where they stand. Every match gets a little, so that its prior counts.
func (r request) score() []object {
	var typed, synonyms []string
	parts := []object{worth(0.1, object{"match_all": object{}})}
	for _, t := range r.Terms {
		for _, t := range append([]query.Term{t}, t.Or...) {
			typed, synonyms = append(typed, t.Word), append(synonyms, t.Synonyms...)
		}
		if r.someWords && !t.Optional {
			parts = append(parts, worth(byName, r.hasTerm("all", t)))
		} else if r.fuzzy {
			parts = append(parts, near("words.title", t.Word))
		}
	}
	text := strings.Join(typed[:min(len(typed), mostScored)], " ")
	return append(parts,
		object{"multi_match": object{"query": text, "fields": weights, "type": "most_fields"}},
		worth(byLinks/2, oneOf("words.title", synonyms...)))
}

func hasPhrase(field string, p query.Phrase) object {
	var runs []object
	for _, run := range p {
		runs = append(runs, object{"match_phrase": object{field: strings.Join(run, " ")}})
	}
	return anyOf(runs...)
}

func near(field, word string) object {
	return object{"fuzzy": object{field: object{"value": word, "fuzziness": mostSlips(word), "max_expansions": 20}}}
}

func mostSlips(word string) int { return min(utf8.RuneCountInString(word)/4, 2) }

// isPrefix reports whether a term also counts as the start of longer words.
func isPrefix(t query.Term) bool { return t.Unfinished && utf8.RuneCountInString(t.Word) >= 4 }

func worth(score float64, query object) object {
	return object{"constant_score": object{"filter": query, "boost": score}}
}

func anyOf(queries ...object) object { return object{"bool": object{"should": queries}} }
func allOf(queries ...object) object { return object{"bool": object{"filter": queries}} }

func lower(texts []string) (lowered []string) {
	for _, text := range texts {
		lowered = append(lowered, strings.ToLower(text))
	}
	return lowered
}
