// Package sitemap reads sitemaps and sitemap indexes.
package sitemap

import (
	"bytes"
	"encoding/xml"
	"iter"
	"strings"

	"golang.org/x/net/html/charset"
)

// An Entry is the location of a page or, in an index, of another sitemap.
type Entry struct {
	URL       string
	IsSitemap bool
}

// Read yields the entries of file up to its first fault, so a file that was cut
// at a size limit gives what came before the cut.
func Read(file []byte) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		d := xml.NewDecoder(bytes.NewReader(file))
		d.Strict, d.CharsetReader = false, charset.NewReaderLabel // bare ampersands are common
		var (
			parent xml.Name // the latest url or sitemap element
			inLoc  bool
			loc    []byte
		)
		for {
			// RawToken keeps no stack, so depth costs nothing.
			token, err := d.RawToken()
			if err != nil {
				return
			}
			switch token := token.(type) {
			case xml.StartElement:
				if name := token.Name.Local; name == "url" || name == "sitemap" {
					parent = token.Name
				}
				// An image:loc is no page.
				inLoc, loc = parent.Local != "" && token.Name == xml.Name{Space: parent.Space, Local: "loc"}, loc[:0]
			case xml.CharData:
				if inLoc {
					loc = append(loc, token...)
				}
			case xml.EndElement:
				if inLoc {
					if url := strings.TrimSpace(string(loc)); url != "" && !yield(Entry{url, parent.Local == "sitemap"}) {
						return
					}
					inLoc, parent = false, xml.Name{}
				}
			}
		}
	}
}
