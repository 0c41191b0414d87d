package extract

import (
	"net/http"
	"strings"
	"testing"
	"time"
)

func directives(p *Page) string {
	var said []string
	for i, set := range []bool{p.NoIndex, p.NoFollow, p.NoSnippet} {
		if set {
			said = append(said, []string{"noindex", "nofollow", "nosnippet"}[i])
		}
	}
	if p.MaxSnippet != 0 {
		said = append(said, strings.Repeat("x", p.MaxSnippet))
	}
	if !p.UnavailableAfter.IsZero() {
		said = append(said, p.UnavailableAfter.UTC().Format(time.DateTime))
	}
	return strings.Join(said, " ")
}

var directiveCases = map[string]string{
	"NONE":                                  "noindex nofollow",
	"index, follow, all":                    "",
	"noindex nofollow;nosnippet":            "noindex nofollow nosnippet",
	"mybot : NoIndex":                       "noindex",
	"otherbot: noindex, nofollow":           "",
	"MyBot-News: none":                      "",
	"nosnippet, x: none, MyBot:none":        "noindex nofollow nosnippet",
	"max-image-preview:none,noindex":        "noindex",
	"revisit-after: 7 days, noindex":        "noindex",
	"noarchive: true, nofollow: true":       "nofollow",
	"max_snippet=2, max-image-preview=none": "xx",
	"mybot, otherbot: noindex":              "noindex",
	"otherbot/2.1: noindex":                 "",
	"max-snippet:0":                         "nosnippet",
	"max-snippet:-1, nofollow":              "nofollow",
	"max-snippet: 3, max-snippet: 5":        "xxx",
	"x: max-snippet:3, noindex":             "",

	"unavailable_after: 2020-09-21, nofollow":                      "nofollow 2020-09-21 00:00:00",
	"unavailable_after: 2020-09-21T10:00:00+02:00, nofollow":       "nofollow 2020-09-21 08:00:00",
	"UNAVAILABLE_AFTER: Mon, 21 Sep 2020 10:00:00 GMT, nofollow":   "nofollow 2020-09-21 10:00:00",
	"unavailable_after: Monday, 21-Sep-20 10:00:00 GMT":            "2020-09-21 10:00:00",
	"unavailable_after: 21 Sep 2020, unavailable_after:2030-01-01": "2020-09-21 00:00:00",
	"unavailable_after: 2020-13-45T10:00, noindex":                 "noindex",
	"unavailable_after: 25 Jun 2010 15:00 PST":                     "2010-06-25 23:00:00",
	"unavailable_after: 2020-09-21 10:00 NONE":                     "noindex nofollow 2020-09-21 10:00:00",
	"unavailable-after: Dec 25, 2020":                              "2020-12-25 00:00:00",
	"unavailable_after: 2020/01/02":                                "2020-01-02 00:00:00",
	"unavailable_after: soon, noindex":                             "noindex",
}

func TestXRobotsTag(t *testing.T) {
	for value, want := range directiveCases {
		if got := directives(parse(t, "", http.Header{"X-Robots-Tag": {value}})); got != want {
			t.Errorf("%q: got %q, want %q", value, got, want)
		}
	}
}

func TestDirectivesAddUp(t *testing.T) {
	p := parse(t, `<meta name=otherbot content=nosnippet><meta name=ROBOTS content="index, max-snippet:2"><p><meta name="x, mybot" content=nofollow>`,
		http.Header{"X-Robots-Tag": {"otherbot: nosnippet", "noindex"}})
	if got, want := directives(p), "noindex nofollow xx"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Nothing that follows a directive takes it back, and nothing before our name hides one.
func FuzzXRobotsTag(f *testing.F) {
	for value := range directiveCases {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		var p Page
		p.addDirectives("nofollow, "+value+", MyBot: noindex", "MyBot")
		if !p.NoFollow || !p.NoIndex || p.MaxSnippet < 0 {
			t.Errorf("got %+v", p)
		}
	})
}

func TestHeadersThatRefuseThePage(t *testing.T) {
	for _, c := range []struct {
		name, value, use string
		want             bool
	}{
		{"X-Robots-Tag ", "noindex", "", true},
		{"content-usage ", "search=n", "", true},
		{"Content-Usage", "train-ai=y, search=n", "", true},
		{"Content-Signal", "search=no", "", true},
		{"Content-Usage", "train-ai=n", "", false},
		{"Content-Usage", "train-ai=n", "ai-train", true},
		{"Content-Usage", "search=n", "ai-train", false},
	} {
		header := http.Header{c.name: {c.value}}
		p, err := Parse(strings.NewReader("<title>Tea</title>"), Options{Header: header, Use: c.use})
		if err != nil || p.NoIndex != c.want || header[c.name] == nil {
			t.Errorf("%+v: got %+v, %v; the header is now %v", c, p, err, header)
		}
	}
}
