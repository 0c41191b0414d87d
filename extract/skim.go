package extract

import (
	"bytes"
	"io"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A skimmer splits a page into the same tokens as [html.Tokenizer], only faster.
// Package html copies a page byte by byte and allocates for each attribute,
// though nearly all of a page is of no interest here. A skimmer only searches
// for where each token ends, in place, and hands package html what needs more
// than that: character references, and scripts that write scripts.
type skimmer struct {
	page       []byte
	start, end int // of the current token
	tag        tag // if it is one

	rawTextOf atom.Atom // the element whose content comes next, if that is not markup
	inRawText bool      // the current token is such content
	elements  elementCache

	oneTag bytes.Reader
	plain  *html.Tokenizer // reads oneTag; it is reused, so it must never reach EOF
}

func (s *skimmer) reset(page []byte) {
	s.page, s.tag.page, s.start, s.end, s.rawTextOf = page, page, 0, 0, 0
}

func (s *skimmer) Raw() []byte       { return s.page[s.start:s.end] }
func (s *skimmer) rest() []byte      { return s.page[s.end:] }
func (s *skimmer) NextIsNotRawText() { s.rawTextOf = 0 }

// indents says what Next does with the white space before a token. Most text tokens
// are only indentation. Raw text always keeps it.
type indents bool

const keepIndents, dropIndents indents = false, true

func (s *skimmer) Next(mode indents) html.TokenType {
	b, i := s.page, s.end
	if mode == dropIndents && s.rawTextOf == 0 && i < len(b) && b[i] <= ' ' {
		i = skipIndent(b, i)
	}
	s.start = i
	var kind html.TokenType
	switch {
	case s.rawTextOf != 0, i+2 >= len(b), b[i] != '<':
		return s.scanOther()
	case isLetter(b[i+1]):
		kind, i = html.StartTagToken, i+len("<")
	case b[i+1] == '/' && isLetter(b[i+2]):
		kind, i = html.EndTagToken, i+len("</")
	default:
		return s.scanOther()
	}

	// The cache is read inline, because a function call for every tag would cost more
	// than the look-up.
	packed, end := packName(b, i)
	slot := s.elements.slotFor(packed)
	if end < len(b) && classes[b[end]]&endsName != 0 && slot.packed == packed {
		s.tag.element = slot.element
	} else {
		s.tag.element, end = s.elements.learn(b, i)
	}
	if kind == html.EndTagToken && end < len(b) && b[end] == '>' {
		s.end = end + len(">")
		return kind
	}
	return s.scanRestOfTag(kind, end)
}

// scanOther reads text, a comment or the end of the page.
func (s *skimmer) scanOther() (kind html.TokenType) {
	b, size := s.page[s.start:], 0
	s.inRawText = s.rawTextOf != 0
	if s.inRawText {
		size, s.rawTextOf = rawTextLen(b, s.rawTextOf), 0
	} else {
		size = textLen(b)
	}
	switch {
	case size > 0:
		kind = html.TextToken
	case s.inRawText: // the element is empty
		return s.Next(keepIndents)
	case len(b) == 0, isLetter(b[1]): // the page ends, perhaps one letter into a tag
		kind, size = html.ErrorToken, len(b)
	case b[1] == '/' && len(b) == len("</"):
		kind, size = html.TextToken, len(b)
	case bytes.HasPrefix(b, []byte("<!--")):
		kind, size = html.CommentToken, commentLen(b)
	default:
		kind, size = html.CommentToken, past(b, 0, '>') // a doctype too: the reader ignores both
	}
	s.end = s.start + size
	return kind
}

// scanRestOfTag reads what follows a tag's name.
func (s *skimmer) scanRestOfTag(kind html.TokenType, i int) html.TokenType {
	b, t := s.page, &s.tag
	var valueStart, valueEnd int
	t.present = 0
	for i = skipSpace(b, i); i < len(b) && b[i] != '>'; i = skipSpace(b, i) {
		var k key
		packed, keyEnd := packName(b, i)
		if keyEnd > i && keyEnd+1 < len(b) && b[keyEnd] == '=' && b[keyEnd+1] == '"' { // most are written so
			k, valueStart = keyOfPacked(packed, keyEnd-i), keyEnd+len(`="`)
			i = pastNear(b, valueStart, '"')
			valueEnd = i - 1
		} else {
			k, valueStart, valueEnd, i = attributeAt(b, i)
		}
		if !t.has(k) { // of repeated attributes, the first counts
			t.set(k, valueStart, valueEnd)
		}
	}
	if i == len(b) {
		s.end = i
		return html.ErrorToken
	}
	s.end = i + len(">")
	if kind == html.StartTagToken && t.traits&rawText != 0 {
		s.rawTextOf = t.name
	}
	switch {
	case b[i-1] != '/', kind == html.EndTagToken:
		return kind
	case valueEnd == i: // the slash may belong to an unquoted value
		return s.askPlain(s.Raw())
	}
	return html.SelfClosingTagToken
}

func (s *skimmer) askPlain(tag []byte) html.TokenType {
	// A tokenizer clears a map for each tag, and one huge tag leaves that map large. So
	// replace the tokenizer after a large tag.
	if s.plain == nil || s.oneTag.Size() > 1<<10 {
		s.plain = html.NewTokenizer(&s.oneTag)
	}
	s.oneTag.Reset(tag)
	s.plain.NextIsNotRawText()
	return s.plain.Next()
}

// Text returns the current text with its character references decoded. It leaves
// line ends as they are, since the reader collapses them. The only raw text that it
// is called for is a title.
func (s *skimmer) Text() []byte {
	text := s.Raw()
	if s.inRawText && bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte("\x00"), []byte("\ufffd"))
	}
	if bytes.IndexByte(text, '&') >= 0 {
		text = []byte(html.UnescapeString(string(text)))
	}
	return text
}

