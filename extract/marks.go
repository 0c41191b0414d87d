package extract

import (
	"bytes"

	"golang.org/x/net/html/atom"
)

// This file reads the attributes by which any element may say what it is for,
// or that it is hidden.

// isUndisplayed reports whether a browser shows the element to nobody.
func (t *tag) isUndisplayed() bool {
	if t.has(keyHidden) && !is(t.raw(keyHidden), "until-found") {
		return true
	}
	for style := t.raw(keyStyle); len(style) > 0; {
		var declaration []byte
		declaration, style, _ = bytes.Cut(style, []byte(";"))
		property, value, _ := bytes.Cut(declaration, []byte(":"))
		value = value[skipSpace(value, 0):]
		if hasPrefixFold(value, "none") && is(property, "display") || hasPrefixFold(value, "hidden") && is(property, "visibility") {
			return true
		}
	}
	return false
}

// hidesContent reports whether what the element holds is no part of the page
// as a visitor finds it. A tab's panel is only a click away, and React sends
// the page's content in hidden elements whose ids start with "S:".
func (t *tag) hidesContent() bool {
	if t.name == atom.Dialog || t.has(keyRole) && (is(t.raw(keyRole), "dialog") || is(t.raw(keyRole), "alertdialog")) {
		return true
	}
	isHidden := t.isUndisplayed() || is(t.raw(keyAriaHidden), "true")
	return isHidden && !is(t.raw(keyRole), "tabpanel") && !bytes.HasPrefix(t.raw(keyID), []byte("S:"))
}

// An audience says who is meant to read an element of a heading or link.
type audience uint8

const (
	everyone audience = iota
	sightedOnly
	screenReadersOnly
	nobody // hidden text, an icon's name, a ruby reading or a permalink
)

func (t *tag) audience() audience {
	if t.name == atom.Rt || t.name == atom.Rp || t.name == atom.Rtc || t.isUndisplayed() {
		return nobody
	}
	for class := t.raw(keyClass); len(class) > 0; {
		end := skipUntil(class, 0, space)
		name := class[:end]
		class = class[skipSpace(class, end):]
		switch string(name) {
		case "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "screen-reader-only", "show-for-sr",
			"element-invisible", "assistive-text", "u-visually-hidden", "is-sr-only":
			return screenReadersOnly
		case "headerlink", "mw-editsection", "google-symbols":
			return nobody
		}
		if bytes.HasPrefix(name, []byte("material-icons")) || bytes.HasPrefix(name, []byte("material-symbols")) {
			return nobody
		}
	}
	if is(t.raw(keyAriaHidden), "true") {
		return sightedOnly
	}
	return everyone
}

// A part is what an element is to the page's layout.
type part uint8

const (
	noPart part = iota
	header
	sidebar
	menu
	submenu
	trail // breadcrumbs, or a pager
	footer
	mainContent
	article
)

// declaredPart returns the part that the element's name or role states.
func (t *tag) declaredPart() part {
	switch string(t.raw(keyRole)) {
	case "navigation", "menubar":
		return menu
	case "contentinfo":
		return footer
	case "complementary":
		return sidebar
	case "banner":
		return header
	case "main":
		return mainContent
	}
	switch t.name {
	case atom.Nav:
		return menu
	case atom.Footer:
		return footer
	case atom.Aside:
		return sidebar
	case atom.Header:
		return header
	case atom.Main:
		return mainContent
	case atom.Article:
		return article
	}
	return noPart
}

// guessedPart returns the part that the element's id or class suggests.
func (t *tag) guessedPart() part { return max(partNamedIn(t.raw(keyID)), partNamedIn(t.raw(keyClass))) }

// partNamedIn runs over most of a page's class names, so it compares four bytes
// at a time, and looks closer only where they are the end of a telling word.
func partNamedIn(names []byte) (found part) {
	var last4 uint32
	for i, c := range names {
		last4 = last4<<8 | uint32(c|0x20)
		if !endsTellingWord[c] {
			continue
		}
		before, after := names[:i+1], names[i+1:]
		switch {
		case last4&0xffffff == 'n'<<16|'a'<<8|'v':
			if hasSuffixFold(before, "post-nav") || hasSuffixFold(before, "posts-nav") {
				found = max(found, trail)
			} else if !hasPrefixFold(after, "a") && !hasPrefixFold(after, "y") { // "unavailable", "navy"
				found = max(found, menu)
			}
		case last4 == 'm'<<24|'e'<<16|'n'<<8|'u':
			found = max(found, menu)
			if hasAnySuffix(before, "submenu", "sub-menu", "sub_menu", "dropdown-menu") {
				found = max(found, submenu)
			}
		case last4 == 'o'<<24|'t'<<16|'e'<<8|'r' && namesPageFooter(before):
			found = footer
		case last4 == 'a'<<24|'d'<<16|'e'<<8|'r' && hasSuffixFold(before, "header"):
			found = max(found, header)
		case last4 == 'e'<<24|'b'<<16|'a'<<8|'r' && hasSuffixFold(before, "sidebar"):
			found = max(found, sidebar)
		case last4 == 'c'<<24|'r'<<16|'u'<<8|'m', last4 == 'a'<<24|'g'<<16|'e'<<8|'r' && hasSuffixFold(before, "pager"),
			last4 == 'g'<<24|'i'<<16|'n'<<8|'a' && hasSuffixFold(before, "pagina"):
			found = max(found, trail)
		}
	}
	return found
}

var endsTellingWord = [256]bool{'v': true, 'u': true, 'r': true, 'm': true, 'a': true, 'V': true, 'U': true, 'R': true, 'M': true, 'A': true}

// namesPageFooter tells "site-footer" from "card-footer" and "has-footer".
func namesPageFooter(names []byte) bool {
	if !hasSuffixFold(names, "footer") {
		return false
	}
	name := names[bytes.LastIndexAny(names, " \t\r\n")+1:]
	var buf nameBuffer
	prefix := buf.lower(bytes.TrimRight(name[:len(name)-len("footer")], "-_"))
	switch string(prefix) {
	case "", "site", "page", "main", "global", "region", "top", "bottom", "sub", "pre":
		return true
	}
	return len(prefix) <= 2 && string(prefix) != "no" && string(prefix) != "is" // a theme's initials
}

func hasAnySuffix(b []byte, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if hasSuffixFold(b, suffix) {
			return true
		}
	}
	return false
}
