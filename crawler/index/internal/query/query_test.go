package query

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Query{
		"the Café ": {
			Terms: []Term{{Word: "the", Spellings: []string{"thecafe"}, Optional: true}, {Word: "cafe", Spellings: []string{"thecafe"}, Unfinished: true}},
			Names: []string{"thecafe", "cafe"},
		},
		`"the" -"b c" -d site:A.test/x/ -site:*.sk`: {
			Terms: []Term{{Word: "the", Exact: true}}, Phrases: []Phrase{{{"the"}}}, Names: []string{"the"},
			NotPhrases: []Phrase{{{"b", "c"}}, {{"d"}}}, Sites: []string{"a.test/x"}, NotSites: []string{"sk"},
		},
		"Köln -x": {Terms: []Term{{Word: "koln", Spellings: []string{"koeln"}}}, NotPhrases: []Phrase{{{"x"}}}, Names: []string{"koln"}},
		`a OR "b cd" site: x.test OR site:sk`: {
			Terms:   []Term{{Word: "a", Or: []Term{{Word: "cd", Exact: true}}}},
			Phrases: []Phrase{{{"a"}, {"b", "cd"}}}, Sites: []string{"x.test", "sk"},
		},
	} {
		if got := Parse(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives\n%+v, want\n%+v", text, got, want)
		}
	}
}

func TestAddress(t *testing.T) {
	for text, want := range map[string]string{
		"Example.COM": "example.com", "HTTPS://www.example.com:443/A/?b=c#d": "example.com/A/?b=c", "http://127.0.0.1:81/": "127.0.0.1:81",
		"bücher.example/č": "xn--bcher-kva.example/%C4%8D",
		"word":             "", "3.11": "", "two words.com": "", "me@example.com": "", "site:example.com": "", "-example.com": "",
		`"example.com"`: "example.com", "<https://example.com/a>": "example.com/a", "(example.com),": "example.com", "example.com/A_(b)": "example.com/A_(b)",
	} {
		if got := Parse(text).Address; got != want {
			t.Errorf("%s has the address %q, want %q", text, got, want)
		}
	}
}

func TestDomain(t *testing.T) {
	for _, text := range []string{"Example.com.", "https://www.example.com/a?b", "*.example.com", "example.com,", "<http://example.com>"} {
		if got := Domain(text); got != "example.com" {
			t.Errorf("%s gives %q", text, got)
		}
	}
}

func TestAQueryIsBounded(t *testing.T) {
	var distinct []string
	for i := range MaxWords + 1 {
		distinct = append(distinct, fmt.Sprint("w", i))
	}
	if q := Parse(strings.Join(distinct, " ") + " site:a.test -b"); len(q.Terms) != MaxWords || q.Sites != nil || q.NotPhrases != nil || !q.Shortened {
		t.Errorf("got %+v", q)
	}
	if q := Parse(strings.Repeat("the ", MaxWords)); len(q.Terms) != 1 || q.Shortened {
		t.Errorf("a repeated word gives %+v", q)
	}
}

func TestOnSite(t *testing.T) {
	for text, want := range map[string]string{
		`"green tea" -cake`:                `site:a.test "green tea" -cake`,
		`tea site: b.test`:                 `site:a.test tea`,
		`tea site:test`:                    `site:a.test tea`,
		`site:shop.a.test tea site:b.test`: `site:shop.a.test tea `,
	} {
		if got := OnSite(text, "a.test"); got != want {
			t.Errorf("%s becomes %q, want %q", text, got, want)
		}
	}
}

func TestReword(t *testing.T) {
	const text = `Káva, "kava" -kava site:kava.test kava.test/x`
	for inAddresses, want := range map[bool]string{
		true:  `tea, "kava" -kava site:kava.test tea.test/x`,
		false: `tea, "kava" -kava site:kava.test kava.test/x`,
	} {
		if got := Reword(text, map[string]string{"kava": "tea"}, inAddresses); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
