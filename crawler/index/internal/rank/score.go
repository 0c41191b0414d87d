package rank

import "math"

// How much a word on a page counts for a word of the query.
const (
	Exact       = 1.0
	OtherForm   = 0.75
	Synonym     = 0.7
	Compound    = 0.6 // it ends with the query's word: a Kinderfahrrad is a Fahrrad
	Part        = 0.5 // one of the two begins with the other
	Translation = 0.4 // a synonym in a language that the visitor may not read
)

// A Term is a word of the query, as the index knows it.
type Term struct {
	Forms      map[string]float64 // the words that count for it, and how much
	Pages      int                // about how many have it
	ExactPages int                // and how many as it was typed
	Optional   bool
}

// Rarity returns how telling the term is in an index of so many pages.
func (t Term) Rarity(pages int) float64 {
	rarity := math.Log(2 + float64(pages)/float64(max(t.Pages, 1)))
	if t.Optional {
		return rarity / 5
	}
	return rarity
}

// A Score says how well a page answers a query. Only words that are not optional are counted.
type Score struct {
	Value   float64
	Words   int // of the query, that the page or its site has
	Exact   int // of these, as they were typed
	Telling int // of these, in a place that says more than a description does

	HasOwn      bool // a word is the page's own, and not only its site's
	IsProminent bool // each word stands as typed in a title, a link, the address or a place of that weight
	NamesSite   bool // a word is in the site's domain or motto, or in the title or first heading of its home page
	IsOnTopic   bool // the words that do not name the site weigh as much as in the page's title
	IsDescribed bool // it is a home page, and several words all describe its site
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

const (
	describedBonus = 1.4 // for a home page that IsDescribed, as the query then means the whole site
	leastOnTopic   = 7   // the weight of a word in a short title, or in a link and the path
)

// Score scores a page.
func (s Scorer) Score(c Candidate) Score {
	onPage, onSite := s.match(c.Weights), s.match(c.Inherited)
	score := s.judgeTopic(onPage, onSite, c.IsHome)
	if c.IsHome {
		described, _ := s.count(onSite, onSite)
		score.IsDescribed = described > 1 && described == s.required
		clear(onSite) // a home page's own weights already include its site's
	}
	if score.IsDescribed {
		c.Prior *= describedBonus
	}
	score.Words, score.Exact = s.count(onPage, onSite)

	// The site's words count as far as the page is itself about something in the query.
	siteShare := 0.0
	for i, m := range onPage {
		if !s.terms[i].Optional {
			siteShare = max(siteShare, min(1, 2*saturate(m.weight)))
		}
	}
	score.HasOwn = siteShare > 0
	score.Value = c.Prior / 1000 // orders the pages when there are no words, as after a lone site:
	for i, page := range onPage {
		score.Value += c.Prior * s.rarity[i] * max(page.value(), onSite[i].value()*siteShare)
	}
	return score
}

// judgeTopic says where the words stand. Those that do not name the site are the query's topic.
func (s Scorer) judgeTopic(onPage, onSite []match, isHome bool) Score {
	inPassing := fieldWeights[description]
	if isHome {
		inPassing += inHomeSummary
	}
	score := Score{IsProminent: true}
	var topicWords, topicWeight float64
	for i, t := range s.terms {
		if t.Optional {
			continue
		}
		page, site := onPage[i], onSite[i]
		if page.exactWeight < leastBest && site.exactWeight < inHomeHeading {
			score.IsProminent = false
		}
		if page.weight > page.closeness*inPassing || site.weight > site.closeness*inHomeSummary {
			score.Telling++
		}
		if site.weight >= inHomeHeading {
			score.NamesSite = true
		} else if page.weight+site.weight > 0 {
			topicWords++
			topicWeight += page.weight
		}
	}
	score.IsOnTopic = topicWords > 0 && topicWeight/topicWords >= leastOnTopic
	return score
}

// count returns how many words the page or its site has, and how many of them as they were typed.
func (s Scorer) count(onPage, onSite []match) (words, exact int) {
	for i, t := range s.terms {
		closeness := max(onPage[i].closeness, onSite[i].closeness)
		if !t.Optional && closeness > 0 {
			words++
		}
		if !t.Optional && closeness == Exact {
			exact++
		}
	}
	return words, exact
}

// A match is what a page has of one term.
type match struct {
	weight      float64 // of all its forms
	exactWeight float64 // of those that are Exact
	closeness   float64 // of the closest
}

func (m *match) add(weight, closeness float64) {
	m.weight += weight * closeness
	m.closeness = max(m.closeness, closeness)
	if closeness == Exact {
		m.exactWeight += weight
	}
}

func (m *match) value() float64 { return m.closeness * saturate(m.weight) }

func (s Scorer) match(w Weights) []match {
	matches := make([]match, len(s.terms))
	for word, weight := range w.Words() {
		for _, i := range s.uses[word] {
			matches[i].add(weight.value(), s.terms[i].Forms[word])
		}
	}
	return matches
}

// saturate keeps one word, however weighty, from making up for the lack of another.
func saturate(weight float64) float64 { return weight / (weight + 6) }
