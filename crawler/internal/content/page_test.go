package content

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

func TestDirectivesAreApplied(t *testing.T) {
	const (
		u    = weburl.URL("https://a.test/")
		body = `<meta name=description content="Žltý kôň"><h1>H</h1><a href=#top>self</a><a href="//www.a.test/a?utm_id=1">own</a><a href=//ba.test/>out</a>`
	)
	for directive, want := range map[string]string{
		"all":                           "false Žltý kôň [https://www.a.test/a false] 1",
		"nofollow":                      "false Žltý kôň [https://www.a.test/a true] 0",
		"noindex":                       "true Žltý kôň [https://www.a.test/a false] 0",
		"unavailable_after: 1999-01-01": "true Žltý kôň [https://www.a.test/a false] 0",
		"nosnippet":                     "false  [https://www.a.test/a false] 1",
		"max-snippet:5":                 "false Žltý [https://www.a.test/a false] 1",
	} {
		parsed, _ := extract.Parse(strings.NewReader(`<meta name=robots content="`+directive+`">`+body), extract.Options{URL: u.Std()})
		p := NewPage(u, "a.test", parsed)
		if got := fmt.Sprintf("%t %s [%s %t] %d", p.NoIndex, p.Description, p.Links[0].URL, p.Links[0].NoFollow, len(p.Outbound)); got != want || len(p.Links) != 1 {
			t.Errorf("%s: got %s and %d links, want %s", directive, got, len(p.Links), want)
		}
	}
}
