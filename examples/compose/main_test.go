package main

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestDemo(t *testing.T) {
	var out strings.Builder
	if err := run(nil, time.Millisecond, &out); err != nil {
		t.Fatal(err)
	}
	const want = `/: "Café Lohi", 2 links
/old-menu: "Menu", 1 links
/staff: skipped: robots.txt says "Disallow: /staff"
/draft: skipped: marked noindex
`
	if got := regexp.MustCompile(`http://[\d.:]+`).ReplaceAllString(out.String(), ""); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
