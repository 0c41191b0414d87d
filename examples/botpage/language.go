package main

import (
	"net/http"
	"strings"

	"golang.org/x/text/language"
)

type translation struct{ Code, Name string }

// The first language is for readers who ask for none of them.
var languages = []translation{{"en", "English"}, {"de", "Deutsch"}, {"fr", "Français"}}

// chooseLanguage goes by the link that was followed, and else by the browser's
// preference. A region does not matter: de-AT reads de.
func chooseLanguage(r *http.Request) string {
	if code, ok := translated(language.Make(r.URL.Query().Get("lang"))); ok {
		return code
	}
	best, bestWeight := languages[0].Code, float32(0)
	// Entry by entry, because the parser drops a whole header for one unknown tag.
	for entry := range strings.SplitSeq(strings.Join(r.Header.Values("Accept-Language"), ","), ",") {
		tags, weights, _ := language.ParseAcceptLanguage(strings.ToLower(entry))
		if len(tags) == 0 || weights[0] <= bestWeight {
			continue
		}
		if code, ok := translated(tags[0]); ok {
			best, bestWeight = code, weights[0]
		}
	}
	return best
}

func translated(tag language.Tag) (code string, ok bool) {
	base, _, _ := tag.Raw()
	for _, lang := range languages {
		if lang.Code == base.String() {
			return lang.Code, true
		}
	}
	return "", false
}
