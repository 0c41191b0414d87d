package opensearch

import (
	"context"
	"slices"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/find"
	"github.com/lohisoft/lohibot/crawler/index/internal/hosts"
)

// mostLinkTexts is how many texts of other sites' links are shown for a page.
const mostLinkTexts = 50

// Pages returns the stored pages of a domain and its subdomains. The domain is in lower-case
// ASCII, and is a site or a part of one, so a public suffix such as co.uk gives no pages.
// The pages' Anchors include the texts of other sites' links that they are found by.
// A domain on the list given to [Index.Obey] gives [find.ErrOptedOut].
func (x *Index) Pages(ctx context.Context, domain string) (records []crawler.Record, err error) {
	pages, err := x.held(ctx, domain)
	for some := range slices.Chunk(pages, mostTerms/mostLinkTexts) {
		var keys []string
		for _, p := range some {
			keys = append(keys, p.Key)
		}
		a, err := x.search(ctx, domain, x.linksByTarget(oneOf("links.key", keys...), len(keys), commonest("links.text", mostLinkTexts)))
		if err != nil {
			return nil, err
		}
		texts := map[string][]bucket{}
		for _, target := range a.Aggregations.buckets() {
			texts[target.Key] = target.buckets()
		}
		for _, p := range some {
			for _, text := range texts[p.Key] {
				if text.Key != "" && !slices.Contains(p.Anchors, text.Key) {
					p.Anchors = append(p.Anchors, text.Key)
				}
			}
			records = append(records, p.Record)
		}
	}
	return records, err
}

// Links returns the stored links to other sites from the pages that [Index.Pages] returns.
// The index keeps only the [crawler.PageKey] of a link's target, so To is "https://" and that key.
func (x *Index) Links(ctx context.Context, domain string) (links []crawler.Link, err error) {
	hidden := x.leaving.now()
	pages, err := x.held(ctx, domain)
	for _, p := range pages {
		for _, l := range p.Links {
			if !hosts.Covers(hidden, l.Domains[0]) {
				links = append(links, crawler.Link{From: p.URL, To: "https://" + l.Key, Text: l.Text})
			}
		}
	}
	return links, err
}

func (x *Index) held(ctx context.Context, domain string) (pages []page, err error) {
	if hosts.Covers(*x.listed.Load(), domain) {
		return nil, find.ErrOptedOut
	}
	a, err := x.search(ctx, domain, object{
		"size": mostHits, "sort": []object{{"prior": "desc"}, {"url": "asc"}},
		"query": x.leaving.visible(allOf(oneOf("site", crawler.SiteOf(domain)), oneOf("filters", domain))),
	})
	for _, hit := range a.Hits.Hits {
		pages = append(pages, hit.Page)
	}
	return pages, err
}

// linksByTarget makes a search for the commonest targets of the links that match a query. It reads
// mostHits pages at most, so a common word or a much-linked page stays cheap.
func (x *Index) linksByTarget(query object, targets int, then ...object) object {
	chain := append([]object{{"filter": query}, commonest("links.key", targets)}, then...)
	return object{
		"size": 0, "terminate_after": mostHits, "query": x.leaving.visible(inLinks(query)),
		"aggs": within(object{"nested": object{"path": "links"}}, chain...),
	}
}

// commonest aggregates a field's most frequent values. The hint spares the engine from first
// numbering all the values in a shard.
func commonest(field string, size int) object {
	return object{"terms": object{"field": field, "size": size, "execution_hint": "map"}}
}
