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

// All yields each word and its weight.
func (w Weights) All() iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for rest := string(w); rest != ""; {
			var word, number string
			word, rest, _ = strings.Cut(rest, ":")
			number, rest, _ = strings.Cut(rest, " ")
			tenths, _ := strconv.Atoi(number) // pack wrote it
			if !yield(word, float64(tenths)/10) {
				return
			}
		}
	}
}
