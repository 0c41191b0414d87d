package extract

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
)

// decode returns the page as UTF-8, and the encoding it had if that was another.
// Invalid UTF-8 is left for the few strings that are kept to repair.
func decode(page []byte, contentType string) ([]byte, encoding.Encoding) {
	enc, name, certain := charset.DetermineEncoding(page[:min(len(page), len("\ufeff"))], contentType)
	if !certain { // by neither a byte order mark nor the header
		enc, name = charset.Lookup(ownCharset(page))
	}
	if name == "utf-8" {
		return page, nil
	}
	decoded, _ := enc.NewDecoder().Bytes(page) // what is invalid becomes U+FFFD, not an error
	return decoded, enc
}

var charsetParameter = regexp.MustCompile(`(?i)charset\s*=\s*["']?([^\s"';]+)`)

// ownCharset looks at the whole page, where package charset stops after 1,024 bytes.
func ownCharset(page []byte) string {
	for z := html.NewTokenizer(bytes.NewReader(page)); z.Next() != html.ErrorToken; {
		if name, _ := z.TagName(); string(name) != "meta" {
			continue
		}
		meta := readAttributes(z)
		label := meta.charset
		if m := charsetParameter.FindSubmatch(meta.content); label == nil && m != nil && is(meta.httpEquiv, "content-type") {
			label = m[1]
		}
		if _, name := charset.Lookup(string(label)); strings.HasPrefix(name, "utf-16") {
			return "utf-8" // the tag could not have been read if it were true
		} else if name != "" {
			return name
		}
	}
	if len(page) == maxPageBytes { // the limit may have cut a character in two
		page = bytes.TrimRight(page, string(utf8.RuneError))
	}
	if utf8.Valid(page) {
		return "utf-8"
	}
	return "windows-1252"
}
