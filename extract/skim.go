package extract

import (
	"bytes"
	"io"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A skimmer is the fast path of tokens. Package html copies a page byte by byte
// and allocates for each attribute, though nearly all of a page is of no
// interest here. A skimmer only searches for where each token ends, in place,
// and hands package html what needs more than that: character references,
// and scripts that write scripts.
type skimmer struct {
	rest       []byte
	raw        []byte
	name       atom.Atom
	nameTraits traits
	tagMarks   marks
	nameEnd    int       // in raw
	rawTextOf  atom.Atom // the element whose content comes next, if that is not markup
	inRawText  bool      // the current token is such content

	oneTag bytes.Reader
	plain  plainTokens // reads oneTag, and is never shown its end
}

func (s *skimmer) Raw() []byte       { return s.raw }
func (s *skimmer) NextIsNotRawText() { s.rawTextOf = 0 }
func (s *skimmer) tag() atom.Atom    { return s.name }
func (s *skimmer) traits() traits    { return s.nameTraits }
func (s *skimmer) marks() *marks     { return &s.tagMarks }

func (s *skimmer) Next() html.TokenType {
	kind, size := s.scan()
	s.raw, s.rest = s.rest[:size], s.rest[size:]
	return kind
}

func (s *skimmer) scan() (kind html.TokenType, size int) {
	b := s.rest
	if s.rawTextOf != 0 {
		size, s.rawTextOf = rawTextLen(b, s.rawTextOf), 0
	}
	s.inRawText = size > 0
	if !s.inRawText {
		size = textLen(b)
	}
	switch {
	case size > 0:
		return html.TextToken, size
	case len(b) == 0:
		return html.ErrorToken, 0
	case isLetter(b[1]):
		return s.scanTag(html.StartTagToken, len("<"))
	case b[1] == '/' && len(b) == len("</"):
		return html.TextToken, len(b)
	case b[1] == '/' && isLetter(b[2]):
		return s.scanTag(html.EndTagToken, len("</"))
	case bytes.HasPrefix(b, []byte("<!--")):
		return html.CommentToken, commentLen(b)
	}
	return html.CommentToken, past(b, 0, '>') // a doctype too: the reader ignores both
}

func (s *skimmer) scanTag(kind html.TokenType, nameStart int) (_ html.TokenType, size int) {
	b := s.rest
	s.nameEnd = skipUntil(b, nameStart, endsName)
	var buf nameBuffer
	s.name = atom.Lookup(buf.lower(b[nameStart:s.nameEnd]))
	s.nameTraits, s.tagMarks = traitsOf(s.name), marks{}
	i, valueEnd := skipSpace(b, s.nameEnd), 0
	for i < len(b) && b[i] != '>' {
		keyEnd, valueStart, end, next := attributeAt(b, i)
		if keyEnd > i && valueStart <= end {
			s.tagMarks.note(b[i:keyEnd], b[valueStart:end])
		}
		i, valueEnd = next, end
	}
	if i == len(b) {
		return html.ErrorToken, len(b)
	}
	if kind == html.StartTagToken {
		if s.nameTraits&rawText != 0 {
			s.rawTextOf = s.name
		}
		if b[i-1] == '/' && valueEnd == i { // the slash may belong to an unquoted value
			kind = s.askPlain(b[:i+1])
		} else if b[i-1] == '/' {
			kind = html.SelfClosingTagToken
		}
	}
	return kind, i + 1
}

func (s *skimmer) attributes(into *attributes) {
	for i := skipSpace(s.raw, s.nameEnd); s.raw[i] != '>'; {
		keyEnd, valueStart, valueEnd, next := attributeAt(s.raw, i)
		var buf nameBuffer
		if field := into.field(buf.lower(s.raw[i:keyEnd])); field != nil && *field == nil {
			value, ok := decodeSimply(s.raw[valueStart:valueEnd])
			if !ok {
				*into = attributes{}
				s.askPlain(s.raw)
				s.plain.attributes(into)
				return
			}
			*field = value
		}
		i = next
	}
}

// decodeSimply returns an attribute's value if it needs nothing undone but &amp;.
func decodeSimply(value []byte) (_ []byte, ok bool) {
	if bytes.IndexByte(value, '\r') >= 0 || bytes.IndexByte(value, 0) >= 0 {
		return nil, false
	}
	if n := bytes.Count(value, []byte("&")); n > 0 {
		decoded := bytes.ReplaceAll(value, []byte("&amp;"), []byte("&"))
		return decoded, len(value)-len(decoded) == n*len("amp;")
	}
	return value, true
}

func (s *skimmer) askPlain(tag []byte) html.TokenType {
	// A tokenizer clears a map for each tag, as large as its largest tag made it.
	if s.plain.Tokenizer == nil || s.oneTag.Size() > 1<<10 {
		s.plain.Tokenizer = html.NewTokenizer(&s.oneTag)
	}
	s.oneTag.Reset(tag)
	s.plain.NextIsNotRawText()
	return s.plain.Next()
}

// Text leaves line ends as they are, since the reader collapses them. Of raw
// text it is asked only for a title's.
func (s *skimmer) Text() []byte {
	text := s.raw
	if s.inRawText && bytes.IndexByte(text, 0) >= 0 {
		text = bytes.ReplaceAll(text, []byte("\x00"), []byte("\ufffd"))
	}
	if bytes.IndexByte(text, '&') >= 0 {
		text = []byte(html.UnescapeString(string(text)))
	}
	return text
}

// textLen returns the length of the text before the next markup.
func textLen(b []byte) int {
	for i := 0; ; i++ {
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
	switch i = skipSpace(b, keyEnd); {
	case i < len(b) && b[i] == '/':
		return keyEnd, keyEnd, keyEnd, skipSpace(b, i+1)
	case i == len(b) || b[i] != '=':
		return keyEnd, keyEnd, keyEnd, i
	}
	if i = skipSpace(b, i+1); i < len(b) && (b[i] == '"' || b[i] == '\'') {
		end := past(b, i+1, b[i])
		return keyEnd, i + 1, end - 1, skipSpace(b, end)
	}
	end := skipUntil(b, i, space|closes)
	return keyEnd, i, end, skipSpace(b, end)
}
