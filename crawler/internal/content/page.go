package content

import (
	"fmt"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Page is a parsed page with its directives applied: it holds only the
// description and headings that may be stored, and each link says whether it
// may be followed.
//
// Its Links lead to other pages of the same site. Their URLs, and those of
// Outbound, are spelled as a weburl.URL is.
type Page struct {
	*extract.Page
	URL      weburl.URL
	Outbound []extract.Link // to other sites, if they may be stored
	BodyHash uint64         // of its bytes; 0 if it is remembered and was not read
}

// NewPage takes over p, the page at u, which is on site.
func NewPage(u weburl.URL, site string, p *extract.Page) *Page {
	page := &Page{Page: p, URL: u}
	if !p.UnavailableAfter.IsZero() && time.Now().After(p.UnavailableAfter) {
		p.NoIndex = true
	}
	if p.NoSnippet {
		p.Description = ""
	} else if p.MaxSnippet > 0 {
		p.Description = strings.TrimSpace(fmt.Sprintf("%.*s", min(p.MaxSnippet, len(p.Description)), p.Description))
	}
	if p.Paywalled {
		p.Headings = nil
	}

	page.splitLinks(site)
	return page
}

// AsksToEnter reports whether the page is only a sign-in form, or a question of age or of cookies.
func (p *Page) AsksToEnter() bool { return p.SignIn || p.Placeholder == extract.Gate }

func (p *Page) splitLinks(site string) {
	// Each link is judged first, so that Outbound is allocated only once.
	const own, outbound = 1, 2
	kinds, outbounds, ownHost := make([]uint8, len(p.Links)), 0, p.URL.Host()
	for i := range p.Links {
		link := &p.Links[i]
		to, err := weburl.Clean(link.URL)
		if err != nil || to == p.URL {
			continue
		}
		link.URL, link.NoFollow = string(to), link.NoFollow || p.NoFollow
		switch host := to.Host(); {
		case host == ownHost, IsOnSite(host, site):
			kinds[i] = own
		case !link.NoFollow && !p.NoIndex && !isShareButton(to, site): // a stored link names its page, which noindex forbids
			kinds[i] = outbound
			outbounds++
		}
	}
	all := p.Links
	p.Links, p.Outbound = all[:0], make([]extract.Link, 0, outbounds)
	for i, kind := range kinds {
		switch kind {
		case own:
			p.Links = append(p.Links, all[i])
		case outbound:
			p.Outbound = append(p.Outbound, all[i])
		}
	}
}

// IsOnSite reports whether host belongs to site.
func IsOnSite(host, site string) bool {
	return weburl.IsUnder(host, site) && weburl.Site(host) == site // the first test is much the cheaper
}
