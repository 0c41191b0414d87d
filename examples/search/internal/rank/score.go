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
	terms  []Term
	rarity []float64
	uses   map[string][]int // the terms that a word counts for
}

// NewScorer prepares for a search in an index of so many pages.
func NewScorer(terms []Term, pages int) Scorer {
	s := Scorer{terms: terms, uses: map[string][]int{}}
	for i, t := range terms {
		s.rarity = append(s.rarity, t.Rarity(pages))
		for word := range t.Forms {
			s.uses[word] = append(s.uses[word], i)
		}
	}
	return s
}

// Score scores a page by its entry's weights and prior, and by what it inherits, which is nothing for a home page.
func (s Scorer) Score(own, inherited Weights, prior float64) Score {
	onPage, onSite := s.match(own), s.match(inherited)

	// The site's words count as far as the page is itself about something in the query.
	aboutness := 0.0
	for i, m := range onPage {
		if !s.terms[i].Optional {
			aboutness = max(aboutness, min(1, 2*saturate(m.weight)))
		}
	}
	// The prior alone orders the pages when there are no words, as after a lone site:.
	score := Score{HasOwn: aboutness > 0, Value: prior / 1000}
	for i, t := range s.terms {
		page, site := onPage[i], onSite[i]
		score.Value += prior * s.rarity[i] * max(page.value(0), site.value(0)*aboutness, page.value(site.weight*aboutness))
		if closeness := max(page.closeness, site.closeness); !t.Optional && closeness > 0 {
			score.Words++
			if closeness == Exact {
				score.Exact++
			}
		}
	}
	return score
}

// A match is what a page has of one term.
type match struct {
	weight    float64 // of all its forms
	closeness float64 // of the closest
}

func (m match) value(more float64) float64 { return m.closeness * saturate(m.weight+more) }

func (s Scorer) match(w Weights) []match {
	matches := make([]match, len(s.terms))
	for word, weight := range w.All() {
		for _, i := range s.uses[word] {
			closeness := s.terms[i].Forms[word]
			matches[i] = match{matches[i].weight + weight*closeness, max(matches[i].closeness, closeness)}
		}
	}
	return matches
}

// saturate keeps one word, however weighty, from making up for the lack of another.
func saturate(weight float64) float64 { return weight / (weight + 6) }
