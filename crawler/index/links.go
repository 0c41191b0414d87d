package index

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler"
)

// A site has hundreds of links to other sites, and each row costs a write. So a page's
// links share one row of outlinks, and only a short key of each goes into backlinks.

type link struct{ to, text string }

func (l link) address() string { return crawler.PageKey(l.to) }

// A linkList is a page's links as they are stored. Each has a line for its URL, and one for its text.
type linkList string

// listOf gives the same list for the same links, in whatever order they come.
func listOf(links []link) linkList {
	slices.SortFunc(links, func(a, b link) int {
		if byAddress := strings.Compare(a.address(), b.address()); byAddress != 0 {
			return byAddress
		}
		return cmp.Or(strings.Compare(a.text, b.text), strings.Compare(a.to, b.to))
	})
	var lines []string
	for _, l := range slices.CompactFunc(links, func(a, b link) bool { return a.text == b.text && a.address() == b.address() }) {
		lines = append(lines, strings.ReplaceAll(l.to, "\n", ""), strings.ReplaceAll(l.text, "\n", " "))
	}
	return linkList(strings.Join(lines, "\n"))
}

func (list linkList) all() iter.Seq[link] {
	return func(yield func(link) bool) {
		for rest := string(list); rest != ""; {
			var l link
			l.to, rest, _ = strings.Cut(rest, "\n")
			l.text, rest, _ = strings.Cut(rest, "\n")
			if !yield(l) {
				return
			}
		}
	}
}

// storeLinks makes links the only ones from the pages at some URLs.
func (t *txn) storeLinks(from []string, links []crawler.Link) {
	byURL := map[string][]link{}
	for _, l := range links {
		byURL[l.From] = append(byURL[l.From], link{l.To, l.Text})
	}
	byPage := map[int64][]link{}
	for row := range t.rows(`SELECT url, pages.id FROM json_each(?) CROSS JOIN pages ON url = value`, array(t, from)) {
		var url string
		var page int64
		t.check(row.Scan(&url, &page))
		byPage[page] = byURL[url]
	}
	t.setLinks(byPage)
}

// setLinks replaces the links of some pages.
func (t *txn) setLinks(byPage map[int64][]link) {
	t.changeLinks(slices.Sorted(maps.Keys(byPage)), func(page int64, _ linkList) linkList { return listOf(byPage[page]) })
}

// dropLinks drops those links of some pages that isDropped reports true for.
func (t *txn) dropLinks(pages []int64, isDropped func(link) bool) {
	t.changeLinks(pages, func(_ int64, stored linkList) linkList {
		return listOf(slices.DeleteFunc(slices.Collect(stored.all()), isDropped))
	})
}

// changeLinks gives each page the list that change returns. It is the only writer of outlinks and backlinks.
func (t *txn) changeLinks(pages []int64, change func(page int64, stored linkList) linkList) {
	const pagesAtOnce = 100 // a purge may have millions
	for some := range slices.Chunk(pages, pagesAtOnce) {
		stored := t.linksOf(some)
		var changes backlinkChanges
		for _, page := range some {
			list := change(page, stored[page])
			switch list {
			case stored[page]:
				continue
			case "":
				t.exec(`DELETE FROM outlinks WHERE page = ?`, page)
			default:
				t.exec(`REPLACE INTO outlinks VALUES (?, ?)`, page, list)
			}
			changes.add(page, stored[page], list)
		}
		t.changeBacklinks(changes)
	}
}

func (t *txn) linksOf(pages []int64) map[int64]linkList {
	lists := map[int64]linkList{}
	for row := range t.rows(`SELECT page, links FROM json_each(?) CROSS JOIN outlinks ON page = value`, array(t, pages)) {
		var page int64
		var list string
		t.check(row.Scan(&page, &list))
		lists[page] = linkList(list)
	}
	return lists
}

// linksFrom returns the links of the pages that meet an SQL condition.
func (t *txn) linksFrom(condition string, args ...any) (links []crawler.Link) {
	for row := range t.rows(`SELECT url, links FROM pages CROSS JOIN outlinks ON page = id WHERE `+condition+` ORDER BY id`, args...) {
		var from, list string
		t.check(row.Scan(&from, &list))
		for l := range linkList(list).all() {
			links = append(links, crawler.Link{From: from, To: l.to, Text: l.text})
		}
	}
	return links
}