// textLen returns the length of the text before the first markup.
func textLen(b []byte) int {
	for i := 0; ; i++ {
		i = pastNear(b, i, '<') - 1
		if i >= len(b)-1 {
			return len(b)
		}
		if c := b[i+1]; isLetter(c) || c == '/' || c == '!' || c == '?' {
			return i
		}
	}
}

// rawTextLen returns the length of the content before the element's end tag.
func rawTextLen(b []byte, element atom.Atom) int {
	name, inComment := element.String(), false
	for i := past(b, 0, '<'); i < len(b) && element != atom.Plaintext; i = past(b, i, '<') {
		if b[i] == '/' && startsWithName(b[i+1:], name) {
			return i - len("<")
		}
		// After "<!--" and "<script", the next </script> may close that inner script, so let
		// package html decide.
		inComment = inComment || element == atom.Script && bytes.HasPrefix(b[i:], []byte("!--"))
		if inComment && startsWithName(b[i:], name) {
			z := html.NewTokenizer(io.MultiReader(strings.NewReader("<script>"), bytes.NewReader(b)))
			z.Next()
			z.Next()
			return len(z.Raw())
		}
	}
	return len(b)
}

func commentLen(b []byte) int {
	for i := past(b, len("<!--"), '>'); i < len(b); i = past(b, i, '>') {
		if bytes.HasSuffix(b[:i], []byte("-->")) || bytes.HasSuffix(b[len("<!--"):i], []byte("--!>")) {
			return i
		}
	}
	return len(b)
}

// attributeAt reads the attribute at b[i], however it is written. It returns
// where its value is, and where it ends.
func attributeAt(b []byte, i int) (k key, valueStart, valueEnd, end int) {
	keyEnd := i
	if b[i] != '/' { // even "=" may start a name
		keyEnd = skipUntil(b, i+1, endsName|equals)
	}
	k, i = keyOf(b[i:keyEnd]), skipSpace(b, keyEnd)
	switch {
	case i < len(b) && b[i] == '/':
		return k, keyEnd, keyEnd, i + 1
	case i == len(b) || b[i] != '=':
		return k, keyEnd, keyEnd, i
	}
	i = skipSpace(b, i+1)
	if i < len(b) && (b[i] == '"' || b[i] == '\'') {
		end = pastNear(b, i+1, b[i])
		return k, i + 1, end - 1, end
	}
	end = skipUntil(b, i, space|closes)
	return k, i, end, end
}
