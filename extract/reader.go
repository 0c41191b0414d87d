package extract

import (
	"bytes"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/text/encoding"

	"github.com/lohisoft/lohibot/internal/wall"
)

const (
	nearEmpty = 500 // visible bytes, below which a page has nothing to read

	// A page with a password field and less than this has no other purpose.
	signInText, signInLinks = 300, 10
)

// A reader makes one pass over a page's tokens. It builds no tree, so depth
// costs it nothing.
type reader struct {
	z     tokens
	attrs attributes // of the current tag, if they were needed
	rest  []byte     // the markup after the current token
	token string
	page  Page

	hidden     hidden
	rawTextOf  atom.Atom // the element whose content the next token is, if any
	titleState titleState
	jsonLD     bool // the open script is JSON-LD

	heading      capture
	headingLevel int
	link         openLink

	base        []byte
	refresh     string
	visible     int
	hasPassword bool
	evidence    wall.Evidence
}

type titleState int

const (
	titleAhead titleState = iota
	titleOpen
	titleRead
)

func read(z tokens, markup []byte, enc encoding.Encoding, opts Options) *Page {
	r := &reader{z: z, rest: markup, token: opts.Token}
	r.evidence = wall.Evidence{Status: opts.Status, Header: opts.Header}
	r.refresh = refreshTarget(opts.Header.Get("Refresh"))
	for _, value := range opts.Header.Values("X-Robots-Tag") {
		r.page.addDirectives(value, opts.Token)
	}
	r.page.Links = make([]Link, 0, min(len(markup)/512, 512)) // about what real pages have
	for r.next() {
	}
	r.endHeading(false)
	r.endLink(false)
	r.resolveLinks(opts.URL, enc)

	r.evidence.NearEmpty = r.visible < nearEmpty
	page := r.page // a copy, so that the result does not keep the markup alive
	page.Challenge = r.evidence.Challenge()
	page.SignIn = r.hasPassword && r.visible < signInText && len(page.Links) < signInLinks
	return &page
}

func (r *reader) next() bool {
	kind := r.z.Next()
	r.rest = r.rest[len(r.z.Raw()):]
	rawTextOf, inTitle := r.rawTextOf, r.titleState == titleOpen
	if r.rawTextOf = 0; inTitle {
		r.titleState = titleRead
	}
	switch kind {
	case html.ErrorToken:
		return false
	case html.TextToken:
		r.text(rawTextOf, inTitle)
	case html.StartTagToken, html.SelfClosingTagToken:
		r.startTag(r.z.tag(), kind == html.SelfClosingTagToken)
	case html.EndTagToken:
		r.endTag(r.z.tag())
	}
	return true
}

func (r *reader) text(rawTextOf atom.Atom, inTitle bool) {
	switch {
	case r.hidden.inside():
	case inTitle:
		r.page.Title = tidy(r.z.Text(), maxTitle)
	case rawTextOf == atom.Script:
		r.script(r.z.Raw())
	case rawTextOf == 0 && (r.heading.open || r.link.open || r.visible < nearEmpty):
		s := r.z.Text()
		if r.visible < nearEmpty {
			r.visible += countVisible(s)
		}
		if r.heading.open {
			r.heading.add(s)
		}
		if r.link.open {
			r.link.add(s)
		}
	}
}

func (r *reader) startTag(tag atom.Atom, selfClosing bool) {
	r.hidden.enter(tag, selfClosing)
	if isRawText(tag) {
		r.rawTextOf = tag
		// XHTML and SVG close an element with />, and titles are often left open.
		if selfClosing || tag == atom.Title && !titleIsClosed(r.rest) {
			r.z.NextIsNotRawText()
			r.rawTextOf = 0
		}
	}
	if r.hidden.inside() {
		return
	}
	a := &r.attrs
	if r.needsAttributes(tag) {
		*a = attributes{}
		r.z.attributes(a)
		r.noteSigns(tag, a)
	}
	if level := headingLevel(tag); level > 0 {
		lacksSlash := r.heading.open && level == r.headingLevel
		r.endHeading(false)
		r.blockEdge(+1)
		r.heading.start(maxTitle, selfClosing || lacksSlash)
		r.headingLevel, r.link.hasHeading = level, true
		return
	}
	switch tag {
	case atom.A:
		r.startLink(a, selfClosing)
	case atom.Area:
		if a.href != nil {
			link := newLink(a)
			link.Text = attributeText(a.alt, maxLinkText)
			r.addLink(link)
		}
	case atom.Img:
		r.heading.image()
		r.link.image(a.alt)
	case atom.Frame:
		if len(a.src) > 0 {
			r.addLink(Link{URL: string(a.src)})
		}
	case atom.P:
		r.heading.paragraph()
		r.blockEdge(+1)
	case atom.Base:
		if r.base == nil {
			r.base = a.href
		}
	case atom.Meta:
		r.meta(a)
	case atom.Title:
		if r.titleState == titleAhead && !selfClosing {
			r.titleState = titleOpen
		}
	case atom.Script:
		r.jsonLD = bytes.Contains(bytes.ToLower(a.typ), []byte("ld+json"))
	case atom.Br:
		r.heading.lineBreak()
		r.link.lineBreak()
	case atom.Hr:
		r.blockEdge(0)
	default:
		if isBlock(tag) {
			r.blockEdge(+1)
		}
	}
}

func (r *reader) needsAttributes(tag atom.Atom) bool {
	switch tag {
	case atom.A, atom.Area, atom.Frame, atom.Base, atom.Meta, atom.Script:
		return true
	case atom.Link: // a head has dozens, and none is a sign of a wall
		return false
	}
	return r.visible < nearEmpty || tag == atom.Img && r.link.open
}

func (r *reader) endTag(tag atom.Atom) {
	if r.hidden.inside() {
		if r.hidden.leave(tag); r.hidden.inside() {
			return
		}
	}
	if level := headingLevel(tag); level > 0 {
		r.endHeading(level == r.headingLevel)
	}
	if tag == atom.A {
		r.endLink(true)
	} else if isBlock(tag) {
		r.blockEdge(-1)
	}
}

func (r *reader) blockEdge(step int) {
	if r.heading.open && r.heading.blockEdge(step) {
		r.endHeading(false)
	}
	if r.link.open && r.link.blockEdge(step) {
		r.endLink(false)
	}
}

func (r *reader) endHeading(closed bool) {
	if !r.heading.open {
		return
	}
	r.heading.open = false
	var text string
	if closed {
		text = r.heading.upTo(r.heading.firstProse)
	} else {
		text = r.heading.unclosed()
	}
	r.link.heading(text)
	if text != "" && r.headingLevel <= 3 && len(r.page.Headings) < maxHeadings {
		r.page.Headings = append(r.page.Headings, Heading{r.headingLevel, text})
	}
}

// titleIsClosed reports whether a title that rest begins with has its end tag.
// If it has none, the tokenizer would take the page's text for the title.
func titleIsClosed(rest []byte) bool {
	for {
		_, after, found := bytes.Cut(rest, []byte("<"))
		switch rest = after; {
		case !found, startsWithName(rest, "title"), startsWithName(rest, "/head"), startsWithName(rest, "body"):
			return false
		case startsWithName(rest, "/title"):
			return true
		}
	}
}
