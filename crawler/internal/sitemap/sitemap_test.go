package sitemap

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var cases = map[string]string{
	"\ufeff<?xml version='1.0'?>\r\n<urlset><url><loc>\n /a?b&amp;c&d </loc><image:image><image:loc>/i</image:loc></image:image></url></urlset>": "[{/a?b&c&d false}]",

	"<sitemapindex><sitemap><lastmod>1</lastmod><loc><![CDATA[/1.xml]]></loc></sitemap></sitemapindex>": "[{/1.xml true}]",
	"<?xml version='1.1'?><s:url><s:loc>/č</s:loc><i:title>\xe8 < x</i:title></s:url>":                  "[{/č false}]",
	"<url><loc>/a</loc></url><url><loc/></url><url><loc>/cut-sh":                                        "[{/a false}]",
	"https://a.test/1\r\n\r\nnote\nhttps://a.test/2":                                                    "[{https://a.test/1 false} {https://a.test/2 false}]",
	"<!doctype html><title>Not found</title><loc>/x</loc>":                                              "[]",

	"<url><loc><![CDATA[/p?a&amp;b&region=sk]]></loc></url><url><loc>/q?a&region=&#115;k</loc></url>":            "[{/p?a&amp;b&region=sk false} {/q?a&region=sk false}]",
	"<url><caption><![CDATA[<loc>/no</loc>]]></caption><!-- <loc>/no</loc> --><LOC>/a</LOC></url>":               "[{/a false}]",
	"<url><loc>/a</loc><i:caption>" + strings.Repeat("x", 70_000) + "</i:caption></url><url><loc>/b</loc></url>": "[{/a false} {/b false}]",

	// Feeds give their entries' pages, and not their own address, logo or enclosures.
	`<rss><channel><link>/</link><image><url>/logo</url><link>/</link></image><item><atom:link href="/no"/><link>/a</link></item><item/></channel></rss>`:      "[{/a false}]",
	`<rdf:RDF><item rdf:about="/x"><title>A</title><link>/a</link></item></rdf:RDF>`:                                                                           "[{/a false}]",
	`<feed><link href="/"/><entry><link rel="edit" href="/no"/><link href='/a?b&amp;c'/></entry><entry><link href="/b" rel="alternate"></link></entry></feed>`: "[{/a?b&c false} {/b false}]",
}

func TestRead(t *testing.T) {
	for file, want := range cases {
		if got := fmt.Sprint(slices.Collect(Read([]byte(file), false))); got != want {
			t.Errorf("%.200q: got %s, want %s", file, got, want)
		}
	}
}

// Cutting a file loses entries at its end, and never makes one up.
func FuzzRead(f *testing.F) {
	for file := range cases {
		if len(file) < 1000 {
			f.Add([]byte(file), uint(len(file)-12))
		}
	}
	f.Fuzz(func(t *testing.T, file []byte, cut uint) {
		whole, part := slices.Collect(Read(file, false)), slices.Collect(Read(file[:cut%uint(len(file)+1)], true))
		if len(part) > len(whole) || !slices.Equal(part, whole[:len(part)]) {
			t.Errorf("the cut file has %v, the whole one %v", part, whole)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for _, n := range []int{2000, 20_000} {
		file := []byte(strings.Repeat("<url><loc>https://example.com/news/a-story</loc><lastmod>2020-01-01</lastmod></url>\n", n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if got := len(slices.Collect(Read(file, false))); got != n {
					b.Fatal(got)
				}
			}
		})
	}
}
