package harvest

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

const maxAnchors = 50

// An anchor is a text by which pages link to one target.
type anchor struct {
	text string
	from []int // the pages that use it
}

// joinAnchors fills in the Anchors and Internal of pages, where pages[i] is made from kept[i].
func (h *Harvest) joinAnchors(kept []*page, pages []Page) {
	type slot struct {
		target int
		text   string
	}
	targets, anchors, slots := h.targets(pages), make([][]*anchor, len(pages)), map[slot]*anchor{}
	for from, p := range kept {
		for number := range p.anchors.numbers() {
			key, text := h.anchors.get(number)
			for _, target := range targets[urlKey(key)] {
				if target == from {
					continue
				}
				a := slots[slot{target, string(text)}]
				if a == nil {
					a = &anchor{text: string(text)}
					slots[slot{target, a.text}], anchors[target] = a, append(anchors[target], a)
				}
				if len(a.from) == 0 || a.from[len(a.from)-1] != from {
					a.from = append(a.from, from)
				}
			}
		}
	}
	for target, all := range anchors {
		for _, a := range mostTelling(slices.DeleteFunc(all, func(a *anchor) bool { return saysNothing(a.text) })) {
			pages[target].Anchors = append(pages[target].Anchors, a.text)
			for _, from := range a.from {
				pages[from].Internal = append(pages[from].Internal, Link{To: pages[target].URL, Text: a.text})
			}
		}
	}
}

// mostTelling returns all the anchors if they fit a record. Otherwise words
// come before numbers and addresses, and then the texts that most pages use.
func mostTelling(anchors []*anchor) []*anchor {
	if len(anchors) <= maxAnchors {
		return anchors
	}
	slices.SortStableFunc(anchors, func(a, b *anchor) int {
		return cmp.Or(wordiness(b.text)-wordiness(a.text), len(b.from)-len(a.from))
	})
	return anchors[:maxAnchors]
}

// wordiness is 2 for words, 1 for words with a number, such as "Section 4.2",
// and 0 for a text that has no word or is an address.
func wordiness(text string) int {
	letters := 0
	for _, r := range text {
		if unicode.IsLetter(r) {
			letters++
		}
	}
	switch {
	case letters < 2, strings.Contains(text, "://"):
		return 0
	case strings.ContainsFunc(text, unicode.IsDigit):
		return 1
	}
	return 2
}
