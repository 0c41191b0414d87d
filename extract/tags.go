package extract

import (
	"bytes"
	"cmp"

	"golang.org/x/net/html/atom"
)

func (r *reader) startTag(tag atom.Atom, selfClosing bool) {
	traits := r.z.tag.traits
	r.inOption = tag == atom.Option
	r.hidden.enter(tag, selfClosing)
	// To a client without scripts or frames, these hold markup.
	isFallback := (tag == atom.Noscript || tag == atom.Noframes) && !r.hidden.inside()
	if traits&rawText != 0 {
		r.rawTextOf = tag
		// XHTML and SVG close an element with />, and titles are often left open.
		if selfClosing || isFallback || r.hidden.inDrawing() && !startsWithCDATA(r.z.rest()) || tag == atom.Title && !titleIsClosed(r.z.rest()) {
			r.z.NextIsNotRawText()
			r.rawTextOf = 0
		}
	}
	switch {
	case r.hidden.inside():
	case isFallback && !selfClosing:
		r.fallback = cmp.Or(r.fallback, tag)
	case r.fallback != 0:
		r.startTagInFallback(tag, traits, selfClosing)
	case headingLevel(tag) > 0:
		r.startHeading(headingLevel(tag), selfClosing)
	default:
		if traits&(void|rawText) == 0 && !selfClosing {
			r.enter(&r.z.tag)
		}
		if tag == atom.P {
			r.heading.paragraph()
			r.link.firstProse = cmp.Or(r.link.firstProse, len(r.link.buf))
		}
		if traits&block != 0 {
			r.blockEdge(+1)
		} else {
			r.inlineTag(tag, selfClosing)
		}
	}
}

// startTagInFallback reads only links and directives.
func (r *reader) startTagInFallback(tag atom.Atom, traits traits, selfClosing bool) {
	switch {
	case tag == atom.A && (!r.link.open || r.fallbackLink):
		r.inlineTag(tag, selfClosing)
		r.fallbackLink = true
	case tag == atom.Area, tag == atom.Meta, tag == atom.Img:
		r.inlineTag(tag, selfClosing)
	case traits&block != 0 && r.fallbackLink:
		r.link.blockEdge(0)
	}
}

// enter notes the start of an element that has content.
func (r *reader) enter(t *tag) {
	r.openElement(t)
	inLink := r.link.open && t.name != atom.A
	if !r.heading.open && !inLink {
		return
	}
	who := t.audience()
	if r.heading.open {
		r.heading.enter(t.name, who)
	}
	if who == screenReadersOnly {
		who = everyone // in a link, such text is there to say where it leads
	}
	if inLink {
		r.link.enter(t.name, who)
	}
}

func (r *reader) inlineTag(name atom.Atom, selfClosing bool) {
	t := &r.z.tag
	switch name {
	case atom.A:
		r.startLink(selfClosing)
	case atom.Area:
		if t.has(keyHref) {
			link := r.newLink()
			link.Text, _ = cleanLinkText(attributeText(r.z.value(keyAlt), maxLinkText))
			r.addLink(link)
		}
	case atom.Img:
		r.heading.image()
		if r.link.open {
			r.link.image(r.z.value(keyAlt))
		}
	case atom.Frame, atom.Iframe:
		r.frame(name, r.z.value(keySrc))
	case atom.Html:
		r.page.Lang = cmp.Or(r.page.Lang, languageTag(t.raw(keyLang)), languageTag(t.raw(keyXMLLang)))
	case atom.Base:
		if r.base == nil {
			r.base = r.z.value(keyHref)
		}
	case atom.Link:
		r.linkElement(t)
	case atom.Meta:
		r.meta(t)
	case atom.Title:
		if r.titleState == titleAhead && !selfClosing {
			r.titleState = titleOpen
		}
	case atom.Script:
		r.evidence.NoteScript(t.raw(keyID))
		r.jsonLD = hasPrefixFold(trimSpace(r.z.value(keyType)), "application/ld+json")
	case atom.Input:
		r.hasPassword = r.hasPassword || r.visible < nearEmpty && is(t.raw(keyType), "password")
	case atom.Br:
		r.endLine()
		r.heading.lineBreak()
		r.link.lineBreak()
	case atom.Hr:
		r.blockEdge(0)
	}
}

func (r *reader) frame(tag atom.Atom, src []byte) {
	if len(src) == 0 {
		return
	}
	r.page.Frames = appendRelated(r.page.Frames, string(src))
	r.evidence.NoteFrame(src)
	if tag == atom.Frame {
		r.addLink(Link{URL: string(src)})
	}
}

func (r *reader) endTag(tag atom.Atom) {
	r.inOption = false
	if r.hidden.inside() {
		r.hidden.leave(tag)
		if r.hidden.inside() {
			return
		}
	}
	if r.fallback != 0 {
		r.endTagInFallback(tag)
		return
	}
	traits := r.z.tag.traits
	if r.heading.open {
		r.heading.leave(tag)
	}
	if r.link.open {
		r.link.leave(tag)
	}
	if level := headingLevel(tag); level > 0 {
		r.endHeading(level == r.headingLevel)
	}
	if tag == atom.A {
		r.endLink(true)
	} else if traits&block != 0 {
		r.blockEdge(-1)
	}
	r.closeElement(tag, traits)
}

func (r *reader) endTagInFallback(tag atom.Atom) {
	if r.fallbackLink && (tag == atom.A || tag == r.fallback) {
		r.endLink(tag == atom.A)
		r.fallbackLink = false
	}
	if tag == r.fallback {
		r.fallback = 0
	}
}

func (r *reader) endLine() {
	if n := len(r.words); n > 0 {
		r.words[n-1] = '\n'
	}
}

func (r *reader) blockEdge(step int) {
	r.endLine()
	if r.heading.open && r.heading.blockEdge(step) {
		r.endHeading(false)
	}
	if r.link.open && r.link.blockEdge(step) {
		r.endLink(false)
	}
}

// startsWithCDATA reports whether the next markup in rest is a CDATA section.
// Inside an svg, a style or script without one is read as markup, as in a
// browser. So </svg> ends it even if its own end tag is missing.
func startsWithCDATA(rest []byte) bool {
	return bytes.HasPrefix(rest[past(rest, 0, '<'):], []byte("![CDATA["))
}

// titleIsClosed reports whether a title that rest begins with has its end tag.
// If it has none, the tokenizer would take the page's text for the title.
func titleIsClosed(rest []byte) bool {
	for {
		_, after, found := bytes.Cut(rest, []byte("<"))
		rest = after
		switch {
		case !found, startsWithName(rest, "title"), startsWithName(rest, "/head"), startsWithName(rest, "body"):
			return false
		case startsWithName(rest, "/title"):
			return true
		}
	}
}
