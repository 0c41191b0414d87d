package index

import (
	"context"
	"slices"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/find"
)

// ErrOptedOut is the error of [Index.Pages] and [Index.Links] for a domain on the list given to [Index.Obey].
var ErrOptedOut = find.ErrOptedOut

// Pages returns the stored pages of a domain and of its subdomains. Give the domain
// in lower-case ASCII. A public suffix such as co.uk is no site, and so has no pages.
// Their Anchors include the texts with which other sites link to them.
func (x *Index) Pages(ctx context.Context, domain string) (records []crawler.Record, err error) {
	err = x.readDomain(ctx, domain, func(t *txn, isHidden func(url string) bool) {
		records = each(t.pages(`site = ?2 AND `+underPrefix, backwards(domain), crawler.SiteOf(domain)), page.record)
		records = slices.DeleteFunc(records, func(r crawler.Record) bool { return isHidden(r.URL) })
	})
	return records, err
}

// Links returns the links from a domain's [Index.Pages] to other sites. A link's To
// is "https://" followed by the [crawler.PageKey] of its target.
func (x *Index) Links(ctx context.Context, domain string) (links []crawler.Link, err error) {
	err = x.readDomain(ctx, domain, func(t *txn, isHidden func(url string) bool) {
		for _, l := range t.linksFrom(`site = ?2 AND `+underPrefix, backwards(domain), crawler.SiteOf(domain)) {
			if !isHidden(l.From) && !isHidden(l.To) {
				l.To = "https://" + crawler.PageKey(l.To)
				links = append(links, l)
			}
		}
	})
	return links, err
}

func (x *Index) readDomain(ctx context.Context, domain string, look func(t *txn, isHidden func(url string) bool)) error {
	hidden := x.leaving.now()
	if x.excludes(domain) {
		return ErrOptedOut
	}
	return x.read(ctx, func(t *txn) { look(t, hidden.hasPage) })
}
