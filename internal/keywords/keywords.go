// Package keywords tells in one pass whether a text holds any of many words. It
// spares most texts the regular expressions, which are far slower.
package keywords

import "strings"

// startLen is how many bytes of a word it is looked up by.
const startLen = 3

// A Set is a fixed list of words.
type Set struct {
	mayStart [1024]bool // by the slot of a start; this is quicker than the map
	byStart  map[string][]string
}

// New returns the set of words, each of which must have three bytes at least.
func New(words ...string) *Set {
	s := &Set{byStart: map[string][]string{}}
	for _, word := range words {
		s.mayStart[slot(word)] = true
		s.byStart[word[:startLen]] = append(s.byStart[word[:startLen]], word)
	}
	return s
}

// Fields is [New] for words with white space between them.
func Fields(words string) *Set { return New(strings.Fields(words)...) }

// In reports whether one of the words is in text, also as a part of a longer word.
func (s *Set) In(text string) bool {
	for ; len(text) >= startLen; text = text[1:] {
		if !s.mayStart[slot(text)] {
			continue
		}
		for _, word := range s.byStart[text[:startLen]] {
			if strings.HasPrefix(text, word) {
				return true
			}
		}
	}
	return false
}

func slot(start string) uint {
	return (uint(start[0])*121 + uint(start[1])*11 + uint(start[2])) % uint(len(Set{}.mayStart))
}
