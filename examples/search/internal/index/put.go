package index

import (
	"context"
	"hash/crc32"
	"slices"

	"github.com/lohisoft/lohibot/crawler"
)

// Put applies a result in one transaction, by the steps that [crawler.Sink] lists.
func (x *Index) Put(ctx context.Context, r *crawler.Result) error {
	return x.put(ctx, r, func(*txn) {})
}

// put lets also take part in the transaction.
func (x *Index) put(ctx context.Context, r *crawler.Result, also func(*txn)) error {
	var purged bool
	err := x.write(ctx, func(t *txn) {
		purged = t.purge(r.Purge)
		t.rememberPurges(r)
		if !onlyPurges(r) && t.claimNewest(r) {
			t.store(r, x.bannedHosts(t, r))
		}
		t.reindex()
		also(t)
	})
	if purged {
		x.askForScrub()
	}
	return err
}

func onlyPurges(r *crawler.Result) bool { return r.Outcome == crawler.OptedOut && len(r.Records) == 0 }

// claimNewest reports whether no later result of the site has been stored.
func (t *txn) claimNewest(r *crawler.Result) bool {
	return len(column[string](t, `
		INSERT INTO results VALUES (?1, ?2)
		ON CONFLICT DO UPDATE SET started = ?2 WHERE started <= ?2
		RETURNING site`, r.Site, r.Started.UnixMicro())) > 0
}

func (t *txn) store(r *crawler.Result, banned map[string]bool) {
	records := slices.DeleteFunc(slices.Clone(r.Records), func(page crawler.Record) bool { return banned[host(page.URL)] })
	var urls []string
	for _, page := range records {
		urls = append(urls, page.URL)
	}
	// A page that is stored again keeps its id, and so its place among equal matches.
	t.exec(`
		DELETE FROM pages WHERE site = ? AND (? OR url IN (SELECT value FROM json_each(?)))
		AND url NOT IN (SELECT value FROM json_each(?))`, r.Site, r.Replace, array(t, r.Gone), array(t, urls))

	for _, page := range records {
		if len(records) < len(r.Records) {
			page.Anchors = nil // they may be from the banned pages
		}
		t.exec(`DELETE FROM links WHERE source = (SELECT id FROM pages WHERE url = ?)`, page.URL)
		t.exec(`
			INSERT INTO pages (url, site, host, address, title, description, headings, anchors)
			VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
			ON CONFLICT (url) DO UPDATE SET site = ?2, title = ?5, description = ?6, headings = ?7, anchors = ?8`,
			page.URL, r.Site, backwards(host(page.URL)), crawler.PageKey(page.URL),
			page.Title, page.Description, array(t, page.Headings), array(t, page.Anchors))
	}
	for _, link := range r.Links {
		if banned[host(link.From)] || banned[host(link.To)] {
			continue
		}
		t.exec(`
			INSERT INTO links (source, address, hash, host, text) SELECT id, ?, ?, ?, ? FROM pages WHERE url = ?
			ON CONFLICT DO NOTHING`,
			crawler.PageKey(link.To), crc32.ChecksumIEEE([]byte(link.Text)), backwards(host(link.To)), link.Text, link.From)
	}
}
