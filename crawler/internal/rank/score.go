package rank

import (
	"math"
	"strings"
)

// A page's score starts at the value of the best link to it.
const (
	doorway     = 140 // a frame or the only link of an entry page, or the way to the chosen language
	topMenu     = 100
	submenu     = 76
	sectionMenu = 66 // a menu on a deeper page, when an entry page had the main one
	heading     = 66 // the title of a post or a product
	listItem    = 60
	prose       = 56
	sidebar     = 54
	footer      = 44
	sitemapItem = 30
	iframe      = 20 // on a page with content of its own, so probably a map or a form
	noValue     = math.MinInt16

	otherLanguageHome = 58 // the home page in another language: after the sections and the best content
)

// These are added to it or taken from it.
const (
	perLevel     = 14 // of nested lists
	perHop       = 20
	maxHops      = 5
	noText       = 6 // also for a text that starts in lower case, as in mid-sentence
	perFolder    = 3
	perParameter = 6
	otherHost    = 45

	perInbound, maxInbound = 4, 16 // for each further page that links to it
	perChild, maxChildren  = 2, 10 // for each known page in its folder

	inSeedFolder = 200
)

// The scores of ordinary pages are positive. A page that should come last gets one
// of these added, or its convention's points. That puts it below all ordinary pages,
// and keeps such pages in order among themselves.
const (
	maxOrdinary      = 150
	lastTranslations = -200
	lastVersions     = -200
	lastFruitless    = -250 // its kind has given no records
)

// look notes what a candidate's URL says by itself.
func (q *Queue) look(c *candidate, a address) {
	m, unmarked := markOf(a)
	if m.code != "" {
		m.code = strings.Clone(m.code) // a substring would keep the whole address in memory
		c.own().mark = m
	}
	if a.host == q.home.host || a.host == q.opts.Site {
		a.host = ""
	} else if q.home.host != "" && !strings.HasPrefix(a.host, c.mark.code+".") {
		c.looks -= otherHost
	}
	// A site in /2024/ or in /en/ is judged by the paths inside that.
	if rest, ok := below(a.path, q.seedFolder); ok && q.seedFolder != "" {
		a.path, c.inSeed = rest, a.host == ""
	} else if rest, ok := below(a.path, q.home.path); ok && q.home.path != "" {
		a.path = rest
	} else {
		a.path = unmarked
	}
	c.convention, c.kinds = conventionOf(a), kindsOf(a)
	c.looks -= int16(perFolder * min(depth(a.path), 4))
	if a.query != "" {
		c.looks -= int16(perParameter * min(strings.Count(a.query, "&")+1, 4))
	}
}

func (q *Queue) scoreOf(c *candidate) int32 {
	value, last := int(c.value), 0
	if value < lastTranslations/2 { // only translations or copies of other pages link to it
		value, last = value-lastTranslations, lastTranslations
	}
	score := value + int(c.looks) + int(c.inbound+c.children)
	like := q.talliesOf(c)
	score -= like.crowding(c)
	if k := c.convention; k != nil && k.points > lastTranslations {
		score += k.points
	} else if k != nil && !c.excused {
		last = k.points
	}
	if !c.inTopMenu && like.anyFruitless() {
		last = min(last, lastFruitless)
	}
	if c.isNumbered {
		last = min(last, lastPages)
	}
	if q.isOtherVersion(c) {
		last = min(last, lastVersions)
	}
	score = min(max(score, 1), maxOrdinary)

	switch {
	case !q.languages.isForeign(c.mark, c.hreflang) || c.value == doorway:
	case !c.isLanguageHome && !c.mark.isHome || last < 0: // a translation
		last = min(last, lastTranslations)
	case q.languages.isWanted(c.mark, c.hreflang):
		score = otherLanguageHome
	default:
		score = 0 // one of many languages: after all ordinary pages
	}
	if c.inSeed && last == 0 {
		score += inSeedFolder
	}
	return int32(score+last) + c.adjustment
}
