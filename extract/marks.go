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
	// These count only as the sole class: "hidden md:block" hides only on small screens.
	switch string(t.raw(keyClass)) {
	case "hidden", "hide", "d-none":
		return screenReadersOnly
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

// partNamedIn runs over most of a page's class names, so it looks closer only
// where the last three bytes may be the end of a word such as "nav" or "footer".
func partNamedIn(names []byte) (found part) {
	var last uint32
	for i, c := range names {
		last = last<<8 | uint32(c|0x20)
		if mayEndTellingWord[slotOfLastThree(last)] {
			found = max(found, partEnding(names[:i+1], names[i+1:]))
		}
	}
	return found
}

func slotOfLastThree(last uint32) uint32 { return last << 8 * 0x9e3779b1 >> 22 }

var mayEndTellingWord = func() (slots [1 << 10]bool) {
	for _, word := range []string{"nav", "menu", "footer", "header", "sidebar", "crumb", "pager", "pagina"} {
		var last uint32
		for _, c := range []byte(word) {
			last = last<<8 | uint32(c)
		}
		slots[slotOfLastThree(last)] = true
	}
	return slots
}()

// partEnding returns the part that the word at the end of before names.
func partEnding(before, after []byte) part {
	switch {
	case hasSuffixFold(before, "nav"):
		if hasAnySuffix(before, "post-nav", "posts-nav") {
			return trail
		}
		if !hasPrefixFold(after, "a") && !hasPrefixFold(after, "y") { // "unavailable", "navy"
			return menu
		}
	case hasSuffixFold(before, "menu"):
		if hasAnySuffix(before, "submenu", "sub-menu", "sub_menu", "dropdown-menu") {
			return submenu
		}
		return menu
	case namesPageFooter(before):
		return footer
	case hasSuffixFold(before, "header"):
		return header
	case hasSuffixFold(before, "sidebar"):
		return sidebar
	case hasAnySuffix(before, "crumb", "pager", "pagina"):
		return trail
	}
	return noPart
}

// namesPageFooter tells "site-footer" from "card-footer" and "has-footer".
func namesPageFooter(names []byte) bool {
	if !hasSuffixFold(names, "footer") {
		return false
	}
	// A prefix that matters is short, and a long search would make this quadratic.
	name := names[max(len(names)-len(nameBuffer{}), 0):]
	name = name[bytes.LastIndexAny(name, " \t\r\n")+1:]
	var buf nameBuffer
	prefix := buf.lower(bytes.TrimRight(name[:len(name)-len("footer")], "-_"))
	switch string(prefix) {
	case "", "site", "page", "main", "global", "region", "top", "bottom", "sub", "pre", "app", "layout", "theme", "website",
		"elementor-location", "fusion", "shopify-section":
		return true
	}
	return len(prefix) <= 2 && string(prefix) != "no" && string(prefix) != "is" // a theme's initials, as in "td-footer"
}

func hasAnySuffix(b []byte, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if hasSuffixFold(b, suffix) {
			return true
		}
	}
	return false
}
