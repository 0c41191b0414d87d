package show

import (
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/index/find"
	"github.com/lohisoft/lohibot/crawler/index/internal/words"
)

// Wanted is the set of the words that count for a query, as [words.Split] spells them.
type Wanted map[string]bool

type span struct{ start, end int }

func (w Wanted) isIn(text string) bool { return len(w.locate(text)) > 0 }

// mark cuts a text where its wanted words begin and end.
func (w Wanted) mark(text string) (marked find.Text) {
	done := 0
	for _, r := range w.locate(text) {
		marked = append(marked, find.Span{Text: text[done:r.start]}, find.Span{Text: text[r.start:r.end], Matched: true})
		done = r.end
	}
	return slices.DeleteFunc(append(marked, find.Span{Text: text[done:]}), func(s find.Span) bool { return s.Text == "" })
}

// locate returns where the wanted words stand in text, in order and without overlaps.
func (w Wanted) locate(text string) (found []span) {
	add := func(start, end int) {
		if last := len(found) - 1; last >= 0 && start <= found[last].end {
			found[last] = span{min(found[last].start, start), max(found[last].end, end)}
		} else {
			found = append(found, span{start, end})
		}
	}
	var before span
	for start, end := range words.Runs(text) {
		run := text[start:end]
		switch {
		case strings.ContainsFunc(run, words.IsUnspaced):
			w.findUnspaced(run, func(from, to int) { add(start+from, start+to) })
		case before.end > 0 && text[before.end:start] == "-" && w.has(text[before.start:before.end]+run): // e-shop
			add(before.start, end)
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
		before = span{start, end}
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
