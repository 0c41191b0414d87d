package extract

import (
	"cmp"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/lohisoft/lohibot/extract/internal/placeholder"
	"github.com/lohisoft/lohibot/internal/usage"
	"github.com/lohisoft/lohibot/internal/wall"
)

// nearEmpty is the number of visible bytes below which a page has nothing to read.
const nearEmpty = 500

// A reader makes one pass over a page's tokens. It builds no tree, so depth
// costs it nothing.
type reader struct {
	z     skimmer
	token string
	page  Page

	decoded []byte // the page in UTF-8, if it came in another encoding
	links   []Link // the array behind page.Links, until those are resolved

	hidden     hidden
	layout     layout
	fallback   atom.Atom // noscript or noframes, while inside one
	rawTextOf  atom.Atom // the element whose content the next token is, if any
	titleState titleState
	jsonLD     bool // the open script is JSON-LD

	heading       capture
	headingLevel  int
	headingHidden bool
	link          openLink
	fallbackLink  bool // the open link began inside the open fallback

	// words is the page's text as it is written, a block to a line. It is
	// for the digest and for knowing a placeholder, and never leaves the package.
	words                []byte
	visible              int    // bytes of text, counted up to nearEmpty
	linked, prose, aside int    // see progress
	mainProse            int    // the prose of the main element, less what is aside
	mainIsRead           bool   // a main element with some text has ended
	hiddenWords          []byte // the start of what was taken out of words for being hidden

	base                  []byte
	refreshWithoutScripts string
	hasH1, hasMain        bool
	inOption              bool // the last tag opened an option of a select
	hasPassword           bool
	answers               placeholder.Answers
	evidence              wall.Evidence
}

type titleState int

const (
	titleAhead titleState = iota
	titleOpen
	titleRead
)

// reset lets go of the page, and keeps the buffers.
func (r *reader) reset() {
	clear(r.links)
	*r = reader{
		z: skimmer{elements: r.z.elements}, decoded: r.decoded, words: r.words[:0], hiddenWords: r.hiddenWords[:0], links: r.links[:0],
		layout:  layout{open: r.layout.open[:0], regions: r.layout.regions[:0]},
		heading: r.heading.emptied(), link: openLink{capture: r.link.emptied()},
	}
}

func (r *reader) read(body []byte, opts Options) *Page {
	markup, enc := r.decode(body, opts.Header["Content-Type"])
	r.z.reset(markup)
	r.token, r.page.Links = opts.Token, r.links
	r.evidence = wall.Evidence{Status: opts.Status, Header: opts.Header}
	if refresh := opts.Header.Get("Refresh"); refresh != "" {
		r.refresh(refresh)
	}
	r.page.NoIndex = usage.Refused(opts.Header, opts.Use)
	for _, value := range opts.Header.Values("X-Robots-Tag") {
		r.page.addDirectives(value, opts.Token)
	}

	for r.next() {
	}
	r.endHeading(false)
	r.endLink(false)
	r.closeFrom(-1)

	r.links = r.page.Links
	r.page.Lang = cmp.Or(r.page.Lang, languageTag([]byte(opts.Header.Get("Content-Language"))))
	// Follow a refresh inside noscript only from an empty page. From any other, it
	// usually leads to "please turn on JavaScript".
	if r.visible < nearEmpty && len(r.page.Links) == 0 && len(r.page.Headings) == 0 && r.page.Description == "" {
		r.page.DelayedRefresh = cmp.Or(r.page.DelayedRefresh, r.refreshWithoutScripts)
	}
	r.dropUnfilled(markup)
	r.resolveLinks(opts.URL, enc)
	r.conclude(markup, opts.URL)
	page := r.page // a copy, since the reader is used again
	return &page
}

func (r *reader) next() bool {
	mode := dropIndents
	if r.heading.open || r.link.open || r.titleState == titleOpen { // their text is kept, and needs its spaces
		mode = keepIndents
	}
	kind := r.z.Next(mode)
	rawTextOf, inTitle := r.rawTextOf, r.titleState == titleOpen
	r.rawTextOf = 0
	if inTitle {
		r.titleState = titleRead
	}
	switch kind {
	case html.ErrorToken:
		return false
	case html.TextToken:
		r.text(r.z.Raw(), rawTextOf, inTitle)
	case html.StartTagToken, html.SelfClosingTagToken:
		r.startTag(r.z.tag.name, kind == html.SelfClosingTagToken)
	case html.EndTagToken:
		r.endTag(r.z.tag.name)
	}
	return true
}

func (r *reader) text(raw []byte, rawTextOf atom.Atom, inTitle bool) {
	switch {
	case r.hidden.inside():
	case inTitle:
		r.page.Title = tidy(r.z.Text(), maxTitle)
	case rawTextOf == atom.Script:
		r.script(raw)
	case rawTextOf != 0:
	case r.fallback == 0:
		r.visibleText(raw)
	case r.link.open && r.fallbackLink:
		r.link.write(r.z.Text())
	}
}

func (r *reader) visibleText(raw []byte) {
	words := trimSpace(raw)
	if len(words) == 0 {
		r.heading.space()
		r.link.space()
		return
	}
	if r.inOption { // a list of countries to choose from would make any page a long one
		words = nil
	} else {
		r.words = append(append(r.words, words...), ' ')
	}
	switch {
	case r.heading.open:
	case r.link.open:
		r.linked += len(words)
	default:
		r.prose += len(words)
		if r.visible >= nearEmpty {
			return
		}
	}
	s := r.z.Text()
	if r.visible < nearEmpty {
		r.visible += countVisible(s)
	}
	if r.heading.open {
		r.heading.write(s)
	}
	if r.link.open {
		r.link.write(s)
	}
}
