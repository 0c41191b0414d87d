package extract

import (
	"bytes"
	"iter"
	"slices"
	"testing"
)

// runsWithOneByte yields runs of a filler, of many lengths, with each byte in each place.
func runsWithOneByte(filler byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for _, length := range []int{1, 7, 8, 9, 15, 16, 17, 47, 48, 49} {
			for place := range length {
				for c := range 256 {
					run := bytes.Repeat([]byte{filler}, length)
					run[place] = byte(c)
					if !yield(run) {
						return
					}
				}
			}
		}
	}
}

func TestEightAtATimeFindsWhatOneAtATimeDoes(t *testing.T) {
	for _, filler := range []byte("a \n\x00!#\x80\xff") {
		for b := range runsWithOneByte(filler) {
			if got, want := skipIndent(b, 0), skipSpace(b, 0); got != want {
				t.Fatalf("skipIndent(%q) = %d, want %d", b, got, want)
			}
			if got, want := pastNear(b, 1, '"'), past(b, 1, '"'); got != want {
				t.Fatalf("pastNear(%q) = %d, want %d", b, got, want)
			}
			if got, want := mayNeedDecoding(b), slices.Contains(b, '&') || slices.Min(b) < ' '; got != want {
				t.Fatalf("mayNeedDecoding(%q) = %t, want %t", b, got, want)
			}
		}
	}
}

func TestOnlyTheSameNameGivesTheSameNumber(t *testing.T) {
	want, _ := packName([]byte("aaa>text"), 0)
	for b := range runsWithOneByte('a') {
		packed, end := packName(append(append([]byte("aa"), b...), ">and text"...), 0)
		if end > len(b)+2 || end > skipUntil(b, 0, endsName|equals)+2 {
			t.Fatalf("after aa, the packing runs over the end of the name in %q", b)
		}
		if isSame := end == 3 && lower(b[0]) == 'a'; (packed == want) != isSame {
			t.Fatalf("after aa, %q gives %#x, and aaa %#x", b, packed, want)
		}
	}
}
