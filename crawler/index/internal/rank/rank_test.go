package rank

import (
	"fmt"
	"slices"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
)

func TestTrustLevel(t *testing.T) {
	for trust, want := range map[float64]Trust{0: 0, 1e-9: 0, 0.001: 2, 0.25: 6, 0.99: 6, 1: SeedTrust, 40: SeedTrust} {
		if got := TrustLevel(trust); got != want {
			t.Errorf("%v has level %d, want %d", trust, got, want)
		}
	}
}

func TestOnlyWhatMostPagesRepeatIsShared(t *testing.T) {
	var pages []Page
	for i, title := range []string{"Luna", "Tea | Luna", "Green tea | Luna", "Black tea – Luna", "Cake - Luna", "Contact: Luna"} {
		pages = append(pages, Read("a.test", crawler.Record{URL: fmt.Sprint("https://a.test/", i), Title: title}, nil))
	}
	if p := NewProfile("a.test", "", pages); p.Motto != "Luna" || !slices.Equal(p.Shared[title], []string{"luna"}) {
		t.Errorf("got %+v", p)
	}
	if p := NewProfile("a.test", "", pages[1:3]); p.Motto != "" || p.Shared[title] != nil {
		t.Errorf("two pages give %+v", p)
	}
}

func TestWordsOfAnAddress(t *testing.T) {
	for url, want := range map[string][]string{
		"https://www.a.test/index.html":             nil,
		"https://shop.a.test/%C4%8Daj/v1.2/x.PHP":   {"shop.", "čaj", "v1.2", "x"},
		"https://a.test/doku.php?id=laser+cutter&b": {"doku", "laser cutter"},
	} {
		if got := addressParts("a.test", url); !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", url, got, want)
		}
	}
}
