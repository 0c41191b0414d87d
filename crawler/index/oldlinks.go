package index

import (
	"context"
	"strings"
)

// oldLinksStep is how many links one transaction of an upgrade moves, besides the rest of the last page's.
const oldLinksStep = 20_000

// moveOldLinks empties the table in which versions 1 and 2 had a row for each link.
func (x *Index) moveOldLinks(ctx context.Context) error {
	var all int
	if err := x.read(ctx, func(t *txn) { all = value[int](t, `SELECT count(*) FROM old_links`) }); err != nil {
		return err
	}
	progress := x.progress("upgrading the index's links", "links_done", all)
	for done := 0; done < all; done += oldLinksStep {
		progress(done)
		err := x.write(ctx, func(t *txn) {
			links := map[int64][]link{}
			for row := range t.rows(`
				DELETE FROM old_links WHERE source <= (SELECT max(source) FROM (SELECT source FROM old_links ORDER BY source LIMIT ? + 0))
				RETURNING source, address, host, text`, oldLinksStep) {
				var page int64
				var address, host, text string
				t.check(row.Scan(&page, &address, &host, &text))
				links[page] = append(links[page], link{urlOf(address, host), text})
			}
			t.setLinks(links)
			t.exec(`DELETE FROM stale`) // every site is stale anyway
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// urlOf rebuilds an old link's URL from its [crawler.PageKey], and its host written backwards.
func urlOf(address, host string) string {
	if strings.HasSuffix(host, ".www.") {
		address = "www." + address
	}
	if !strings.Contains(address, "/") || strings.HasSuffix(address, "/") {
		address += "/"
	}
	return "https://" + address
}
