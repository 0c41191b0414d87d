package rank

import "math"

// How much a word on a page counts for a word of the query.
const (
	Exact     = 1.0
	OtherForm = 0.75
	Completed = 0.5 // the query's word is its beginning
)

// A Term is a word of the query, as the index knows it.
type Term struct {
	Forms    map[string]float64 // the words that count for it, and how much
	Pages    int                // about how many have it
	Optional bool
}

// Rarity returns how telling the term is in an index of so many pages.
func (t Term) Rarity(pages int) float64 {
	rarity := math.Log(2 + float64(pages)/float64(max(t.Pages, 1)))
	if t.Optional {
		return rarity / 5
	}
	return rarity
}

// A Score says how well a page answers a query.
type Score struct {
	Words  int  // that it has, of those that are not optional
	Exact  int  // of these, as they were typed
	HasOwn bool // one of them is its own, and not only its site's
	Value  float64
}

// A Scorer scores pages for one query.
type Scorer struct {
	terms    []Term
	required int // how many are not optional
	rarity   []float64
	uses     map[string][]int // the terms that a word counts for
}

// NewScorer prepares for a search in an index of so many pages.
func NewScorer(terms []Term, pages int) Scorer {
	s := Scorer{terms: terms, uses: map[string][]int{}}
	for i, t := range terms {
		s.rarity = append(s.rarity, t.Rarity(pages))
		if !t.Optional {
			s.required++
		}
		for word := range t.Forms {
			s.uses[word] = append(s.uses[word], i)
		}
	}
	return s
}

// A Candidate is what the index has stored of a page's entry and its site's profile.
type Candidate struct {
	Weights, Inherited Weights
	Prior              float64
	IsHome             bool
}

// describedBonus lifts a home page when several words all describe its site. Then the site is meant, and no page in it.
const describedBonus = 1.4

// Score scores a page.
func (s Scorer) Score(c Candidate) Score {
	onPage, onSite := s.match(c.Weights), s.match(c.Inherited)
	if c.IsHome {
		if n := s.count(onSite); n.Words > 1 && n.Words == s.required {
			c.Prior *= describedBonus
		}
		clear(onSite) // its own weights have all that it says of the site
	}

	// The site's words count as far as the page is itself about something in the query.
	aboutness := 0.0
	for i, m := range onPage {
		if !s.terms[i].Optional {
			aboutness = max(aboutness, min(1, 2*saturate(m.weight)))
		}
	}
	score := s.count(onPage, onSite)
	score.HasOwn = aboutness > 0
	score.Value = c.Prior / 1000 // orders the pages when there are no words, as after a lone site:
	for i, page := range onPage {
		site := onSite[i]
		score.Value += c.Prior * s.rarity[i] * max(page.value(), site.value()*aboutness)
	}
	return score
}

// count counts the words that are found in any of some places.
func (s Scorer) count(places ...[]match) (score Score) {
	for i, t := range s.terms {
		closeness := 0.0
		for _, matches := range places {
			closeness = max(closeness, matches[i].closeness)
		}
		if !t.Optional && closeness > 0 {
			score.Words++
		}
		if !t.Optional && closeness == Exact {
			score.Exact++
		}
	}
	return score
}

// A match is what a page has of one term.
type match struct {
	weight    float64 // of all its forms
	closeness float64 // of the closest
}

func (m match) value() float64 { return m.closeness * saturate(m.weight) }

func (s Scorer) match(w Weights) []match {
	matches := make([]match, len(s.terms))
	for word, weight := range w.Words() {
		for _, i := range s.uses[word] {
			closeness := s.terms[i].Forms[word]
			matches[i] = match{matches[i].weight + weight.value()*closeness, max(matches[i].closeness, closeness)}
		}
	}
	return matches
}

// saturate keeps one word, however weighty, from making up for the lack of another.
func saturate(weight float64) float64 { return weight / (weight + 6) }
