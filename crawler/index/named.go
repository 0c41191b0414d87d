package index

import (
	"slices"
	"strings"
)

const mostNamed = 50 // sites of one name

// addressed returns the page that the query is the URL of, with or without
// the URL's own query, and the punctuation of a sentence that it was copied from.
func (s *search) addressed() []place {
	if s.query.Address == "" {
		return nil
	}
	path, _, _ := strings.Cut(s.query.Address, "?")
	return column[place](s.txn, `
		SELECT place FROM pages JOIN entries ON page = id
		WHERE address IN (?1, ?2, ?3) ORDER BY address = ?1 DESC, address = ?2 DESC, place LIMIT 1`,
		s.query.Address, strings.TrimSuffix(path, "/"), strings.TrimRight(path, "/.,;!)"))
}

// named returns the home pages of the sites that the query is the name or the domain of.
func (s *search) named() []place {
	names := s.query.Names
	if s.query.Address != "" && !strings.ContainsAny(s.query.Address, `/?:`) {
		names = append(slices.Clone(names), s.query.Address)
	}
	return s.homesNamed(names)
}

// partlyNamed returns the home pages of the sites whose name is a part of the query.
func (s *search) partlyNamed() []place {
	if s.partial || len(s.required()) < 2 {
		return nil
	}
	var names []string
	for _, t := range s.query.Terms {
		names = append(append(names, t.Word), t.Spellings...)
	}
	return s.homesNamed(names)
}

func (s *search) homesNamed(names []string) []place {
	return s.places(mostNamed, anyOf(each(names, func(name string) match { return phrase(nameKey(name)) })))
}
