package revisit

import (
	"iter"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// Recall returns the remembered page at u as if it had just been read, or nil
// if the memory had no room for it.
func (p *Plan) Recall(u weburl.URL) *content.Page {
	if p.known[u].Brief {
		return nil
	}
	return p.recall(p.known[u], nil)
}

func (p *Plan) recall(old *page, directives *content.Page) *content.Page {
	page := &extract.Page{
		Title: old.Title, Description: old.Description, Headings: old.Headings, Canonical: string(old.Original),
		Links: p.linksOf(old), Digest: old.Digest,
	}
	if d := directives; d != nil {
		page.NoIndex, page.NoFollow, page.NoSnippet, page.MaxSnippet = d.NoIndex, d.NoFollow, d.NoSnippet, d.MaxSnippet
	}
	return content.NewPage(old.URL, p.opts.Site, page)
}

// HasExpired reports whether the remembered page at u is past its unavailable_after.
func (p *Plan) HasExpired(u weburl.URL) bool { return p.known[u].hasExpired() }

func (c check) hasExpired() bool { return !c.Expires.IsZero() && time.Now().After(c.Expires) }

// RecallTexts returns stand-ins for the noindex pages, with the link texts that those gave. It
// returns none if the visit has chosen anew, as it has then read those pages itself.
func (p *Plan) RecallTexts() (pages []*content.Page) {
	if p.scope >= ChooseAnew && !p.Continues() && p.HasRead() {
		return nil
	}
	for i := range p.old.Pages {
		if old := &p.old.Pages[i]; old.TextsOnly {
			pages = append(pages, &content.Page{URL: old.URL, Page: &extract.Page{NoIndex: true, Links: p.linksOf(old)}})
		}
	}
	return pages
}

// RecallAliases yields each URL that led to a remembered page, and that page.
// Only a whole visit asks for such URLs again.
func (p *Plan) RecallAliases() iter.Seq2[weburl.URL, weburl.URL] {
	return func(yield func(from, to weburl.URL) bool) {
		for _, old := range p.old.Pages {
			for _, alias := range old.Aliases {
				if (p.scope != Whole || p.IsSettled(alias)) && !yield(alias, old.URL) {
					return
				}
			}
		}
	}
}

func (p *Plan) linksOf(old *page) []extract.Link {
	links := make([]extract.Link, len(old.Links))
	for i, number := range old.Links {
		links[i] = extract.Link{URL: string(p.old.Links[number].To), Text: p.old.Links[number].Text}
	}
	return links
}
