package index

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/lohisoft/lohibot/crawler/index/internal/query"
)

const (
	mostNamed      = 50 // home pages returned for a name, such as luna.sk and luna.cz
	longestLeading = 5  // words in a site's name at the start of a longer query

	// mostNamesakes is how many sites may share a name. If more do, it is just a common word, such as "News".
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
	s.named = s.homesWith(nameKey, names...)
	for _, name := range names { // "the sun" means thesun.example, and only failing that sun.example
		if len(s.named) > 0 && len(s.byDomain) == 0 {
			s.byDomain = s.homesWith(domainKey, name)
		}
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

// findLeading finds the sites whose name begins the query, as in "luna menu". The longest name
// wins. It must be a site's domain, or a name that only one site has in its title.
func (s *search) findLeading() {
	if len(s.required()) < 2 || len(s.addressed)+len(s.named) > 0 {
		return
	}
	typed := each(s.query.Terms, func(t query.Term) string { return t.Word })
	for n := min(len(typed)-1, longestLeading); n > 0; n-- {
		if last := s.query.Terms[n-1]; last.Optional || last.Or != nil {
			continue
		}
		name := strings.Join(typed[:n], "")
		homes := s.homesWith(domainKey, name)
		isDomain := len(homes) > 0
		if !isDomain {
			if homes = s.homesWith(nameKey, name); len(homes) != 1 {
				continue
			}
		}
		if n > 1 || !s.beginsOrdinarily(typed, isDomain) {
			s.leading, s.leadingWords, s.leadsByDomain = homes, n, isDomain
		}
		return
	}
}

// beginsOrdinarily reports whether the first word is meant as an ordinary word, although it is a
// site's name. That is so if it is common, or if the rest is a domain and the likelier name, as in
// "hotel javor".
func (s *search) beginsOrdinarily(typed []string, isDomain bool) bool {
	const leastPages, oneIn, times = 100, 50, 10
	pages := s.terms[0].ExactPages
	if pages >= max(leastPages, s.size/oneIn) {
		return true
	}
	rarest := max(1, slices.MinFunc(s.required(), byPages).Pages)
	return (!isDomain || pages >= times*rarest) && s.isDomain(strings.Join(typed[1:], ""))
}

func (s *search) isDomain(name string) bool { return len(s.homesWith(domainKey, name)) > 0 }

// isHosted reports whether a site is under a company's suffix, as ann.github.io is.
func isHosted(site string) bool {
	suffix, isICANN := publicsuffix.PublicSuffix(site)
	return !isICANN && strings.Contains(suffix, ".")
}

// namedByKnownWords returns the home pages of the sites that the query names once its unknown words
// are left out.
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

// homesWith returns the home pages of the sites that have any of the names. Pass domainKey to match
// only domains, or nameKey to match names in titles too.
func (s *search) homesWith(key func(name string) string, names ...string) []place {
	// Most words are no names, and the vocabulary tells that faster than the word index.
	return s.places(mostNamed, anyOf(each(s.lookUpAll(each(names, nameKey)), func(name guess) match {
		return phrase(key(strings.TrimPrefix(name.text, nameKey(""))))
	})))
}
