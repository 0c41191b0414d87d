package index

import (
	"context"
	"errors"

	"github.com/lohisoft/lohibot/crawler"
)

// ErrOptedOut is the error of [Index.Pages] for a domain on the list given to [Index.Obey].
var ErrOptedOut = errors.New("the domain has opted out")

// Pages returns the stored pages of a domain and of the hosts under it, as far as
// they are of one site: a public suffix has none. The domain is in lower-case ASCII.
// The pages' Anchors include the texts of other sites' links that they are found by.
func (x *Index) Pages(ctx context.Context, domain string) (records []crawler.Record, err error) {
	if x.Excludes(domain) {
		return nil, ErrOptedOut
	}
	return x.Held(ctx, domain)
}
