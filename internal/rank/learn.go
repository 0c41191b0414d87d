package rank

import (
	"strings"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// A URL is of up to three kinds, each known by a shape. 0 is no kind.
const (
	series = iota // the URLs that differ only in their numbers
	family        // those with the same parameters, or else in the same folder
	ending        // those with the same last segment in different folders, as /a/amp and /b/amp
	kindCount
)

func kindsOf(a address) (kinds [kindCount]shape) {
	if strings.ContainsAny(a.path, "0123456789") || strings.ContainsAny(a.query, "0123456789") {
		kinds[series] = shapeOf("series", a.host, a.path, a.query)
	}
	folder, name := split(a.path)
	if folder != "" {
		kinds[ending] = shapeOf("ending", name)
	}
	switch {
	case a.query != "":
		for pair := range strings.SplitSeq(a.query, "&") {
			name, _, _ := strings.Cut(pair, "=")
			kinds[family] += shapeOf("parameter", name)
		}
	case folder != "" || a.host != "": // the pages beside the home page have nothing in common
		kinds[family] = shapeOf("folder", a.host, folder)
	}
	return kinds
}

// A tally is what has come of one kind of URL.
type tally struct {
	asked, stored, wasted int
	isFruitless           bool
}

func (q *Queue) countRequest(c *candidate) {
	for _, kind := range c.kinds {
		if kind != 0 {
			t := q.kinds[kind]
			t.asked++
			q.kinds[kind] = t
		}
	}
}

// Stored notes that asking for u gave a record.
func (q *Queue) Stored(u weburl.URL) { q.learn(u, 1, 0) }

// Wasted notes that asking for u gave none: it was a duplicate, noindex or missing.
func (q *Queue) Wasted(u weburl.URL) { q.learn(u, 0, 1) }

// Repeated notes that u showed a page that is already stored. If that may be
// because its parameters choose nothing, once is proof enough.
func (q *Queue) Repeated(u weburl.URL) {
	plain := pageKey(u.WithoutQuery())
	if c := q.pages[idOf(plain)]; c != nil && c.index == handedOut && c.hops > 0 && u.Query() != "" {
		q.Wasted(u)
	}
	q.Wasted(u)
}

func (q *Queue) learn(u weburl.URL, stored, wasted int) {
	for _, kind := range q.visited(u).kinds {
		if kind != 0 {
			t := q.kinds[kind]
			t.stored, t.wasted = t.stored+stored, t.wasted+wasted
			t.isFruitless = t.isFruitless || t.wasted >= 2 && t.wasted > t.stored // one may be an exception
			q.kinds[kind] = t
		}
	}
}

func (q *Queue) isFruitless(c *candidate) bool {
	for _, kind := range c.kinds {
		if kind != 0 && q.kinds[kind].isFruitless {
			return true
		}
	}
	return false
}

// crowding is what a URL loses for the requests that its like have had, so that
// one long list does not take them all.
func (q *Queue) crowding(c *candidate) int {
	return 8*min(q.kinds[c.kinds[series]].asked, 5) + 3*min(q.kinds[c.kinds[ending]].asked, 4) + min(q.kinds[c.kinds[family]].asked, 8)
}

// isEndless reports whether the visit is going ever deeper into a numbered series.
func (q *Queue) isEndless(c *candidate) bool {
	asked := q.kinds[c.kinds[series]].asked
	return c.hops == maxHops || c.hops >= 2 && asked > 0 && int(c.hops)+asked/3 >= 4
}
