// Package placeholder knows the pages that stand in for a site or a page: a parked
// domain, a server's default page, a maintenance notice, a "not found" and a gate.
//
// A phrase alone proves nothing, since articles quote them all and firms sell
// maintenance. So a phrase must be a whole sentence or clause, and the page must be short.
package placeholder

import (
	"bytes"
	"html"
	"regexp"
	"slices"
	"strings"
)

// A Kind is a kind of placeholder.
type Kind int

// The kinds.
const (
	None Kind = iota
	Parked
	DefaultPage
	Maintenance
	NotFound
	Gate
)

const (
	longText    = 6000 // bytes; no server's default page has more
	shortText   = 700  // a page with no more is judged by one sentence
	mediumText  = 2500 // a page with no more is judged by two
	fewOwnLinks = 3    // a page with more is part of a site
)

// A Page is what a page shows.
type Page struct {
	Site     string // its registrable domain
	Title    string
	Headings []Heading
	Text     []byte // without menus and footers, a block to a line, entities not decoded
	Hidden   []byte // the start of the text of its dialogs and hidden parts, likewise
	Markup   []byte

	OwnLinks int  // links to other pages of its site
	HasMenu  bool // it has a menu of those, or more than a few outside its footer
	Prose    int  // bytes of its own text, outside headings, links, menus, sidebars and footers
	HasMain  bool // Prose is that of its main element
}

// A Heading is one of a page's first headings.
type Heading struct {
	Text   string
	IsH1   bool
	IsLink bool // so it names another page, or is the site's logo
}

// MayBe reports whether a page with so many bytes of Text and of Prose is worth a look.
func MayBe(text, prose int) bool { return text <= longText || prose <= mediumText }

// KindOf returns the kind of placeholder that p is, or None.
func KindOf(p Page) Kind {
	if kind := siteNotice(p); kind != None || p.Prose > mediumText {
		return kind
	}
	switch w := wordingOf(p); {
	case isNotFound(p, w):
		return NotFound
	case isGate(p, w):
		return Gate
	}
	return None
}

func (p Page) firstHeading() string {
	if len(p.Headings) == 0 {
		return ""
	}
	return p.Headings[0].Text
}

// siteNotice returns the kind of a page that stands in for its whole site, or None.
func siteNotice(p Page) Kind {
	isAlone, isShort := p.OwnLinks <= fewOwnLinks, len(p.Text) <= shortText
	switch {
	case len(p.Text) > longText:
		return None
	case isServerDefault(p, isAlone && isShort):
		return DefaultPage
	case len(p.Text) > mediumText, !isAlone && !isShort:
		return None
	case isAlone && len(p.Text) == 0 && slices.ContainsFunc(parkingMarkup, func(s string) bool { return bytes.Contains(p.Markup, []byte(s)) }):
		return Parked
	}
	lead, isBrief := sentences(p.Title+"\n"+p.firstHeading(), p.Site), len(p.Text) < shortText/2
	if len(lead) == 0 && !isBrief {
		return None
	}
	text := sentences(html.UnescapeString(string(p.Text)), p.Site)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(lead, text))))
	for _, n := range notices {
		strong, weak := count(all, n.strong), count(all, n.weak)
		leadStrong, leadWeak := count(lead, n.strong) > 0, count(lead, n.weak) > 0
		isSubject, isAllItSays := leadStrong || leadWeak && strong > 0, strong > 0 && isBrief
		switch {
		case isAlone && isShort && (isSubject || isAllItSays || leadWeak && weak > 1),
			isAlone && leadStrong && strong+weak > 1,      // a longer page must say it twice
			n.kind == Maintenance && isShort && isSubject: // even inside the site's own menus
			return n.kind
		}
	}
	if isAlone && isShort && count(lead, closedSign) > 0 {
		return Maintenance
	}
	return None
}

func isServerDefault(p Page, isBare bool) bool {
	title := strings.ToLower(p.Title)
	if title == "" {
		title = strings.ToLower(p.firstHeading())
	}
	if title == "index of /" { // a listing with anything in it is a site
		return isBare && p.OwnLinks <= bytes.Count(p.Markup, []byte(`href="?`))+bytes.Count(p.Markup, []byte(`href="cgi-bin/"`))
	}
	return defaultKeywords.In(title) && defaultTitle.matches(title) && (isBare || defaultText.matches(string(p.Text)) && (p.OwnLinks <= fewOwnLinks || strings.Contains(title, "tomcat")))
}

var sentenceEnd = regexp.MustCompile(`[.!?:,]+(?:\s|$)|[\n|…]| [-–—·] `)

var hostOfSite = lazily(`([\w-]+\.)+@`)

func lower(s string) string { return strings.ReplaceAll(strings.ToLower(s), "’", "'") }

// sentences returns the sentences and clauses of s that might be a notice, in
// lower case, and with @ for the name of the site or of one of its hosts.
func sentences(s, site string) (found []string) {
	s = lower(s)
	if !noticeKeywords.In(s) {
		return nil
	}
	if site != "" && strings.Contains(s, site) {
		s = hostOfSite().ReplaceAllString(strings.ReplaceAll(s, site, "@"), "@")
	}
	for _, sentence := range sentenceEnd.Split(s, -1) {
		if noticeKeywords.In(sentence) {
			found = append(found, strings.Join(strings.Fields(sentence), " "))
		}
	}
	return found
}

func count(sentences []string, p pattern) (n int) {
	for _, s := range sentences {
		if p.matches(s) {
			n++
		}
	}
	return n
}
