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

// A link is one that leads to a candidate.
type link struct {
	*extract.Link
	to *candidate
}

// A source is what a page's standing means for its links.
type source struct {
	hops    uint8
	penalty int
}

// AddPage takes in a page's links.
func (q *Queue) AddPage(p *Page) {
	if p.IsHome {
		q.home = address{host: addressOf(pageKey(p.URL)).host, path: folderOf(p.URL)}
	}
	self := q.visited(p.URL)
	q.remove(self)
	isStart := p.IsHome || pageKey(p.URL) == q.seedKey
	if isStart {
		self.hops = 0
	}
	q.pagesRead++
	q.digests[p.Digest]++
	if q.digests[p.Digest] > 2 && p.Digest != 0 { // a relative link may give one page ever more URLs
		return
	}

	links := q.linksOf(self, p.Links, make([]link, 0, len(p.Links)+len(p.Alternates)))
	ordinary := len(links)
	links = q.linksOf(self, p.Alternates, links)
	var way *offer
	if isStart {
		way = q.languages.choose(self.mark, p, links)
		q.updateAll()
	} else if q.languages.learn(self, p.Lang, links) {
		q.updateAll()
	}

	from := source{self.hops, perHop * int(self.hops)}
	switch {
	case way != nil && !way.fromPicker, q.languages.isForeign(self.mark, self.hreflang) && self.value != doorway,
		q.digests[p.Digest] > 1 && p.Digest != 0:
		from.penalty -= lastTranslations
	case !isStart && self.mark.code == "" && p.Lang != "" && q.languages.chosen != "" && languageOf(p.Lang) != q.languages.chosen:
		from.penalty += 2 * perHop // and no more, because many templates say "en" whatever the text
	}
	if way != nil {
		q.offer(way.to, doorway, 0, way.Text)
	}
	q.addFrames(p, from, ordinary)
	if p.Next != "" {
		if c := q.found(p.Next); c != nil && isStart {
			q.offer(c, doorway, 0, "")
		} else if c != nil {
			q.offer(c, prose-from.penalty, from.hops+1, "")
		}
	}
	q.addLinks(links[:ordinary], from, isStart && p.NearEmpty)
	for _, k := range links[ordinary:] {
		q.noteLanguage(k, from)
		q.offer(k.to, sitemapItem-from.penalty, from.hops+1, "")
	}
}

// AddListed takes in a URL from a sitemap or a feed.
func (q *Queue) AddListed(u weburl.URL) {
	if c := q.found(u); c != nil {
		q.offer(c, sitemapItem, 1, "")
	}
}

func (q *Queue) linksOf(self *candidate, all []extract.Link, links []link) []link {
	// Memory may run out on a page with thousands of links, and its menu may come last.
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
			q.offer(c, doorway-from.penalty, 0, "")
		case p.NearEmpty, links == 0:
			q.offer(c, prose-from.penalty, from.hops+1, "")
		default:
			q.offer(c, iframe-from.penalty, from.hops+1, "")
		}
	}
}

func (q *Queue) addLinks(links []link, from source, maySplash bool) {
	if maySplash && len(links) == 1 && links[0].to.convention == nil && links[0].to.mark.code == "" && from.penalty == 0 {
		q.offer(links[0].to, doorway, 0, links[0].Text)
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
		if c.lastSource != q.pagesRead && k.Place < extract.InMenu && from.penalty < -lastTranslations {
			if c.value != noValue {
				c.inbound = min(c.inbound+perInbound, maxInbound)
			}
			c.lastSource = q.pagesRead
		}
		q.offer(c, value-from.penalty, from.hops+1, k.Text)
	}
}

func (q *Queue) noteLanguage(k link, from source) {
	if k.Lang != "" && k.Lang != "x-default" {
		k.to.hreflang = k.Lang
		k.to.isLanguageHome = k.to.isLanguageHome || from.hops == 0
	}
}

// offer notes one link to a candidate.
func (q *Queue) offer(c *candidate, value int, hops uint8, text string) {
	if c.value == noValue {
		q.creditSection(c)
	}
	isBetter := value > int(c.value) || text != "" && !c.hasText
	c.value, c.hops, c.hasText = max(c.value, int16(value)), min(c.hops, hops), c.hasText || text != ""
	if isBetter {
		q.askHook(c, text)
	}
	q.update(c)
}

// creditSection raises the page that opens the folder of a new candidate.
func (q *Queue) creditSection(c *candidate) {
	key, _, _ := strings.Cut(pageKey(c.url), "?")
	section := q.pages[key[:max(strings.LastIndexByte(key, '/'), 0)]]
	if section != nil && section.children < maxChildren {
		section.children += perChild
		q.update(section)
	}
}

func (e excuse) fits(k *extract.Link) bool {
	switch e {
	case inMenu:
		return k.Place == extract.InMenu && k.Text != ""
	case namedInText:
		return k.Place == extract.InMenu && k.Text != "" && !strings.ContainsFunc(k.Text, unicode.IsDigit) ||
			k.Place != extract.InSidebar && utf8.RuneCountInString(k.Text) > len("Last page") && !isDigit(k.Text[len(k.Text)-1])
	}
	return false
}
