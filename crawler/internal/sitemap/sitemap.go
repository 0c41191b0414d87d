// Package sitemap reads sitemaps in every form that sitemaps.org allows: XML,
// an index of other sitemaps, a list of URLs, and RSS or Atom feeds.
package sitemap

import (
	"bytes"
	"iter"
	"strings"
)

// An Entry is the location of a page or, in an index, of another sitemap.
type Entry struct {
	URL       string
	IsSitemap bool
}

// Read yields the entries of a sitemap. If the file was cut at a size limit,
// half an entry at its end is left out.
func Read(file []byte, cut bool) iter.Seq[Entry] {
	file = bytes.TrimLeft(file, "\ufeff \t\r\n")
	if bytes.HasPrefix(file, []byte("<")) {
		return readXML(file)
	}
	if cut {
		file = file[:bytes.LastIndexByte(file, '\n')+1]
	}
	return func(yield func(Entry) bool) {
		for line := range bytes.Lines(file) {
			line = bytes.TrimSpace(line)
			if bytes.HasPrefix(line, []byte("http")) && !yield(Entry{URL: string(line)}) {
				return
			}
		}
	}
}

// urlElements maps each element that is an entry to its child that has the URL.
var urlElements = map[string]string{"url": "loc", "sitemap": "loc", "item": "link", "entry": "link"}

func readXML(file []byte) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		var entryTag, urlTag string // of the open entry; "" once its URL is found
		s := scanner{rest: file}
		for s.nextTag() {
			prefix := bytes.IndexByte(s.name, ':') + 1
			switch child := urlElements[string(s.name[prefix:])]; {
			case s.isEnd:
				if string(s.name) == entryTag {
					entryTag, urlTag = "", ""
				}
			case child != "" && entryTag == "":
				// The child must have the entry's namespace prefix: <image:loc> is an image, not the page.
				entryTag, urlTag = string(s.name), string(s.name[:prefix])+child
			case urlTag != "" && string(s.name) == urlTag:
				url := strings.TrimSpace(s.url())
				if url == "" {
					continue
				}
				if !yield(Entry{url, strings.HasSuffix(entryTag, "sitemap")}) {
					return
				}
				entryTag, urlTag = "", ""
			}
		}
	}
}

// url returns the URL of the current element. Atom has it in an attribute,
// beside links to other things than the entry's page.
func (s *scanner) url() string {
	href, isAtom := s.attribute("href")
	if !isAtom {
		return s.text()
	}
	if rel, found := s.attribute("rel"); found && rel != "alternate" {
		return ""
	}
	return href
}
