package extract

import "golang.org/x/net/html/atom"

// headingLevel returns 1 to 6 for h1 to h6, and 0 for any other element.
func headingLevel(tag atom.Atom) int {
	switch tag {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return int(tag.String()[1] - '0')
	}
	return 0
}

// traits are what the reader needs to know of a kind of element.
type traits uint8

const (
	block     traits = 1 << iota // a browser sets it apart from the text around it
	container                    // a block that needs its end tag, and may be a part of the layout
	list
	void    // it has no content and no end tag
	rawText // the tokenizer returns its content as one token, which is not text of the page
)

func traitsOf(tag atom.Atom) traits {
	switch tag {
	case atom.Ul, atom.Ol, atom.Dl, atom.Menu, atom.Dir:
		return block | container | list
	case atom.Div, atom.Nav, atom.Header, atom.Footer, atom.Aside, atom.Main, atom.Article, atom.Section,
		atom.Table, atom.Dialog, atom.Details:
		return block | container
	case atom.Address, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd, atom.Dt, atom.Fieldset,
		atom.Figcaption, atom.Figure, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Hgroup,
		atom.Legend, atom.Li, atom.Listing, atom.Option, atom.P, atom.Pre, atom.Search, atom.Summary,
		atom.Tbody, atom.Td, atom.Tfoot, atom.Th, atom.Thead, atom.Tr:
		return block
	case atom.Xmp, atom.Plaintext:
		return block | rawText
	case atom.Script, atom.Style, atom.Noscript, atom.Iframe, atom.Noembed, atom.Noframes, atom.Textarea, atom.Title:
		return rawText
	case atom.Area, atom.Base, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Hr, atom.Img, atom.Input,
		atom.Link, atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return void
	}
	return 0
}

func isBlock(tag atom.Atom) bool { return traitsOf(tag)&block != 0 }

// An element is a kind of element. All unknown ones have the name 0.
type element struct {
	name   atom.Atom
	traits traits
}

// An elementCache saves most calls of atom.Lookup. Its key is the tag's name as
// packName returns it.
type elementCache [128]cachedElement

type cachedElement struct {
	packed uint64
	element
}

func (c *elementCache) slotFor(packed uint64) *cachedElement {
	return &c[packed*0x9e3779b97f4a7c15>>57]
}

// learn returns the element whose name starts at b[start], and where that ends.
// It caches the element if packName takes the whole name.
func (c *elementCache) learn(b []byte, start int) (_ element, end int) {
	end = skipUntil(b, start, endsName)
	e := elementNamed(b[start:end])
	if packed, packedEnd := packName(b, start); packedEnd == end {
		*c.slotFor(packed) = cachedElement{packed, e}
	}
	return e, end
}

func elementNamed(name []byte) element {
	var buf nameBuffer
	tag := atom.Lookup(buf.lower(name))
	return element{tag, traitsOf(tag)}
}

// hidden tracks the elements whose content is markup but not text.
type hidden struct {
	templates, svgs, foreignObjects int
}

func (h *hidden) inside() bool { return h.templates > 0 || h.svgs > 0 }

// inDrawing reports whether the rules of SVG apply, and not those of HTML.
func (h *hidden) inDrawing() bool { return h.svgs > 0 && h.foreignObjects == 0 }

func (h *hidden) enter(tag atom.Atom, selfClosing bool) {
	switch {
	case tag == atom.Template:
		h.templates++
	case h.templates > 0:
	case tag == atom.Svg && !selfClosing:
		h.svgs++
	case tag == atom.Foreignobject && !selfClosing && h.svgs > 0:
		h.foreignObjects++
	case h.inDrawing() && isBlock(tag): // as in a browser, HTML ends an unclosed svg
		h.svgs = 0
	}
}

func (h *hidden) leave(tag atom.Atom) {
	switch {
	case h.templates > 0:
		if tag == atom.Template {
			h.templates--
		}
	case tag == atom.Svg:
		h.svgs--
		if h.svgs == 0 {
			h.foreignObjects = 0
		}
	case tag == atom.Foreignobject && h.foreignObjects > 0:
		h.foreignObjects--
	case isBlock(tag) && h.foreignObjects == 0:
		h.svgs = 0
	}
}
