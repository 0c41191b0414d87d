package rank

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Weights are words and what each weighs, in tenths: "kava:96 luna:40 ". They
// stay in this form, because a search reads hundreds and needs little of each.
type Weights string

func pack(weights map[string]float64) Weights {
	var b []byte
	for _, word := range slices.Sorted(maps.Keys(weights)) {
		b = append(append(b, word...), ':')
		b = append(strconv.AppendInt(b, int64(math.Ceil(10*weights[word])), 10), ' ')
	}
	return Weights(b)
}

// Words yields each word, and its weight still as text. A search needs few of the weights, and
// parses only those.
func (w Weights) Words() iter.Seq2[string, tenths] {
	return func(yield func(string, tenths) bool) {
		for rest := string(w); rest != ""; {
			colon := strings.IndexByte(rest, ':')
			end := colon + strings.IndexByte(rest[colon:], ' ')
			if !yield(rest[:colon], tenths(rest[colon+1:end])) {
				return
			}
			rest = rest[end+1:]
		}
	}
}

type tenths string

func (t tenths) value() float64 {
	n, _ := strconv.Atoi(string(t)) // pack wrote it
	return float64(n) / 10
}
