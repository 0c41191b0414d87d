package extract

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func repeated(size int, unit func(i int) string) string {
	var b strings.Builder
	for i := 0; b.Len() < size; i++ {
		b.WriteString(unit(i))
	}
	return b.String()
}

// shapes are an ordinary page, and pages made to be costly.
var shapes = []struct {
	name string
	make func(size int) string
}{
	{"ordinary", func(size int) string {
		return repeated(size, func(i int) string {
			return fmt.Sprintf(`<div class="card"><h2><a href="/story/%d">A story</a></h2><p>%s</p></div>`, i, strings.Repeat("Some prose. ", 40))
		})
	}},
	{"nested", func(size int) string { return "<h1><a href=a>" + strings.Repeat("<div>", size/5) }},
	{"titles", func(size int) string { return strings.Repeat("<title><", size/8) }},
	{"scripts", func(size int) string { return strings.Repeat("<script><!--<script>--></script>", size/32) }},
	{"attributes", func(size int) string {
		return "<a rel=& " + repeated(size/2, func(i int) string { return fmt.Sprintf("a%x ", i) }) + ">" + strings.Repeat("<a rel=&>", size/18)
	}},
	{"classes", func(size int) string { return "<div class=" + strings.Repeat("footer", size/6) + ">" }},
	{"dates", func(size int) string {
		return `<meta name=robots content="` + strings.Repeat("unavailable_after:99 Jan 2000,", size/30) + `">`
	}},
	{"answers", func(size int) string { return strings.Repeat("<p>Are you 18?<a href=a>Yes</a>", size/31) }},
	{"templates", func(size int) string { return strings.Repeat("<a href=a>{{a}} b</a><pre>", size/26) }},
	{"long-base", func(size int) string {
		return "<base href=/" + strings.Repeat("a/", 1020) + ">" + strings.Repeat("<a href=./ž>", size/13)
	}},
	{"long-hosts", func(size int) string {
		host := repeated(8000, func(i int) string { return string(rune(0x4e00 + i)) })
		return strings.Repeat("<a href=//"+host+">", size/len(host))
	}},
}

func BenchmarkSize(b *testing.B) {
	for _, shape := range shapes {
		for _, size := range []int{120 << 10, 1200 << 10} {
			markup := []byte(shape.make(size))
			b.Run(fmt.Sprintf("%s/%dKiB", shape.name, size>>10), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, err := Parse(bytes.NewBuffer(markup), Options{URL: pageURL}); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
