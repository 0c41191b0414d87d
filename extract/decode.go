package extract

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
)

// decode returns the page as UTF-8, and the encoding it had if that was another.
// Invalid UTF-8 is not repaired here, but later and only in the few strings that are kept.
func (r *reader) decode(page []byte, contentTypes []string) ([]byte, encoding.Encoding) {
	var mark []byte // only the byte order mark: given more, package charset would look for a meta tag itself
	if len(page) > 0 && page[0] >= 0xef {
		mark = page[:min(len(page), len("\ufeff"))]
	}
	enc, name, certain := charset.DetermineEncoding(mark, "")
	if !certain { // there is no byte order mark
		enc, name = charset.Lookup(headerCharset(contentTypes))
	}
	if enc == nil {
		enc, name = charset.Lookup(ownCharset(&r.z, page))
	}
	if name == "utf-8" {
		return page, nil
	}
	r.decoded, _, _ = transform.Append(enc.NewDecoder(), r.decoded[:0], page) // what is invalid becomes U+FFFD, not an error
	return r.decoded, enc
}

var (
	charsetParameter = regexp.MustCompile(`(?i)charset\s*=\s*["']?([^\s"';,]+)`)
	xmlDeclaration   = regexp.MustCompile(`^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([^"']+)`)
)

// headerCharset reads Content-Type as browsers do: of several types the last
// that has a charset counts, and of its charsets the first.
func headerCharset(contentTypes []string) (label string) {
	for _, line := range contentTypes {
		for contentType := range strings.SplitSeq(line, ",") {
			if m := charsetParameter.FindStringSubmatch(contentType); m != nil {
				label = m[1]
			}
		}
	}
	return label
}

// declaredCharset returns the name of the encoding that a page's own label means, or "".
func declaredCharset(label []byte) string {
	_, name := charset.Lookup(string(label))
	if strings.HasPrefix(name, "utf-16") {
		return "utf-8" // we read the label as ASCII, so the page cannot be UTF-16
	}
	return name
}

// ownCharset returns the encoding that the page declares, or else UTF-8 if it is
// valid as that, or else windows-1252. It searches the whole page, whereas package
// charset stops after 1,024 bytes.
func ownCharset(z *skimmer, page []byte) string {
	z.reset(page)
	for kind := z.Next(dropIndents); kind != html.ErrorToken; kind = z.Next(dropIndents) {
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken || z.tag.name != atom.Meta {
			continue
		}
		label := z.value(keyCharset)
		if label == nil && is(z.tag.raw(keyHTTPEquiv), "content-type") {
			if m := charsetParameter.FindSubmatch(z.value(keyContent)); m != nil {
				label = m[1]
			}
		}
		if label == nil {
			continue
		}
		if name := declaredCharset(label); name != "" {
			return name
		}
	}
	if m := xmlDeclaration.FindSubmatch(page[:min(len(page), 256)]); m != nil && declaredCharset(m[1]) != "" {
		return declaredCharset(m[1])
	}
	if len(page) == maxPageBytes { // the limit may have cut a character in two
		page = bytes.TrimRight(page, string(utf8.RuneError))
	}
	if utf8.Valid(page) {
		return "utf-8"
	}
	return "windows-1252"
}
