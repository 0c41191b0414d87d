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
	indent     int // the white space that it starts with, if it is text
	tag        tag // if it is one

	rawTextOf atom.Atom // the element whose content comes next, if that is not markup
	inRawText bool      // the current token is such content
	elements  elementCache

	oneTag bytes.Reader
	plain  *html.Tokenizer // reads oneTag, and is never shown its end
}

func (s *skimmer) reset(page []byte) { s.page, s.start, s.end, s.rawTextOf = page, 0, 0, 0 }

func (s *skimmer) Raw() []byte       { return s.page[s.start:s.end] }
func (s *skimmer) rest() []byte      { return s.page[s.end:] }
func (s *skimmer) NextIsNotRawText() { s.rawTextOf = 0 }

func (s *skimmer) Next() (kind html.TokenType) {
	b, size := s.rest(), 0
	if s.rawTextOf != 0 {
		size, s.rawTextOf = rawTextLen(b, s.rawTextOf), 0
	}
	s.inRawText = size > 0
	if !s.inRawText {
		s.indent = skipIndent(b)
		size = textEnd(b, s.indent)
	}
	switch {
	case size > 0:
		kind = html.TextToken
	case len(b) == 0:
		kind = html.ErrorToken
	case isLetter(b[1]):
		kind, size = s.scanTag(b, html.StartTagToken, len("<"))
	case b[1] == '/' && len(b) == len("</"):
		kind, size = html.TextToken, len(b)
	case b[1] == '/' && isLetter(b[2]):
		kind, size = s.scanTag(b, html.EndTagToken, len("</"))
	case bytes.HasPrefix(b, []byte("<!--")):
		kind, size = html.CommentToken, commentLen(b)
	default:
		kind, size = html.CommentToken, past(b, 0, '>') // a doctype too: the reader ignores both
	}
	s.start, s.end = s.end, s.end+size
	return kind
}

func (s *skimmer) scanTag(b []byte, kind html.TokenType, nameStart int) (_ html.TokenType, size int) {
	t := &s.tag
	var i, valueEnd int
	t.element, i = s.elements.lookup(b, nameStart)
	t.present = 0
	for i = skipSpace(b, i); i < len(b) && b[i] != '>'; {
		keyEnd, start, end, next := attributeAt(b, i)
		if k := keyOf(b[i:keyEnd]); !t.has(k) { // of repeated attributes, the first counts
			t.present |= 1 << k
			t.values[k].start, t.values[k].end = int32(start), int32(end)
		}
		i, valueEnd = next, end
	}
	if i == len(b) {
		return html.ErrorToken, len(b)
	}
	if kind == html.StartTagToken {
		t.markup = b[:i+1]
		if t.traits&rawText != 0 {
			s.rawTextOf = t.name
		}
		if b[i-1] == '/' && valueEnd == i { // the slash may belong to an unquoted value
			kind = s.askPlain(t.markup)
		} else if b[i-1] == '/' {
			kind = html.SelfClosingTagToken
		}
	}
	return kind, i + 1
}

func (s *skimmer) askPlain(tag []byte) html.TokenType {
	// A tokenizer clears a map for each tag, as large as its largest tag made it.
	if s.plain == nil || s.oneTag.Size() > 1<<10 {
		s.plain = html.NewTokenizer(&s.oneTag)
	}
	s.oneTag.Reset(tag)
	s.plain.NextIsNotRawText()
	return s.plain.Next()
}

// Text leaves line ends as they are, since the reader collapses them. Of raw
// text it is asked only for a title's.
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

// textEnd returns where the first markup from b[i] on starts.
func textEnd(b []byte, i int) int {
	for ; ; i++ {
		if i < len(b) && b[i] != '<' {
			i = past(b, i, '<') - 1
		}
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
		// After "<!--" and "<script", the next end tag may belong to the latter.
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

// attributeAt reads the attribute at b[i], and returns where its parts are and
// where the next one starts.
func attributeAt(b []byte, i int) (keyEnd, valueStart, valueEnd, next int) {
	if b[i] == '=' {
		i++
	}
	keyEnd = skipUntil(b, i, endsName|equals)
	if keyEnd+1 < len(b) && b[keyEnd] == '=' && b[keyEnd+1] == '"' { // nearly all are written so
		end := past(b, keyEnd+2, '"')
		return keyEnd, keyEnd + 2, end - 1, skipSpace(b, end)
	}
	i = skipSpace(b, keyEnd)
	switch {
	case i < len(b) && b[i] == '/':
		return keyEnd, keyEnd, keyEnd, skipSpace(b, i+1)
	case i == len(b) || b[i] != '=':
		return keyEnd, keyEnd, keyEnd, i
	}
	i = skipSpace(b, i+1)
	if i < len(b) && (b[i] == '"' || b[i] == '\'') {
		end := past(b, i+1, b[i])
		return keyEnd, i + 1, end - 1, skipSpace(b, end)
	}
	end := skipUntil(b, i, space|closes)
	return keyEnd, i, end, skipSpace(b, end)
}
