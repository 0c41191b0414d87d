package crawler

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler/internal/fate"
)

func TestRedirectRules(t *testing.T) {
	const session = "?PHPSESSID=5f2c9a7be01d43c6"
	for locations, want := range map[string]string{
		"/b /c":                                "https://a.test/c",
		"//b.test/":                            "https://b.test/",
		"/a" + session:                         "https://a.test/a as https://a.test/a" + session,
		"/a" + session + " /b":                 "https://a.test/b",
		"/a" + session + " /a?sid=123":         "https://a.test/a?sid=123",
		"/a" + session + " /a" + session + "0": fmt.Sprint(fate.BadRedirect), // it wants a cookie too
		"/a":                                   fmt.Sprint(fate.BadRedirect),
		"/b /a":                                fmt.Sprint(fate.BadRedirect),
		"mailto:a@a.test":                      fmt.Sprint(fate.BadRedirect),
		"/login":                               fmt.Sprint(fate.Wall),
		"/denied":                              fmt.Sprint(fate.Wall),
		"/gate?from=a":                         fmt.Sprint(fate.Wall),
		"/1 /2 /3 /4 /5 /6 /7 /8 /9 /10":       "https://a.test/10",
		"/1 /2 /3 /4 /5 /6 /7 /8 /9 /10 /11":   fmt.Sprint(fate.OverLimit),
	} {
		rules, at, got := newRedirectRules(), chain{URL: "https://a.test/a"}, ""
		rules.noteWall("https://a.test/denied")
		rules.noteSignIn("https://a.test/gate?from=b")
		for location := range strings.FieldsSeq(locations) {
			var err error
			at, err = rules.follow(at, location, true)
			switch got = string(at.URL); {
			case err != nil:
				got = fmt.Sprint(fate.Of(err))
			case at.WithSession != "":
				got += " as " + string(at.WithSession)
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", locations, got, want)
		}
	}
}
