package sitemap

import (
	"bytes"
	"html"
	"regexp"
	"strings"
)

// A scanner goes from tag to tag of an XML file. Package encoding/xml would stop
// at the first stray byte in some image's caption, and real sitemaps have those.
type scanner struct {
	rest []byte

	// The current tag.
	name, attributes []byte
	isEnd, isEmpty   bool // </a>, <a/>
}

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

// nextTag moves to the next whole tag, and reports whether there is one.
func (s *scanner) nextTag() bool {
	for {
		start := bytes.IndexByte(s.rest, '<')
		if start < 0 {
			return false
		}
		s.rest = s.rest[start:]
		switch {
		case s.skipPrefix(cdataStart):
			_, s.rest, _ = bytes.Cut(s.rest, []byte(cdataEnd))
		case s.skipPrefix("<!--"):
			_, s.rest, _ = bytes.Cut(s.rest, []byte("-->"))
		default:
			s.rest = s.rest[len("<"):]
			end := bytes.IndexAny(s.rest, "<>")
			if end >= 0 && s.rest[end] == '>' { // or else the "<" was a stray one
				s.setTag(s.rest[:end])
				s.rest = s.rest[end+1:]
				return true
			}
		}
	}
}

func (s *scanner) skipPrefix(prefix string) (found bool) {
	s.rest, found = bytes.CutPrefix(s.rest, []byte(prefix))
	return found
}

func (s *scanner) setTag(tag []byte) {
	tag, s.isEnd = bytes.CutPrefix(tag, []byte("/"))
	tag, s.isEmpty = bytes.CutSuffix(tag, []byte("/"))
	s.name, s.attributes = tag, nil
	if end := bytes.IndexAny(tag, " \t\r\n"); end >= 0 {
		s.name, s.attributes = tag[:end], tag[end:]
	}
	s.name = lowerCase(s.name)
}

func lowerCase(name []byte) []byte {
	for _, c := range name {
		if 'A' <= c && c <= 'Z' {
			return bytes.ToLower(name)
		}
	}
	return name
}

// text returns the text up to the next tag, or "" if the file ends first.
func (s *scanner) text() string {
	var text string
	for parts := 0; !s.isEmpty && parts < 8; parts++ { // no URL is written in more parts
		end := bytes.IndexByte(s.rest, '<')
		if end < 0 {
			break
		}
		text += unescape(string(s.rest[:end]))
		s.rest = s.rest[end:]
		if bytes.HasPrefix(s.rest, []byte("</")) {
			return text
		}
		if !s.skipPrefix(cdataStart) {
			break
		}
		var literal []byte // nothing in CDATA is an entity
		literal, s.rest, _ = bytes.Cut(s.rest, []byte(cdataEnd))
		text += string(literal)
	}
	return ""
}

var attributePattern = regexp.MustCompile(`([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')`)

func (s *scanner) attribute(name string) (value string, found bool) {
	if !bytes.Contains(s.attributes, []byte(name)) {
		return "", false
	}
	for _, m := range attributePattern.FindAllSubmatch(s.attributes, 16) {
		if string(m[1]) == name {
			return unescape(string(m[2]) + string(m[3])), true
		}
	}
	return "", false
}

// entity matches only XML's entities. HTML's would turn "&region=" into "®ion=".
var entity = regexp.MustCompile(`&(?:amp|lt|gt|quot|apos|#\d+|#x[[:xdigit:]]+);`)

func unescape(s string) string {
	if !strings.Contains(s, "&") {
		return s
	}
	return entity.ReplaceAllStringFunc(s, html.UnescapeString)
}
