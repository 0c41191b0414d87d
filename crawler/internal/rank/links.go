package rank

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Page is a page that was read. Its URLs are on the site, may be followed,
// and are spelled as a weburl.URL is.
type Page struct {
	URL       weburl.URL
	IsHome    bool
	Lang      string
	NearEmpty bool
	Digest    uint64

	Links, Alternates []extract.Link // those marked NoFollow are passed over
	Frames            []weburl.URL
	Next              weburl.URL // where it goes on to after some seconds, or ""
}

// ownLanguage returns the page's language tag. An hreflang link to the page itself
// wins over <html lang>, which is often just what its template came with.
func (p *Page) ownLanguage() string {
	lang := p.Lang
	for _, a := range p.Alternates {
		if a.Lang == "x-default" || weburl.URL(a.URL).TwinKey() != p.URL.TwinKey() {
			continue
		}
		if languageOf(a.Lang) == languageOf(p.Lang) {
			if strings.Contains(a.Lang, "-") {
				return a.Lang
			}
			return p.Lang
		}
		lang = a.Lang
	}
	return lang
}

// A link is a link of a page, with the candidate that it leads to.
type link struct {
	*extract.Link
	to *candidate
}

// A source describes the page whose links are being valued.
type source struct {
	isStart bool // it is the home page or the seed
	hops    uint8
	penalty int // points that each of its links loses
}

// AddPage takes in a page's links.
func (q *Queue) AddPage(p *Page) {
	if p.IsHome {
		q.home = address{host: addressOf(p.URL.TwinKey()).host, path: folderOf(p.URL)}
	}
	self := q.visited(p.URL)
	q.remove(self)
	q.pagesRead++
	if p.Digest != 0 {
		q.digests[p.Digest]++
	}
	if q.digests[p.Digest] > 2 { // a relative link may give one page ever more URLs
		return
	}

	links := q.appendLinks(make([]link, 0, len(p.Links)+len(p.Alternates)), self, p.Links)
	ordinary := len(links)
	links = q.appendLinks(links, self, p.Alternates)

	from := source{isStart: p.IsHome || p.URL.TwinKey() == q.seedKey}
	var way *offer // to the language that the visit goes on in, if this page is in another
	if from.isStart {
		self.hops = 0
		way = q.languages.choose(self.mark, p, links)
		q.updateAll()
	} else if q.languages.learn(self, p.Lang, links) {
		q.updateAll()
	}
	if self.hops == 0 && self.version.manual != 0 {
		q.startVersion = self.version
	}
	from.hops, from.penalty = self.hops, perHop*int(self.hops)+q.penaltyOf(self, p, way)

	if way != nil {
		q.noteLink(way.to, doorway, 0, way.Text)
	}
	q.addFrames(p, from, ordinary)
	q.addRefresh(p.Next, from)
	q.addLinks(links[:ordinary], from, p.NearEmpty)
	for _, k := range links[ordinary:] {
		q.noteLanguage(k, from)
		q.noteLink(k.to, sitemapItem-from.penalty, from.hops+1, "")
	}
}

// penaltyOf returns the points that a page's links lose if the page is in a language
// other than the chosen one, or is a copy of a page already read.
func (q *Queue) penaltyOf(self *candidate, p *Page, way *offer) int {
	l := &q.languages
	switch {
	case way != nil && !way.fromPicker, self.value != doorway && l.isForeign(self.mark, self.hreflang), q.digests[p.Digest] > 1:
		return -lastTranslations
	case self.hops > 0 && self.mark.code == "" && p.Lang != "" && l.chosen != "" && languageOf(p.Lang) != l.chosen:
		return 2 * perHop // only a little, because many templates say "en" whatever the text
	}
	return 0
}

func (q *Queue) addRefresh(to weburl.URL, from source) {
	if to == "" {
		return
	}
	if c := q.found(to); c != nil && from.isStart {
		q.noteLink(c, doorway, 0, "")
	} else if c != nil {
		q.noteLink(c, prose-from.penalty, from.hops+1, "")
	}
}

// AddListed takes in a URL from a sitemap or a feed.
func (q *Queue) AddListed(u weburl.URL) {
	if c := q.found(u); c != nil {
		q.noteLink(c, sitemapItem, 1, "")
	}
}

