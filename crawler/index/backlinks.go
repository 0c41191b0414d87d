package index

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/internal/hosts"
)

// A backlink is a row by which a link is found from its target.
type backlink struct {
	host   string
	key    int64
	source int64 // the page that has the link
}

// A key's high half is a hash of the target's address, and its low half one of the text. So the
// links to a page are one range of keys, and those with the same text are neighbours.
const textMask = 1<<32 - 1

func (l link) key() int64 { return int64(hash(l.address())&^textMask | hash(l.text)>>32) }

// backlinkHost leaves out "www.", as an address does.
func backlinkHost(host string) string { return backwards(strings.TrimPrefix(host, "www.")) }

func (list linkList) backlinks(source int64) iter.Seq2[backlink, link] {
	return func(yield func(backlink, link) bool) {
		var host, stored string // links to one host come in runs
		for l := range list.all() {
			if to := hosts.Of(l.to); to != host {
				host, stored = to, backlinkHost(to)
			}
			if !yield(backlink{stored, l.key(), source}, l) {
				return
			}
		}
	}
}

type backlinkChanges struct {
	added, dropped []backlink
	targets        []string // the addresses of both
}

func (c *backlinkChanges) add(source int64, before, after linkList) {
	old := maps.Collect(before.backlinks(source))
	for b, l := range after.backlinks(source) {
		if _, isStored := old[b]; !isStored {
			c.added, c.targets = append(c.added, b), append(c.targets, l.address())
		}
		delete(old, b)
	}
	for b, l := range old {
		c.dropped, c.targets = append(c.dropped, b), append(c.targets, l.address())
	}
}

// changeBacklinks also marks the stored targets as stale.
func (t *txn) changeBacklinks(c backlinkChanges) {
	const rowsPerStatement = 32 // the driver is slow to bind many more
	for some := range slices.Chunk(c.added, rowsPerStatement) {
		values := make([]any, 0, 3*len(some))
		for _, b := range some {
			values = append(values, b.host, b.key, b.source)
		}
		t.exec(`INSERT OR IGNORE INTO backlinks VALUES (?, ?, ?)`+strings.Repeat(`, (?, ?, ?)`, len(some)-1), values...)
	}
	for _, b := range c.dropped {
		t.exec(`DELETE FROM backlinks WHERE host = ? AND key = ? AND source = ?`, b.host, b.key, b.source)
	}
	if len(c.targets) > 0 {
		t.exec(`INSERT INTO stale SELECT pages.id FROM json_each(?) CROSS JOIN pages ON address = value`, array(t, c.targets))
	}
}

// mostLinkTexts is how many distinct texts of other sites' links count for a page.
const mostLinkTexts = 50

// addLinkTexts fills in the linkTexts of pages.
func (t *txn) addLinkTexts(pages []page) {
	byHost := map[string][]*page{}
	for i, p := range pages {
		host := hosts.Of(p.URL)
		byHost[host] = append(byHost[host], &pages[i])
	}
	for host, targets := range byHost {
		lastKeys := each(targets, func(p *page) int64 { return link{to: p.URL}.key() | textMask })
		for row := range t.rows(sampleOfBacklinks, backlinkHost(host), array(t, lastKeys), textMask, mostLinkTexts) {
			var i int
			var key int64
			var list string
			if !t.check(row.Scan(&i, &key, &list)) {
				return
			}
			p := targets[i]
			for l := range linkList(list).all() {
				if l.address() == crawler.PageKey(p.URL) && l.key() == key {
					p.linkTexts = append(p.linkTexts, l.text)
				}
			}
		}
	}
}

// sampleOfBacklinks takes a host, the last key of each target's range, textMask and a number. It gives that many keys
// of each range, each with the links of a page that has it. It hops from key to key, so a million
// links cost no more than fifty, and the choice favours neither the alphabet nor the order of the crawl.
const sampleOfBacklinks = `
	WITH RECURSIVE sample (target, last, key, n) AS (
		SELECT key, value, value - ?3 - 1, 0 FROM json_each(?2)
		UNION ALL
		SELECT target, last, (SELECT min(key) FROM backlinks WHERE host = ?1 AND key > sample.key AND key <= last), n + 1
		FROM sample WHERE key NOT NULL AND n < ?4
	)
	SELECT target, key, (SELECT links FROM backlinks CROSS JOIN outlinks ON page = source WHERE host = ?1 AND key = sample.key)
	FROM sample WHERE key NOT NULL AND n > 0`
