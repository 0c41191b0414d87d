// Package sitemap reads sitemaps and sitemap indexes.
package sitemap

import (
	"bytes"
	"iter"
	"strings"

	"golang.org/x/net/html"
)

// An Entry is the location of a page or, in an index, of another sitemap.
type Entry struct {
	URL       string
	IsSitemap bool
}

// Read yields the entries of an XML sitemap, an index, or a list of URLs. If
// the file was cut at a size limit, half an entry at its end is left out.
func Read(file []byte, cut bool) iter.Seq[Entry] {
	if file = bytes.TrimLeft(file, "\ufeff \t\r\n"); bytes.HasPrefix(file, []byte("<")) {
		return readXML(file)
	}
	if cut {
		file = file[:bytes.LastIndexByte(file, '\n')+1]
	}
	return func(yield func(Entry) bool) {
		for line := range bytes.Lines(file) {
			if bytes.HasPrefix(line, []byte("http")) && !yield(Entry{URL: string(bytes.TrimSpace(line))}) {
				return
			}
		}
	}
}

// readXML uses the HTML tokenizer. An XML parser would stop at the first stray
// byte in some image's caption, and real sitemaps have those.
func readXML(file []byte) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		z := html.NewTokenizer(bytes.NewReader(file))
		z.AllowCDATA(true)
		z.SetMaxBuf(16 << 10) // one huge tag would slow down all that follow
		var (
			locTag  string // with the prefix of the latest url or sitemap element: an image:loc is no page
			inIndex bool
			inLoc   bool
			loc     []byte
		)
		for {
			switch z.Next() {
			case html.ErrorToken:
				return
			case html.StartTagToken, html.SelfClosingTagToken:
				z.NextIsNotRawText()
				tag, _ := z.TagName()
				prefix := bytes.IndexByte(tag, ':') + 1
				if name := string(tag[prefix:]); name == "url" || name == "sitemap" {
					locTag, inIndex = string(tag[:prefix])+"loc", name == "sitemap"
				}
				inLoc, loc = string(tag) == locTag, loc[:0]
			case html.TextToken:
				if inLoc {
					loc = append(loc, z.Text()...)
				}
			case html.EndTagToken:
				if url := strings.TrimSpace(string(loc)); url != "" && !yield(Entry{url, inIndex}) {
					return
				}
				inLoc, loc = false, loc[:0]
			}
		}
	}
}
