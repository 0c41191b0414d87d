package index

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

const (
	mostNamed = 50 // sites of one domain, under different suffixes

	// mostNamesakes is how many sites may share a name. More share only a word, such as "News" in their titles.
	mostNamesakes = 10
)

// findNamed finds the page that the query is the URL of, and the sites that it is the name or the domain of.
func (s *search) findNamed() {
	names := s.query.Names
	if address := s.query.Address; address != "" {
		// With or without the URL's own query, and the punctuation of a sentence that it was copied from.
		path, _, _ := strings.Cut(address, "?")
		s.addressed = column[place](s.txn, `
			SELECT place FROM pages JOIN entries ON page = id
			WHERE address IN (?1, ?2, ?3) ORDER BY address = ?1 DESC, address = ?2 DESC, place LIMIT 1`,
			address, strings.TrimSuffix(path, "/"), strings.TrimRight(path, "/.,;!)"))
		if !strings.ContainsAny(address, `/?:`) {
			s.addressed = append(s.addressed, s.homesWith(nameKey, address)...)
		}
	}
	if s.named = s.homesWith(nameKey, names...); len(s.named) > 0 {
		s.byDomain = s.homesWith(domainKey, names...)
	}
	if len(s.named) > len(s.byDomain)+mostNamesakes {
		s.named = s.byDomain
	}
}

// partlyNamed returns the home pages of the sites whose name, or whose domain, is a part of the query.
func (s *search) partlyNamed(key func(name string) string) []place {
	if len(s.required()) < 2 {
		return nil
	}
	var names []string
	for _, t := range s.query.Terms {
		if !t.Optional {
			names = append(names, t.Word)
		}
		names = append(names, t.Spellings...)
	}
	slices.Sort(names)
	return s.homesWith(key, slices.Compact(names)...)
}

// leadingNamed returns the home pages of the sites whose domain the query begins with.
func (s *search) leadingNamed() []place {
	var names, start []string
	for _, t := range s.query.Terms[:len(s.query.Terms)-1] {
		if start = append(start, t.Word); !t.Optional {
			names = append(names, strings.Join(start, ""))
		}
	}
	return s.homesWith(domainKey, names...)
}

// isHosted reports whether a site is under a company's suffix, as ann.github.io is.
func isHosted(site string) bool {
	suffix, isICANN := publicsuffix.PublicSuffix(site)
	return !isICANN && strings.Contains(suffix, ".")
}

// namedByKnownWords returns the home pages of the sites that the query names, but for the words that no page has.
func (s *search) namedByKnownWords() []place {
	var name strings.Builder
	for i, t := range s.terms {
		if len(t.Forms) > 0 {
			name.WriteString(s.query.Terms[i].Word)
		}
	}
	if homes := s.homesWith(nameKey, name.String()); len(homes) <= mostNamesakes {
		return homes
	}
	return nil
}

// homesWith returns the home pages that have the key of any of some names.
func (s *search) homesWith(key func(name string) string, names ...string) []place {
	// Most words are no names, and the vocabulary tells that faster than the word index.
	return s.places(mostNamed, anyOf(each(s.lookUpAll(each(names, nameKey)), func(name guess) match {
		return phrase(key(strings.TrimPrefix(name.text, nameKey(""))))
	})))
}
