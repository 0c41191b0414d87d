package extract

import "golang.org/x/net/html/atom"

// maxNesting bounds the search for the element that an end tag closes.
const maxNesting = 256

// A layout follows which parts of the page are open: menus, footers and the like.
//
// A part is judged when it ends, because a name alone proves little. The class
// "menu" is also on a restaurant's list of dishes, and on the wrapper of a whole page.
type layout struct {
	open    []atom.Atom // containers, and the other elements that are regions
	tooDeep int         // containers that open had no room for
	regions []region
	lists   int // the open lists and submenus
	inMain  int // the open main and article elements
}

// A region is an open element that is judged when it ends: a list, a hidden element,
// or what may be a menu, a footer or another part of the layout.
type region struct {
	depth    int // its index in layout.open
	part     part
	declared bool // by the element's name or role, and not guessed from its class
	hidden   bool
	isList   bool
	start    progress
}

// progress is how much of the page had been read at some point.
type progress struct {
	links, headings int
	text            int  // bytes of the page's text that are kept for the digest
	linked, prose   int  // bytes of text outside headings: in links, and not in links
	aside           int  // of prose, those in menus, sidebars, footers and hidden parts
	hasLead         bool // an h1 or the main element has been seen
}

// inTrail marks the links of breadcrumbs and pagers while the page is read, so
// that a menu around them does not claim them. They end up InSidebar.
const inTrail = InFooter + 1

func (r *reader) progress() progress {
	return progress{len(r.page.Links), len(r.page.Headings), len(r.words), r.linked, r.prose, r.aside, r.hasMain || r.hasH1}
}

func (r *reader) openElement(t *tag) {
	l := &r.layout
	isContainer := t.traits&container != 0
	if !isContainer && t.name != atom.Td && !t.has(keyHidden) && !t.has(keyStyle) {
		return
	}
	if len(l.open) == maxNesting {
		if isContainer {
			l.tooDeep++
		}
		return
	}
	reg := region{depth: len(l.open), isList: t.traits&list != 0}
	if isContainer || t.name == atom.Td {
		reg.part, reg.declared = l.partOf(t)
		reg.hidden = t.hidesContent()
		reg.isList = reg.isList || reg.part == submenu
	} else {
		reg.hidden = t.isUndisplayed()
	}
	isRegion := reg.part != noPart || reg.hidden || reg.isList
	if isContainer || isRegion {
		l.open = append(l.open, t.name)
	}
	if isRegion {
		reg.start = r.progress()
		l.regions = append(l.regions, reg)
		l.count(&reg, +1)
		r.hasMain = r.hasMain || reg.part == mainContent
	}
}

func (l *layout) partOf(t *tag) (_ part, declared bool) {
	stated, guessed := t.declaredPart(), t.guessedPart()
	switch {
	case stated == menu && (guessed == trail || guessed == footer):
		return guessed, true
	case stated == footer && l.inMain > 0: // an article's own: its tags and its author
		return trail, true
	case l.inMain > 0 && (stated == header || stated == noPart && (guessed == header || guessed == footer)):
		return noPart, false
	case stated != noPart:
		return stated, true
	}
	return guessed, false
}

func (l *layout) count(reg *region, step int) {
	if reg.isList {
		l.lists += step
	}
	if reg.part == mainContent || reg.part == article {
		l.inMain += step
	}
}

func (r *reader) closeElement(tag atom.Atom, traits traits) {
	l := &r.layout
	depth := len(l.open) - 1
	switch {
	case traits&container == 0:
		if depth < 0 || l.open[depth] != tag {
			return
		}
	case l.tooDeep > 0:
		l.tooDeep--
		return
	default:
		for depth >= 0 && l.open[depth] != tag {
			depth--
		}
	}
	if depth >= 0 {
		r.closeFrom(depth)
	}
}

// closeFrom ends the element at a depth, and those that were left open inside
// it. At depth -1 it ends them all.
func (r *reader) closeFrom(depth int) {
	l := &r.layout
	for n := len(l.regions); n > 0 && l.regions[n-1].depth >= depth; n-- {
		reg := &l.regions[n-1]
		l.count(reg, -1)
		if reg.depth > depth { // without its end tag, it may have taken in the rest of the page
			reg.declared, reg.hidden = false, false
		}
		r.judge(reg, traitsOf(l.open[reg.depth])&container != 0, reg.depth == depth)
		l.regions = l.regions[:n-1]
	}
	l.open = l.open[:max(depth, 0)]
}

// judge marks the links of a region that has ended, and forgets its headings
// and its text if it is hidden or is furniture: a menu, a footer or the like, which
// every page of the site repeats.
func (r *reader) judge(reg *region, isContainer, hasEndTag bool) {
	if reg.part == noPart && !reg.hidden {
		return
	}
	start, links := reg.start, r.page.Links[reg.start.links:]
	prose, headings := r.prose-start.prose, len(r.page.Headings)-start.headings
	mostlyLinks := len(links) > 0 && r.linked-start.linked >= 2*prose
	listsLinks := mostlyLinks && len(links) >= 2*headings
	holdsLead := isContainer && !start.hasLead && (r.hasMain || r.hasH1)
	holdsMain := holdsLead && r.hasMain

	var isFurniture bool
	switch reg.part {
	case mainContent:
		r.mainProse += prose - (r.aside - start.aside)
		r.mainIsRead = r.mainIsRead || reg.declared && len(r.words) > start.text
	case header:
		if mostlyLinks && !holdsMain {
			place(links, InMenu, InText)
		}
	case menu, submenu:
		if reg.declared && !holdsMain {
			place(links, InMenu, InSidebar)
			isFurniture = true
		} else if listsLinks && !holdsMain {
			place(links, InMenu, InText)
			isFurniture = !holdsLead
		}
	case sidebar:
		if reg.declared && !holdsMain || mostlyLinks && !holdsLead {
			place(links, InSidebar, InHeading)
			isFurniture = listsLinks && !holdsLead
			if !holdsLead {
				r.aside = start.aside + prose
			}
		}
	case trail:
		if reg.declared || listsLinks && !holdsLead {
			place(links, inTrail, InFooter)
			isFurniture = true
		}
	case footer:
		if reg.declared && !holdsMain || hasEndTag && !holdsLead && start.linked+start.prose > 0 {
			place(links, InFooter, InFooter)
			isFurniture = true
		}
	}
	if !isFurniture && (!reg.hidden || holdsLead) {
		return
	}
	if isFurniture || isContainer {
		r.page.Headings = r.page.Headings[:start.headings]
		r.hasH1 = r.hasH1 && start.hasLead
	}
	if isFurniture || prose < nearEmpty {
		r.aside = start.aside + prose
	}
	if prose < nearEmpty { // longer text stays in the digest: it may be what tells this page from another
		if !isFurniture && len(r.hiddenWords) < 2*nearEmpty {
			r.hiddenWords = append(r.hiddenWords, r.words[start.text:min(len(r.words), start.text+2*nearEmpty)]...)
		}
		r.words = r.words[:start.text]
	}
}

// place sets the Place of each link to the given one, unless its Place is already
// greater than upTo. The greater a Place, the further it is from the page's text.
func place(links []Link, to, upTo Place) {
	for i := range links {
		if links[i].Place <= upTo {
			links[i].Place = to
		}
	}
}
