package extract

import (
	"bytes"
	"cmp"
	"unicode"
	"unicode/utf8"
)

// A text gathers characters up to a limit, with white space collapsed.
type text struct {
	buf       []byte
	room      int  // characters that may still be added
	wantSpace bool // white space has come since the last character
}

func (t *text) reset(limit int) { *t = text{buf: t.buf[:0], room: limit} }

func (t *text) add(s []byte) {
	for len(s) > 0 && t.room > 0 {
		r, size := rune(s[0]), 1
		if r >= utf8.RuneSelf {
			r, size = utf8.DecodeRune(s)
		}
		s = s[size:]
		if r <= ' ' || r > '~' {
			if unicode.IsSpace(r) {
				t.wantSpace = true
				continue
			}
			if unicode.IsControl(r) || r == '\ufeff' {
				continue
			}
		}
		if t.wantSpace && len(t.buf) > 0 {
			if t.room--; t.room == 0 {
				return
			}
			t.buf = append(t.buf, ' ')
		}
		t.buf, t.wantSpace = utf8.AppendRune(t.buf, r), false
		t.room--
	}
}

func tidy(s []byte, limit int) string {
	t := text{buf: make([]byte, 0, min(len(s), limit)), room: limit}
	t.add(s)
	return string(t.buf)
}

// attributeText cuts a value whose closing quote is missing where its tag was
// meant to end. The rest is the page, up to some later quote.
func attributeText(value []byte, limit int) string {
	if before, after, found := bytes.Cut(value, []byte(">")); found && !bytes.Contains(before, []byte("<")) && bytes.Contains(after, []byte("</")) {
		value = bytes.TrimSuffix(before, []byte("/"))
	}
	return tidy(value, limit)
}

// A capture gathers the text of an open heading or link. How much of it is
// kept depends on how the element ends, so it notes where the text breaks.
type capture struct {
	text
	open       bool
	depth      int // of the block elements opened inside it
	firstLine  int // the text's length at the first break of any kind; 0 before it
	firstBlock int // likewise, but a <br> does not count
	firstProse int // likewise, at a <p>

	// An element that was only meant to hold an image, or to be an end tag,
	// has no text of its own: the first block after it is the page's.
	meantEmpty, blockFirst bool
}

func (c *capture) start(limit int, meantEmpty bool) {
	c.reset(limit)
	*c = capture{text: c.text, open: true, meantEmpty: meantEmpty}
}

func (c *capture) lineBreak() {
	c.wantSpace = true
	c.firstLine = cmp.Or(c.firstLine, len(c.buf))
}

func (c *capture) image() { c.meantEmpty = c.meantEmpty || len(c.buf) == 0 }

// paragraph notes a <p>, which is prose and no part of a heading that has begun.
func (c *capture) paragraph() {
	c.firstProse = cmp.Or(c.firstProse, len(c.buf))
	c.meantEmpty = c.meantEmpty || len(c.buf) == 0
}

// unclosed returns what is kept of an element that has no end tag.
func (c *capture) unclosed() string {
	if c.meantEmpty && c.blockFirst {
		return ""
	}
	return c.upTo(c.firstLine)
}

// blockEdge takes +1 at the start of a block, -1 at its end and 0 for a rule.
// It reports whether a block around the element ended, leaving it unclosed.
func (c *capture) blockEdge(step int) (orphaned bool) {
	c.lineBreak()
	c.firstBlock = cmp.Or(c.firstBlock, len(c.buf))
	c.blockFirst = c.blockFirst || len(c.buf) == 0
	c.depth += step
	return c.depth < 0
}

// upTo returns the text before a break, or all of it if there was none.
func (c *capture) upTo(mark int) string {
	if mark == 0 {
		return string(c.buf)
	}
	return string(c.buf[:mark])
}

// countVisible counts the bytes of s that are not white space.
func countVisible(s []byte) (n int) {
	for word := range bytes.FieldsSeq(s) {
		n += len(word)
	}
	return n
}
