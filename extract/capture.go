package extract

import (
	"cmp"
	"unicode/utf8"

	"golang.org/x/net/html/atom"
)

// A capture gathers the text of an open heading or link. How much of it is
// kept depends on how the element ends, so it notes where the text breaks.
type capture struct {
	text

	// spare holds text that is meant only for screen readers or only for the eye,
	// whichever comes first. It is used if the element has no other text, as when each
	// letter is in an aria-hidden element to animate it.
	spare text

	captureState
}

// A captureState is what starts anew with each element. It is separate from the
// buffers because a struct without pointers is cheap to clear.
type captureState struct {
	open        bool
	depth       int // of the block elements opened inside it
	firstLine   int // the text's length at the first break of any kind; 0 before it
	firstBlock  int // likewise, but a <br> does not count
	firstProse  int // likewise, at a <p>
	secondBlock int // likewise, at the end of the block after the first

	// meantEmpty says that an unclosed element probably has no text of its own: it
	// starts with an image or a <p>, is written as <a/>, or is an <h1> typed for </h1>.
	// If a block also came before any text (blockFirst), the text is the page's prose
	// and is dropped.
	meantEmpty, blockFirst bool

	// The open element inside it whose text is not for everyone, if any.
	muted struct {
		audience audience
		tag      atom.Atom
		depth    int // of elements with that tag
	}
	spareFor audience
}

func (c *capture) start(limit int, meantEmpty bool) {
	c.reset(limit)
	c.spare.reset(limit)
	c.captureState = captureState{open: true, meantEmpty: meantEmpty}
}

// emptied returns a capture that has only c's buffers.
func (c *capture) emptied() capture {
	return capture{text: text{buf: c.buf[:0]}, spare: text{buf: c.spare.buf[:0]}}
}

func (c *capture) write(s []byte) {
	switch who := c.muted.audience; {
	case who == everyone:
		c.add(s)
	case who != nobody && (who == c.spareFor || len(c.spare.buf) == 0):
		c.spareFor = who
		c.spare.add(s)
	}
}

// space is write for a text that is all white space.
func (c *capture) space() {
	if c.muted.audience == everyone {
		c.wantSpace = true
	} else {
		c.spare.wantSpace = true
	}
}

// enter notes the start of an element inside the capture.
func (c *capture) enter(tag atom.Atom, who audience) {
	switch m := &c.muted; {
	case m.audience == everyone:
		m.audience, m.tag, m.depth = who, tag, 1
	case m.tag == tag && tag != atom.Rt && tag != atom.Rp: // those two need no end tag
		m.depth++
	}
}

func (c *capture) leave(tag atom.Atom) {
	m := &c.muted
	if m.tag == tag {
		m.depth--
	}
	if m.depth == 0 || tag == atom.Ruby && (m.tag == atom.Rt || m.tag == atom.Rp || m.tag == atom.Rtc) {
		m.audience = everyone
	}
}

// cutTo forgets the text after its first n bytes.
func (c *capture) cutTo(n int) {
	c.room += utf8.RuneCount(c.buf[n:])
	c.buf, c.wantSpace = c.buf[:n], c.wantSpace || n < len(c.buf) && c.buf[n] == ' '
	c.firstLine, c.firstBlock, c.firstProse = min(c.firstLine, n), min(c.firstBlock, n), min(c.firstProse, n)
}

func (c *capture) lineBreak() {
	c.wantSpace = true
	c.firstLine = cmp.Or(c.firstLine, len(c.buf))
	if len(c.spare.buf) > 0 {
		c.spare.room = 0 // only its first line is wanted
	}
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

// blockEdge takes +1 at the start of a block, -1 at its end and 0 for an <hr>. It
// reports whether a block around the element ended, leaving it unclosed.
func (c *capture) blockEdge(step int) (orphaned bool) {
	c.lineBreak()
	c.firstBlock = cmp.Or(c.firstBlock, len(c.buf))
	if c.secondBlock == 0 && len(c.buf) > c.firstBlock {
		c.secondBlock = len(c.buf)
	}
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
