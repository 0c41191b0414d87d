package rank

import (
	"strings"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// A kind is a group of similar URLs, so that what came of some predicts the rest. A
// URL is in up to four, one for each way of grouping below. A kind is identified by
// a shape, and 0 means none.
const (
	series    = iota // the URLs that differ only in their numbers
	namesakes        // those of a series whose link texts also differ only in numbers, as "Release 1.2" and "Release 1.3"
	family           // those with the same parameters, or else in the same folder
	ending           // those with the same last segment in different folders, as /a/amp and /b/amp
	kindCount
)

func kindsOf(a address) (kinds [kindCount]shape) {
	if hasDigit(a.path) || hasDigit(a.query) {
		kinds[series] = shapeOf(a.host, a.path, a.query)
	}
	folder, name := split(a.path)
	if folder != "" {
		kinds[ending] = ending + shapeOf(name)
	}
	switch {
	case a.query != "":
		for pair := range strings.SplitSeq(a.query, "&") {
			name, _, _ := strings.Cut(pair, "=")
			kinds[family] += family + shapeOf(name)
		}
	case folder != "" || a.host != "": // the pages beside the home page have nothing in common
		kinds[family] = family + shapeOf(a.host, folder)
	}
	return kinds
}

// A tally counts the requests for one kind of URL, and how many gave a record.
type tally struct {
	asked, stored, wasted int
	isFruitless           bool // so many were wasted that the rest come last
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

// Wasted notes that asking for u gave no record: it was a duplicate, noindex or missing.
func (q *Queue) Wasted(u weburl.URL) { q.learn(u, 0, 1) }

// Repeated notes that u showed a page that is already stored. If u is /a?x=1 and /a
// has been asked for, the parameter probably changes nothing. That counts as two
// wasted requests, which is enough to make a kind fruitless.
func (q *Queue) Repeated(u weburl.URL) {
	plain := u.WithoutQuery().TwinKey()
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
			t.isFruitless = t.isFruitless || t.wasted >= 2 && t.wasted > t.stored // a single wasted request may be an exception
			q.kinds[kind] = t
		}
	}
}

// tallies are those of one URL's kinds.
type tallies [kindCount]tally

func (q *Queue) talliesOf(c *candidate) (t tallies) {
	for i, kind := range c.kinds {
		if kind != 0 {
			t[i] = q.kinds[kind]
		}
	}
	return t
}

func (t *tallies) anyFruitless() bool {
	return t[series].isFruitless || t[family].isFruitless || t[ending].isFruitless
}

// crowding returns the points that c loses because URLs of its kinds have already
// been asked for, so that one long list does not take the whole budget.
func (t *tallies) crowding(c *candidate) int {
	loss := 7 * min(t[namesakes].asked, 5)
	if !c.inTopMenu {
		loss += min(t[series].asked, 5) + min(t[family].asked, 8)
	}
	if c.hops > 1 { // on the home page, /a/overview and /b/overview are the sections
		loss += 3 * min(t[ending].asked, 4)
	}
	return loss
}

// isEndless reports whether the visit is going ever deeper into a numbered series.
func (q *Queue) isEndless(c *candidate) bool {
	asked := q.kinds[c.kinds[series]].asked
	return c.hops == maxHops || c.hops >= 2 && asked > 0 && int(c.hops)+asked/3 >= 4
}
