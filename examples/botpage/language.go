package main

import (
	"fmt"
	"net/http"
	"strings"

	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
)

type translation struct{ Code, Name string }

// The first language is for readers who ask for none of them.
var languages = []translation{{"en", "English"}, {"sk", "Slovenčina"}, {"cs", "Čeština"}, {"de", "Deutsch"}, {"fr", "Français"}}

func newMatcher() language.Matcher {
	var tags []language.Tag
	for _, lang := range languages {
		tags = append(tags, language.MustParse(lang.Code))
	}
	return language.NewMatcher(tags)
}

// chooseLanguage takes the lang parameter, or else the browser's preference. One bad entry makes
// the whole header unreadable, so each entry is also tried by itself.
func (p page) chooseLanguage(r *http.Request) string {
	const longest = 256 // it bounds the work; no browser sends more
	link, accepted := r.URL.Query().Get("lang"), strings.Join(r.Header.Values("Accept-Language"), ",")
	link, accepted = link[:min(len(link), longest)], strings.ToLower(accepted[:min(len(accepted), longest)])
	_, i := language.MatchStrings(p.matcher, append([]string{link, accepted}, strings.Split(accepted, ",")...)...)
	return languages[i].Code
}

// Count writes n and a noun in the form that the page's language wants for it.
// The forms are those for one, for a few if that differs, and for any other number.
func (f facts) Count(n int, forms ...string) string {
	noun := forms[len(forms)-1]
	switch plural.Cardinal.MatchPlural(language.Make(f.Lang), n, 0, 0, 0, 0) {
	case plural.One:
		noun = forms[0]
	case plural.Few:
		noun = forms[1]
	}
	return fmt.Sprint(n, " ", noun)
}