func (q *Queue) appendLinks(links []link, self *candidate, all []extract.Link) []link {
	// On a page with thousands of links, admit the menu's first: it may come last in the
	// HTML, when the memory has run out.
	for i := 0; i < len(all) && len(all) > 256; i++ {
		if all[i].Place == extract.InMenu && all[i].Level <= 1 && !all[i].NoFollow {
			q.found(weburl.URL(all[i].URL))
		}
	}
	for i := range all {
		if all[i].NoFollow {
			continue
		}
		if to := q.found(weburl.URL(all[i].URL)); to != nil && to != self {
			links = append(links, link{&all[i], to})
		}
	}
	return links
}

func (q *Queue) addFrames(p *Page, from source, links int) {
	for _, u := range p.Frames {
		switch c := q.found(u); {
		case c == nil:
		case p.NearEmpty && from.hops == 0 && (links <= 3 || p.IsHome && links <= len(p.Frames)):
			q.noteLink(c, doorway-from.penalty, 0, "")
		case p.NearEmpty, links == 0:
			q.noteLink(c, prose-from.penalty, from.hops+1, "")
		default:
			q.noteLink(c, iframe-from.penalty, from.hops+1, "")
		}
	}
}

func (q *Queue) addLinks(links []link, from source, nearEmpty bool) {
	isSplash := from.isStart && from.penalty == 0 && nearEmpty && len(links) == 1
	if isSplash && links[0].to.convention == nil && links[0].to.mark.code == "" {
		q.noteLink(links[0].to, doorway, 0, links[0].Text)
		return
	}
	outline := newOutline(links, from.hops > 0 && q.hasMenu)
	q.hasMenu = q.hasMenu || from.hops == 0 && outline.hasMenu
	for _, k := range links {
		c := k.to
		value, inTopMenu := outline.value(k)
		if c.index == handedOut {
			continue
		}
		q.noteLanguage(k, from)
		c.inTopMenu = c.inTopMenu || inTopMenu && from.penalty == 0
		c.excused = c.excused || c.convention != nil && c.convention.excuse.fits(k.Link)
		// A menu or a footer is on every page, and its value already says so.
		if c.lastSource != q.pagesRead && k.Place < extract.InMenu && k.Text != "" && from.penalty < -lastTranslations {
			if c.value != noValue {
				c.inbound = min(c.inbound+perInbound, maxInbound)
			}
			c.lastSource = q.pagesRead
		}
		q.noteLink(c, value-from.penalty, from.hops+1, k.Text)
	}
}

func (q *Queue) noteLanguage(k link, from source) {
	if k.Lang != "" && k.Lang != "x-default" {
		k.to.own().hreflang = k.Lang
		k.to.isLanguageHome = k.to.isLanguageHome || from.hops == 0
	}
}

// noteLink notes one link to a candidate.
func (q *Queue) noteLink(c *candidate, value int, hops uint8, text string) {
	if c.value == noValue {
		q.creditSection(c)
	}
	if !c.hasText && c.kinds[series] != 0 {
		c.kinds[namesakes] = c.kinds[series] + shapeOf(text)
	}
	if text != "" {
		c.isNumbered = (c.isNumbered || !c.hasText) && len(text) <= len("31") && isNumber(text) && c.kinds[series] != 0
	}
	isBetter := value > int(c.value) || text != "" && !c.hasText
	c.value, c.hops, c.hasText = max(c.value, int16(value)), min(c.hops, hops), c.hasText || text != ""
	if isBetter {
		q.askHook(c, text)
	}
	q.update(c)
}

// creditSection gives points to /blog when /blog/post is first linked to, since a
// page with many pages below it is likely a section.
func (q *Queue) creditSection(c *candidate) {
	key, _, _ := strings.Cut(c.url.TwinKey(), "?")
	section := q.pages[idOf(key[:max(strings.LastIndexByte(key, '/'), 0)])]
	if section != nil && section.children < maxChildren {
		section.children += perChild
		q.update(section)
	}
}

func (e excuse) fits(k *extract.Link) bool {
	switch e {
	case inMenu:
		return k.Place == extract.InMenu && strings.ContainsFunc(k.Text, unicode.IsLetter)
	case namedInText:
		isMenuWord := k.Place == extract.InMenu && k.Text != "" && !strings.ContainsFunc(k.Text, unicode.IsDigit)
		isTitle := k.Place != extract.InSidebar && utf8.RuneCountInString(k.Text) > len("Last page") && !isDigit(k.Text[len(k.Text)-1])
		return isMenuWord || isTitle
	}
	return false
}
