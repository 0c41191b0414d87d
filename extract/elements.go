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

// isBlock reports whether a browser sets the element apart from the text around it.
func isBlock(tag atom.Atom) bool {
	switch tag {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd,
		atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure,
		atom.Footer, atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup,
		atom.Legend, atom.Li, atom.Listing, atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.Option, atom.P, atom.Plaintext,
		atom.Pre, atom.Search, atom.Section, atom.Summary, atom.Table, atom.Tbody, atom.Td, atom.Tfoot, atom.Th,
		atom.Thead, atom.Tr, atom.Ul, atom.Xmp:
		return true
	}
	return false
}

// isRawText reports whether the tokenizer returns the element's content as one
// token. No such content is text of the page.
func isRawText(tag atom.Atom) bool {
	switch tag {
	case atom.Script, atom.Style, atom.Noscript, atom.Iframe, atom.Noembed, atom.Noframes,
		atom.Textarea, atom.Title, atom.Xmp, atom.Plaintext:
		return true
	}
	return false
}

// hidden tracks the elements whose content is markup but not text.
type hidden struct {
	templates, svgs, foreignObjects int
}

func (h *hidden) inside() bool { return h.templates > 0 || h.svgs > 0 }

func (h *hidden) enter(tag atom.Atom, selfClosing bool) {
	switch {
	case tag == atom.Template:
		h.templates++
	case h.templates > 0:
	case tag == atom.Svg && !selfClosing:
		h.svgs++
	case tag == atom.Foreignobject && !selfClosing && h.svgs > 0:
		h.foreignObjects++
	case isBlock(tag) && h.foreignObjects == 0: // as in a browser, HTML ends an unclosed svg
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
		if h.svgs--; h.svgs == 0 {
			h.foreignObjects = 0
		}
	case tag == atom.Foreignobject && h.foreignObjects > 0:
		h.foreignObjects--
	case isBlock(tag) && h.foreignObjects == 0:
		h.svgs = 0
	}
}
