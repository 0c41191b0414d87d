package rank

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lohisoft/lohibot/extract"
)

// An outline values the links of one page by their place (menu, footer and so on)
// and their position in it. It must be given the links in the page's order.
type outline struct {
	hasMenu       bool
	isSectionMenu bool
	topLevel      [places]uint8
	siblings      [places][levels]int // how many links each open list has had
	previous      *candidate
}

const places, levels = int(extract.InFooter) + 1, 4

func newOutline(links []link, isSectionMenu bool) *outline {
	o := &outline{isSectionMenu: isSectionMenu}
	for i := range o.topLevel {
		o.topLevel[i] = 255
	}
	for _, k := range links {
		o.topLevel[k.Place] = min(o.topLevel[k.Place], max(k.Level, 1))
		o.hasMenu = o.hasMenu || k.Place == extract.InMenu
	}
	return o
}

func (o *outline) value(k link) (value int, inTopMenu bool) {
	level := min(max(int(k.Level)-int(o.topLevel[k.Place]), 0), levels-1)
	switch {
	case k.Place == extract.InMenu && isCountedList(k):
		value = sidebar
	case k.Place == extract.InMenu && o.isSectionMenu:
		value = sectionMenu
	case k.Place == extract.InMenu && level == 0:
		value, inTopMenu = topMenu, true
	case k.Place == extract.InMenu:
		value = submenu + perLevel
	case k.Place == extract.InHeading:
		value = heading
	case k.Place == extract.InSidebar:
		value = sidebar
	case k.Place == extract.InFooter:
		value = footer
	case k.Level > 0:
		value = listItem
	default:
		value = prose
	}
	if first, _ := utf8.DecodeRuneInString(k.Text); !inTopMenu && k.Text == "" || k.Place != extract.InMenu && unicode.IsLower(first) {
		value -= noText
	}

	// Sites put first what matters most, and each nested list starts anew.
	siblings := &o.siblings[k.Place]
	position := min(siblings[level], 16)
	if k.to != o.previous {
		siblings[level]++
	}
	clear(siblings[level+1:])
	o.previous = k.to
	if level == 0 {
		position /= 2
	}
	return value - perLevel*level - position, inTopMenu
}

// isCountedList reports whether a link is like "Recipes (12)" to a category.
// Blogs list those beside their posts, often in a menu's markup.
func isCountedList(k link) bool {
	text := strings.TrimSuffix(k.Text, ")")
	return k.to.convention != nil && k.to.convention.points < 0 && text != "" && isDigit(text[len(text)-1])
}
