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

// The expected headings are all that a browser's parser finds, those of menus,
// footers and hidden parts too. So ours must be among them, in order, and each
// page must keep its own: the one that its title repeats.
func TestOutsidePages(t *testing.T) {
	pages := outside.Pages(t)
	right, kept, all := 0, 0, 0
	for _, want := range pages {
		got, err := Parse(bytes.NewReader(want.HTML), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if gist(got.Title) != gist(want.Title) || gist(got.Description) != gist(want.Description) {
			t.Errorf("%s: got %q and %q, want %q and %q", want.File, got.Title, got.Description, want.Title, want.Description)
		}
		if got.SignIn || got.Challenge != "" || got.Placeholder != "" {
			t.Errorf("%s is taken for a wall or a placeholder", want.File)
		}
		unmatched := got.Headings
		for _, h := range want.Headings {
			if len(unmatched) > 0 && unmatched[0].Level == h.Level && isPartOf(gist(unmatched[0].Text), gist(h.Text)) {
				unmatched = unmatched[1:]
			}
		}
		if len(unmatched) == 0 {
			right++
		} else {
			t.Logf("%s has no heading %v", want.File, unmatched[0])
		}
		for _, h := range want.Headings {
			isOwn := len(h.Text) > 25 && strings.Contains(gist(want.Title), gist(h.Text))
			if isOwn && !slices.ContainsFunc(got.Headings, func(ours Heading) bool { return gist(ours.Text) == gist(h.Text) }) {
				t.Errorf("%s has lost its own heading, %q", want.File, h.Text)
			}
		}
		kept, all = kept+len(got.Headings), all+min(len(want.Headings), maxHeadings)
	}
	t.Logf("headings are right on %d of %d pages; %d of %d are kept", right, len(pages), kept, all)
	if right*100 < len(pages)*98 || kept*100 < all*70 {
		t.Error("want 98% of the pages right, and 70% of the headings kept")
	}
}

// isPartOf reports whether cleaned is raw with some characters left out.
func isPartOf(cleaned, raw string) bool {
	for _, r := range cleaned {
		_, after, found := strings.Cut(raw, string(r))
		if !found {
			return false
		}
		raw = after
	}
	return true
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
