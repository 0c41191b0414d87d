package extract

import (
	"bytes"
	"cmp"
	"math"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// An openLink is an a element whose end has not been seen.
type openLink struct {
	capture
	Link
	hasHeading bool
	title      string // the first heading inside it
	alt        string // of the first image inside it
	altFirst   bool   // no text came before that image
	inHeading  bool   // it began inside a heading,
	headingAt  int    // when that had this many bytes
}

// newLink returns the link that the current tag starts, without its text.
func (r *reader) newLink() Link {
	rel := r.z.value(keyRel)
	return Link{
		URL:      string(r.z.value(keyHref)),
		NoFollow: hasRel(rel, "nofollow") || hasRel(rel, "ugc") || hasRel(rel, "sponsored"),
		Level:    uint8(min(r.layout.lists, math.MaxUint8)),
		Lang:     languageTag(r.z.tag.raw(keyHreflang)),
	}
}

func hasRel(rel []byte, keyword string) bool {
	for len(rel) >= len(keyword) {
		end := 0
		for end < len(rel) && classes[rel[end]]&space == 0 && rel[end] != ',' && rel[end] != ';' {
			end++
		}
		if is(rel[:end], keyword) {
			return true
		}
		rel = rel[min(end+1, len(rel)):]
	}
	return false
}

func (r *reader) startLink(selfClosing bool) {
	r.endLink(false)
	if !r.z.tag.has(keyHref) {
		return
	}
	l := &r.link
	l.Link, l.hasHeading, l.title, l.alt, l.altFirst = r.newLink(), false, "", "", false
	l.inHeading, l.headingAt = r.heading.open, len(r.heading.buf)
	l.start(maxLinkText, selfClosing)
}

func (l *openLink) image(alt []byte) {
	l.capture.image()
	if l.open && l.alt == "" {
		l.alt, l.altFirst = attributeText(alt, maxLinkText), len(l.buf) == 0
	}
}

func (l *openLink) heading(text string) {
	if l.open && l.title == "" {
		l.title = tidy([]byte(text), maxLinkText)
	}
}

func (r *reader) endLink(closed bool) {
	l := &r.link
	if !l.open {
		return
	}
	l.open = false
	if l.hasHeading { // a heading inside the link cannot go on beyond it
		r.heading.firstLine = cmp.Or(r.heading.firstLine, len(r.heading.buf))
	}
	if l.hasHeading || l.inHeading {
		l.Place = InHeading
	}
	if l.inHeading && !l.hasHeading && r.heading.open && isPermalink(l.URL, r.heading.buf, l.headingAt) {
		r.heading.cutTo(l.headingAt)
	}
	text, turnsPage := cleanLinkText(l.keptText(closed))
	l.Text = text
	l.NoFollow = l.NoFollow || r.answers.Include(text, r.words)
	if turnsPage { // manuals put "Next" in a menu's markup
		l.Place = inTrail
	}
	r.addLink(l.Link)
}

func (l *openLink) keptText(closed bool) string {
	switch {
	case len(l.buf) == 0 && l.alt == "" && closed:
		return string(l.spare.buf)
	case len(l.buf) == 0, !closed && l.altFirst && l.alt != "":
		return l.alt
	case !closed:
		return l.unclosed()
	case l.title != "":
		return l.title
	case l.firstBlock > 0 && l.firstBlock < len(l.buf) && l.firstProse != l.firstBlock && fillerOf(withoutDecoration(l.upTo(l.firstBlock))) != noFiller:
		// "Next" in one block, and the next page's title in another that is no paragraph.
		return string(bytes.TrimSpace(l.buf[l.firstBlock:cmp.Or(l.secondBlock, len(l.buf))]))
	}
	return l.upTo(l.firstBlock)
}

// isPermalink reports whether the link whose text is heading[at:] is only a
// handle for linking to the heading, or for editing it.
func isPermalink(href string, heading []byte, at int) bool {
	if len(heading)-at > len(" Permalink to this headline") {
		return false
	}
	text := strings.ToLower(strings.Trim(string(heading[at:]), "[] "))
	if text == "permalink" || at > 0 && strings.HasPrefix(text, "permalink to this") || at > 0 && text == "edit" {
		return true
	}
	return strings.Contains(href, "#") && (utf8.RuneCountInString(text) <= 2 && !isWordy(text) || at > 0 && text == "link")
}

func (r *reader) addLink(link Link) {
	// Some will turn out not to be web links, so gather more than are kept.
	if len(r.page.Links) < 4*maxLinks {
		r.page.Links = append(r.page.Links, link)
	}
}

// resolveLinks comes last, because a base element also applies to links before it.
func (r *reader) resolveLinks(pageURL *url.URL, enc encoding.Encoding) {
	base := new(weburl.Base)
	if pageURL != nil {
		base = weburl.NewBase(pageURL.String())
	}
	resolve := func(ref string) string {
		if href, _ := base.Resolve(encodeQuery(ref, enc)); len(href) <= weburl.MaxLen {
			return href
		}
		return ""
	}
	if href := resolve(string(r.base)); href != "" {
		base = weburl.NewBase(href)
	}
	page := &r.page
	for _, ref := range []*string{&page.Refresh, &page.DelayedRefresh, &page.Canonical} {
		if *ref != "" {
			*ref = resolve(*ref)
		}
	}
	page.Frames, page.Feeds = resolveURLs(page.Frames, resolve), resolveURLs(page.Feeds, resolve)
	page.Links, page.Alternates = resolveEach(page.Links, resolve), resolveEach(page.Alternates, resolve)
}

func resolveURLs(refs []string, resolve func(string) string) (urls []string) {
	for _, ref := range refs {
		if href := resolve(ref); href != "" {
			urls = append(urls, href)
		}
	}
	return urls
}

// resolveEach returns a copy of links, with only those that are to the web.
func resolveEach(links []Link, resolve func(string) string) []Link {
	kept := make([]Link, 0, min(len(links), maxLinks))
	urlBytes := 0 // a long base element would otherwise make a small page huge
	for _, link := range links {
		if len(kept) == maxLinks || urlBytes >= maxURLBytes {
			break
		}
		if link.Place == inTrail {
			link.Place = InSidebar
		}
		link.URL = resolve(link.URL)
		if link.URL != "" {
			kept, urlBytes = append(kept, link), urlBytes+len(link.URL)
		}
	}
	return kept
}

// encodeQuery spells a query in the page's own encoding, as browsers do.
func encodeQuery(ref string, enc encoding.Encoding) string {
	if enc == nil {
		return ref
	}
	address, _, _ := strings.Cut(ref, "#")
	path, query, found := strings.Cut(address, "?")
	if !found {
		return ref
	}
	encoded, err := enc.NewEncoder().String(query)
	if err != nil || strings.Contains(encoded, "\x00") { // UTF-16 pages use UTF-8
		return ref
	}
	var b strings.Builder
	for _, c := range []byte(encoded) {
		if c < 0x80 {
			b.WriteByte(c)
		} else {
			b.WriteString(url.QueryEscape(string([]byte{c})))
		}
	}
	return path + "?" + b.String() + ref[len(address):]
}
