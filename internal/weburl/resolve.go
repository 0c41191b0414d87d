// Package weburl resolves links as a browser does, reduces them to one
// spelling, and says which site they belong to.
package weburl

import (
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// MaxLen is the length in bytes of the longest URL that the crawler handles.
const MaxLen = 2048

// A Base is the URL that links are resolved against. The zero Base resolves
// only absolute ones.
type Base struct {
	href   string // without the fragment
	origin string // href up to the path
	dir    string // href up to the path's last slash
	parsed *whatwg.Url
}

// NewBase returns the Base for href, or the zero Base if that is no web URL.
func NewBase(href string) *Base {
	href, ok := new(Base).Resolve(href)
	if !ok {
		return new(Base)
	}
	href, _, _ = strings.Cut(href, "#")
	withoutQuery, _, _ := strings.Cut(href, "?")
	return &Base{href: href, origin: URL(href).Origin(), dir: href[:strings.LastIndexByte(withoutQuery, '/')+1]}
}

// Resolve returns the absolute form of ref, by the WHATWG URL Standard, and
// whether that is a valid HTTP or HTTPS URL.
func (b *Base) Resolve(ref string) (string, bool) {
	if len(ref) > 4*MaxLen { // no padding or dot segments shrink a real link that much
		return "", false
	}
	if href, ok := b.resolvePlain(ref); ok {
		return href, href != ""
	}
	return b.resolveFully(ref)
}

func (b *Base) resolveFully(ref string) (string, bool) {
	u, err := b.parse(ref)
	if err != nil || u.Scheme() != "http" && u.Scheme() != "https" {
		return "", false
	}
	return u.Href(false), true
}

func (b *Base) parse(ref string) (_ *whatwg.Url, err error) {
	if b.href == "" {
		return whatwg.Parse(ref)
	}
	if b.parsed == nil {
		b.parsed, err = whatwg.Parse(b.href)
		if err != nil {
			return nil, err
		}
	}
	return b.parsed.Parse(ref)
}
