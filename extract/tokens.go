package extract

import (
	"bytes"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// tokens is what the reader needs of [html.Tokenizer], which defines the right answers.
type tokens interface {
	Next() html.TokenType
	NextIsNotRawText()
	Raw() []byte
	Text() []byte
	tag() atom.Atom
	traits() traits
	marks() *marks // of a start tag; ask before its attributes
	attributes(into *attributes)
}

// plainTokens asks package html for everything.
type plainTokens struct{ *html.Tokenizer }

func (z plainTokens) attributes(into *attributes) {
	for more := true; more; {
		var key, value []byte
		key, value, more = z.TagAttr()
		if field := into.field(key); field != nil && *field == nil {
			*field = append([]byte{}, value...)
		}
	}
}

// attributes are those of a tag that matter here. One that is absent is nil.
type attributes struct {
	href, rel, alt, hreflang, lang              []byte
	name, content, httpEquiv, charset, itemprop []byte
	typ, src                                    []byte
}

func (a *attributes) field(key []byte) *[]byte {
	switch string(key) {
	case "href":
		return &a.href
	case "rel":
		return &a.rel
	case "alt":
		return &a.alt
	case "name":
		return &a.name
	case "content":
		return &a.content
	case "http-equiv":
		return &a.httpEquiv
	case "charset":
		return &a.charset
	case "itemprop":
		return &a.itemprop
	case "type":
		return &a.typ
	case "hreflang":
		return &a.hreflang
	case "lang", "xml:lang":
		return &a.lang
	case "src":
		return &a.src
	}
	return nil
}

// is compares an attribute's value with a keyword.
func is(value []byte, keyword string) bool {
	return len(value) >= len(keyword) && bytes.EqualFold(bytes.TrimSpace(value), []byte(keyword))
}
