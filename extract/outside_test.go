package extract

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/internal/outside"
)

// gist is how texts are compared: without white space, on the first 150 characters.
func gist(s string) string { return fmt.Sprintf("%.150s", strings.Join(strings.Fields(s), "")) }

func TestOutsidePages(t *testing.T) {
	pages := outside.Pages(t)
	rightHeadings := 0
	for _, want := range pages {
		got, err := Parse(bytes.NewReader(want.HTML), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if gist(got.Title) != gist(want.Title) || gist(got.Description) != gist(want.Description) {
			t.Errorf("%s: got %q and %q, want %q and %q", want.File, got.Title, got.Description, want.Title, want.Description)
		}
		if got.SignIn || got.Challenge != "" {
			t.Errorf("%s is taken for a wall", want.File)
		}
		var gotHeadings, wantHeadings []string
		for _, h := range got.Headings {
			gotHeadings = append(gotHeadings, fmt.Sprint(h.Level, gist(h.Text)))
		}
		for _, h := range want.Headings[:min(len(want.Headings), maxHeadings)] {
			wantHeadings = append(wantHeadings, fmt.Sprint(h.Level, gist(h.Text)))
		}
		if slices.Equal(gotHeadings, wantHeadings) {
			rightHeadings++
		} else {
			t.Logf("%s:\n got %q\nwant %q", want.File, gotHeadings, wantHeadings)
		}
	}
	t.Logf("headings are right on %d of %d pages", rightHeadings, len(pages))
	if rightHeadings*100 < len(pages)*98 {
		t.Error("want 98% or more")
	}
}

func BenchmarkOutsidePages(b *testing.B) {
	pages := outside.Pages(b)
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if _, err := Parse(bytes.NewBuffer(pages[i%len(pages)].HTML), Options{URL: pageURL}); err != nil {
			b.Fatal(err)
		}
	}
}
