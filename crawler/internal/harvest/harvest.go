// Package harvest gathers what a visit brings home: one record for each page,
// the texts of the links to it, and the links to other sites.
package harvest

import (
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/quota"
	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Harvest remembers which page each link is from until the visit's end, when
// redirects, twins and opt-outs are known.
type Harvest struct {
	pages   []*page
	twins   twinIndex
	aliases map[urlKey]alias

	anchors  linkTable // within the site, by the urlKey of the target
	outbound outboundLinks

	linkMemory, headingMemory *quota.Account
}

// An alias is a URL whose links count for another: it redirects there, or is its twin.
type alias struct {
	from weburl.URL
	to   urlKey
}

type page struct {
	url                weburl.URL
	indexed            bool // false for a page that gives only link texts
	expected           bool // it has not been read, and only takes link texts
	title, description string
	headings           []extract.Heading
	original           weburl.URL // its canonical URL, if that is on another site
	digest, bodyHash   uint64     // of its text and of its bytes; 0 if there is none to go by
	anchors, outbound  linkList
}

// New returns a Harvest that keeps links and headings as far as their accounts allow.
func New(linkMemory, headingMemory *quota.Account) *Harvest {
	return &Harvest{
		twins: newTwinIndex(), aliases: map[urlKey]alias{},
		linkMemory: linkMemory, headingMemory: headingMemory,
	}
}

// A Twin is a URL that gives no record, because it shows the same page as another.
type Twin struct {
	URL, Of weburl.URL
	Exact   bool // a copy, so its links are nothing new either
}

// Add keeps what may be kept of p. If p and an earlier page are twins, it
// returns the one of them that is left out.
func (h *Harvest) Add(p *content.Page) (_ Twin, isTwin bool) {
	added := &page{url: p.URL, indexed: !p.NoIndex, bodyHash: p.BodyHash}
	// A bare title says too little: the page may show a picture, or be filled by a script.
	if !p.NearEmpty || len(p.Headings) > 0 || p.Description != "" {
		added.digest = p.Digest
	}
	if !added.indexed {
		h.addLinks(added, p)
		h.pages = append(h.pages, added)
		return Twin{}, false
	}
	added.title, added.description, added.headings = p.Title, p.Description, p.Headings
	var canonical weburl.URL
	if p.Canonical != "" {
		canonical, _ = weburl.Clean(p.Canonical) // one that is invalid is as good as none
	}
	if canonical != "" && canonical.Host() != p.URL.Host() && weburl.Site(canonical.Host()) != weburl.Site(p.URL.Host()) {
		added.original = canonical
	}

	earlier, isCanonical := h.twins.find(added, canonical)
	if earlier != nil && !isCanonical {
		h.Alias(p.URL, earlier.url)
		return Twin{p.URL, earlier.url, p.BodyHash != 0 && p.BodyHash == earlier.bodyHash}, true
	}
	added.headings = h.affordable(added.headings)
	h.addLinks(added, p)
	if earlier == nil {
		h.pages = append(h.pages, added)
		h.twins.add(added, canonical)
		return Twin{}, false
	}
	displaced := Twin{URL: earlier.url, Of: p.URL}
	h.Alias(earlier.url, p.URL)
	*earlier = *added
	h.twins.add(earlier, canonical)
	return displaced, true
}

// Expect keeps the texts of the links to u, a page that a later visit will read.
func (h *Harvest) Expect(u weburl.URL) { h.pages = append(h.pages, &page{url: u, expected: true}) }

// Alias makes the links to from count for to.
func (h *Harvest) Alias(from, to weburl.URL) {
	if keyOf(from) != keyOf(to) {
		h.aliases[keyOf(from)] = alias{from, keyOf(to)}
	}
}

// Stored returns the URLs of the records so far.
func (h *Harvest) Stored() (urls []weburl.URL) {
	for _, p := range h.pages {
		if p.indexed {
			urls = append(urls, p.url)
		}
	}
	return urls
}

// affordable returns as many of the first headings as there is memory for.
func (h *Harvest) affordable(headings []extract.Heading) []extract.Heading {
	const overhead = 32
	for i, heading := range headings {
		if !h.headingMemory.Take(len(heading.Text) + overhead) {
			return slices.Clone(headings[:i])
		}
	}
	return headings
}

func (h *Harvest) addLinks(from *page, p *content.Page) {
	for i := range p.Links {
		if link := &p.Links[i]; link.Text != "" && !link.NoFollow {
			key := keyOf(weburl.URL(link.URL))
			h.anchors.add(&from.anchors, string(key[:]), link.Text, h.linkMemory, nil)
		}
	}
	h.outbound.add(&from.outbound, p.Outbound, h.linkMemory)
}
