package show

import (
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

// Wanted is the set of the words that count for a query, as [words.Split] spells them.
type Wanted map[string]bool

// A Range is the bytes of a text from Start up to End.
type Range struct{ Start, End int }

// IsIn reports whether text has a wanted word.
func (w Wanted) IsIn(text string) bool { return len(w.Find(text)) > 0 }

// Find returns where the wanted words stand in text, in order and without overlaps.
func (w Wanted) Find(text string) (found []Range) {
	add := func(start, end int) {
		if last := len(found) - 1; last >= 0 && start <= found[last].End {
			found[last] = Range{min(found[last].Start, start), max(found[last].End, end)}
		} else {
			found = append(found, Range{start, end})
		}
	}
	var before Range
	for start, end := range words.Runs(text) {
		run := text[start:end]
		switch {
		case strings.ContainsFunc(run, words.IsUnspaced):
			w.findUnspaced(run, func(from, to int) { add(start+from, start+to) })
		case before.End > 0 && text[before.End:start] == "-" && w.has(text[before.Start:before.End]+run): // e-shop
			add(before.Start, end)
		default:
			at, known := start, len(found)
			for part := range strings.SplitSeq(words.Unglue(run), " ") {
				if part != run && w.has(part) {
					add(at, at+len(part))
				}
				at += len(part)
			}
			if len(found) == known && w.has(run) {
				add(start, end)
			}
		}
		before = Range{start, end}
	}
	return found
}

func (w Wanted) has(run string) bool {
	return slices.ContainsFunc(words.Spellings(run), func(spelling []string) bool { return len(spelling) > 0 && w[spelling[0]] })
}

// findUnspaced reports the wanted characters, pairs of characters and Latin words in a run that has no spaces.
func (w Wanted) findUnspaced(run string, report func(start, end int)) {
	var cuts []int
	wasUnspaced := true
	for i, r := range run {
		if wasUnspaced || words.IsUnspaced(r) {
			cuts = append(cuts, i)
		}
		wasUnspaced = words.IsUnspaced(r)
	}
	cuts = append(cuts, len(run))
	for i, start := range cuts {
		for _, end := range cuts[i+1 : min(i+3, len(cuts))] {
			if split := words.Split(run[start:end]); len(split) == 1 && w[split[0]] {
				report(start, end)
			}
		}
	}
}
