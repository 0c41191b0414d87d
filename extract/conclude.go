package extract

import (
	"hash/crc32"
	"net/url"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/extract/internal/placeholder"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A page with a password field, and with fewer bytes of text and fewer links than
// these, is only a sign-in form.
const signInText, signInLinks = 300, 10

// conclude sets the fields that depend on the whole page.
func (r *reader) conclude(markup []byte, pageURL *url.URL) {
	page := &r.page
	page.NearEmpty = r.visible < nearEmpty
	page.SignIn = r.hasPassword && r.visible < signInText && len(page.Links) < signInLinks
	if page.NearEmpty {
		r.evidence.Markup, r.evidence.Text, r.evidence.Title = markup, r.words, page.Title
	}
	page.Challenge = r.evidence.Challenge()
	if page.Challenge == "" && placeholder.MayBe(len(r.words), r.ownProse()) {
		page.Placeholder = placeholders[placeholder.KindOf(r.shown(markup, pageURL))]
	}
	page.Digest = r.digest()
}

var placeholders = map[placeholder.Kind]Placeholder{
	placeholder.Parked: Parked, placeholder.DefaultPage: DefaultPage, placeholder.Maintenance: Maintenance,
	placeholder.NotFound: NotFound, placeholder.Gate: Gate,
}

// ownProse returns the bytes of prose in the page's main element, or else outside
// its menus, sidebars and footers.
func (r *reader) ownProse() int {
	if r.mainIsRead {
		return r.mainProse
	}
	return r.prose - r.aside
}

// shown returns what package placeholder judges a page by.
func (r *reader) shown(markup []byte, pageURL *url.URL) placeholder.Page {
	const firstHeadings, fewLinks, manyLinks = 6, 4, 30
	p := placeholder.Page{Title: r.page.Title, Text: r.words, Hidden: r.hiddenWords, Markup: markup, Prose: r.ownProse(), HasMain: r.mainIsRead}
	if pageURL != nil {
		p.Site = weburl.Site(pageURL.Hostname())
	}
	for _, h := range r.page.Headings[:min(len(r.page.Headings), firstHeadings)] {
		isLink := slices.ContainsFunc(r.page.Links, func(l Link) bool { return l.Place == InHeading && l.Text == h.Text })
		p.Headings = append(p.Headings, placeholder.Heading{Text: h.Text, IsH1: h.Level == 1, IsLink: isLink})
	}
	aboveFooter := 0
	for _, link := range r.page.Links {
		u := weburl.URL(link.URL)
		if strings.Contains(link.URL, "#") || u.Path() == "/" || !weburl.IsUnder(u.Host(), p.Site) {
			continue
		}
		p.OwnLinks++
		if link.Place != InFooter && !link.NoFollow {
			aboveFooter++
		}
		p.HasMenu = p.HasMenu || link.Place == InMenu || aboveFooter > fewLinks
		if p.HasMenu && p.OwnLinks > manyLinks { // counting on would change no verdict
			break
		}
	}
	return p
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// digest joins two CRCs, which processors compute in hardware. A site could
// arrange a collision, but would only hide its own page by that.
func (r *reader) digest() uint64 {
	all := r.words
	for _, s := range []string{r.page.Title, r.page.Description} {
		all = append(append(all, 0), s...)
	}
	for _, h := range r.page.Headings {
		all = append(append(all, byte(h.Level)), h.Text...)
	}
	for _, frame := range r.page.Frames {
		if r.page.NearEmpty { // then the frames are all that it shows
			all = append(append(all, 0), frame...)
		}
	}
	return uint64(crc32.ChecksumIEEE(all))<<32 | uint64(crc32.Checksum(all, castagnoli))
}
