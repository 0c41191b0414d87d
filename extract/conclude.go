package extract

import (
	"hash/crc32"
	"net/url"
	"strings"

	"github.com/lohisoft/lohibot/extract/internal/placeholder"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A page with a password field and less than this has no other purpose.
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
	if page.Challenge == "" && len(r.words) <= placeholder.MaxText {
		page.Placeholder = r.placeholder(markup, pageURL)
	}
	page.Digest = r.digest()
}

func (r *reader) placeholder(markup []byte, pageURL *url.URL) Placeholder {
	p := placeholder.Page{Title: r.page.Title, Text: r.words, Markup: markup}
	if pageURL != nil {
		p.Host = strings.TrimPrefix(pageURL.Hostname(), "www.")
	}
	if len(r.page.Headings) > 0 {
		p.Heading = r.page.Headings[0].Text
	}
	for _, link := range r.page.Links {
		u := weburl.URL(link.URL)
		if path, _, _ := strings.Cut(u.Path(), "#"); path != "/" && !strings.Contains(link.URL, "#") && weburl.IsUnder(u.Host(), p.Host) {
			p.OwnLinks++
		}
	}
	switch placeholder.KindOf(p) {
	case placeholder.Parked:
		return Parked
	case placeholder.DefaultPage:
		return DefaultPage
	case placeholder.Maintenance:
		return Maintenance
	}
	return ""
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
