package extract

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// An openLink is an a element whose end has not been seen.
type openLink struct {
	capture
	Link
	hasHeading bool
	title      string // the first heading inside it
	alt        string // of the first image inside it
	altFirst   bool   // no text came before that image
}

func newLink(a *attributes) Link {
	link := Link{URL: string(a.href)}
	for rel := range strings.FieldsFuncSeq(strings.ToLower(string(a.rel)), isSeparator) {
		link.NoFollow = link.NoFollow || rel == "nofollow" || rel == "ugc" || rel == "sponsored"
	}
	return link
}

func (r *reader) startLink(a *attributes, selfClosing bool) {
	r.endLink(false)
	if a.href != nil {
		r.link = openLink{capture: r.link.capture, Link: newLink(a)}
		r.link.start(maxLinkText, selfClosing)
	}
}

func (l *openLink) image(alt []byte) {
	if l.capture.image(); l.open && l.alt == "" {
		l.alt, l.altFirst = attributeText(alt, maxLinkText), len(l.buf) == 0
	}
}

func (l *openLink) heading(text string) {
	if l.open && l.title == "" {
		l.title = tidy([]byte(text), maxLinkText)
	}
}

func (r *reader) endLink(closed bool) {
	l := &r.link
	if !l.open {
		return
	}
	l.open = false
	if l.hasHeading { // a heading inside the link cannot go on beyond it
		r.heading.firstLine = cmp.Or(r.heading.firstLine, len(r.heading.buf))
	}
	switch {
	case len(l.buf) == 0, !closed && l.altFirst && l.alt != "":
		l.Text = l.alt
	case !closed:
		l.Text = l.unclosed()
	case l.title != "":
		l.Text = l.title
	default:
		l.Text = l.upTo(l.firstBlock)
	}
	r.addLink(l.Link)
}

func (r *reader) addLink(link Link) {
	// Some will turn out not to be web links, so gather more than are kept.
	if len(r.page.Links) < 4*maxLinks {
		r.page.Links = append(r.page.Links, link)
	}
}

// resolveLinks comes last, because a base element also applies to links before it.
func (r *reader) resolveLinks(pageURL *url.URL, enc encoding.Encoding) {
	base := new(weburl.Base)
	if pageURL != nil {
		base = weburl.NewBase(pageURL.String())
	}
	resolve := func(ref string) string {
		if href, _ := base.Resolve(encodeQuery(ref, enc)); len(href) <= weburl.MaxLen {
			return href
		}
		return ""
	}
	if href := resolve(string(r.base)); href != "" {
		base = weburl.NewBase(href)
	}
	if r.refresh != "" {
		r.page.Refresh = resolve(r.refresh)
	}
	kept := r.page.Links[:0]
	for _, link := range r.page.Links {
		if link.URL = resolve(link.URL); link.URL != "" {
			if kept = append(kept, link); len(kept) == maxLinks {
				break
			}
		}
	}
	r.page.Links = kept
}

// encodeQuery spells a query in the page's own encoding, as browsers do.
func encodeQuery(ref string, enc encoding.Encoding) string {
	if enc == nil {
		return ref
	}
	address, _, _ := strings.Cut(ref, "#")
	path, query, found := strings.Cut(address, "?")
	if !found {
		return ref
	}
	encoded, err := enc.NewEncoder().String(query)
	if err != nil || strings.Contains(encoded, "\x00") { // UTF-16 pages use UTF-8
		return ref
	}
	var b strings.Builder
	for _, c := range []byte(encoded) {
		if c < 0x80 {
			b.WriteByte(c)
		} else {
			b.WriteString(url.QueryEscape(string([]byte{c})))
		}
	}
	return path + "?" + b.String() + ref[len(address):]
}

var immediateRefresh = regexp.MustCompile(`(?is)^\s*(?:0+|0*\.[\d.]*)[\s;,]+(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))`)

// refreshTarget returns the URL in the value of a refresh, if it has no delay.
func refreshTarget(content string) string {
	m := immediateRefresh.FindStringSubmatch(content)
	if m == nil {
		return ""
	}
	return strings.TrimSpace(m[1] + m[2] + m[3])
}
