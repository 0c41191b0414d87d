// Package rank orders the pages of a site as a visitor would: the menu's
// sections, then real content, and last what nobody searches for.
//
// It goes by what pages say of a URL and by how the URL looks, and learns from
// what came of earlier requests. The same pages always give the same order.
//
// Some words have a special meaning here:
//
//   - A doorway is a page that the home page or the seed only leads on to: its frame,
//     the target of a splash page, or its version in the language that we choose.
//   - An entry page is the home page, the seed or a doorway. Clicks are counted from these.
//   - A mark is the part of a URL that may name a language, as "de" does in /de/kontakt.
//   - A convention is a known pattern of URLs, such as /tag/news or ?sort=price.
//   - A kind is a group of similar URLs on this site, such as those in one folder.
package rank

import (
	"container/heap"
	"hash/maphash"
	"iter"
	"strings"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// Options describe one visit.
type Options struct {
	Site      string
	Languages []string // the caller's preference, in lower case

	// Hook, if set, may change a URL's rank or refuse it. It is asked when the
	// URL is found, and again for each better link to it.
	Hook func(u weburl.URL, text string, rank int) (newRank int, keep bool)

	// Admit is asked before a URL is first kept, with the bytes that it will cost.
	Admit func(u weburl.URL, bytes int) bool
}

// A Queue holds the pages that a visit knows of. It hands out each page once,
// however many spellings its URL has.
type Queue struct {
	opts      Options
	pages     map[id]*candidate
	waiting   byScore
	languages languages
	kinds     map[shape]tally
	digests   map[uint64]int // how many of the pages read had each digest
	pagesRead int32

	manuals      map[shape]manual
	startVersion version // the version of a manual that an entry page is in

	home       address // its path is the home page's folder
	seedKey    string  // the TwinKey of a seed that is not the home page
	seedFolder string
	hasMenu    bool // an entry page has a menu
}

// A candidate is a page that is known by links to it. A visit may hold
// thousands, so the fields are small, and those that few candidates need are in rare.
type candidate struct {
	url   weburl.URL
	*rare // the shared, empty noRare until own is called

	// How its URL looks.
	convention *convention
	kinds      [kindCount]shape
	looks      int16 // points lost for folders, parameters and another host
	inSeed     bool  // it is in the seed's folder

	// What the links to it say.
	hops       uint8 // clicks from an entry page
	value      int16 // of the best link
	inbound    int8  // points for further pages that link to it
	children   int8  // points for the pages below it
	inTopMenu  bool
	hasText    bool
	isNumbered bool  // their texts are all small numbers, as in a pager or a calendar
	excused    bool  // a link shows that its convention does not apply; see excuse
	lastSource int32 // the number of the page that last linked to it

	score int32 // as last computed; it may have fallen since
	order int32 // in which it was found
	index int32 // in Queue.waiting, or notQueued or handedOut
}

type rare struct {
	spare          weburl.URL // another spelling, to try if url fails
	mark           mark
	version        version
	hreflang       string
	isLanguageHome bool
	adjustment     int32 // by the hook
}

var noRare = new(rare)

// own returns c's rare fields, for writing.
func (c *candidate) own() *rare {
	if c.rare == noRare {
		c.rare = new(rare)
	}
	return c.rare
}

// An id is the hash of a TwinKey. Its seed is random, so that no site can
// arrange a collision, and no order depends on it.
type id uint64

var idSeed = maphash.MakeSeed()

func idOf(key string) id { return id(maphash.String(idSeed, key)) }

const (
	notQueued = -1
	handedOut = -2 // or refused

	overhead = 260 // the most that a candidate costs beyond its URL
)

// New returns an empty Queue.
func New(opts Options) *Queue {
	return &Queue{
		opts: opts, pages: map[id]*candidate{}, kinds: map[shape]tally{}, digests: map[uint64]int{}, manuals: map[shape]manual{},
		languages: languages{preferred: opts.Languages, known: map[string]bool{}},
	}
}

// SetSeed gives the URL that the caller asked for. If it is in a folder, the
// pages there come before all others.
func (q *Queue) SetSeed(seed weburl.URL) {
	q.seedKey, q.seedFolder = "", ""
	if seed.TwinKey() == seed.Root().TwinKey() {
		return
	}
	q.seedKey, q.seedFolder = seed.TwinKey(), folderOf(seed)
	if path := addressOf(q.seedKey).path; !strings.Contains(strings.TrimPrefix(path, q.seedFolder), ".") {
		q.seedFolder = path // /~ann is a folder too
	}
}

// Peek returns the best URL, if any is left. The URL is poor if its score is 0 or
// less, or if it is in a series that seems endless, such as a calendar. A sitemap
// may then have better ones.
func (q *Queue) Peek() (u weburl.URL, isPoor, ok bool) {
	// Most of what is learned lowers the scores of many URLs at once, so a score
	// is brought up to date only when it reaches the top. Each penalty has a limit, so
	// each URL is moved only a few times.
	for len(q.waiting) > 0 {
		best := q.waiting[0]
		score := q.scoreOf(best)
		if score >= best.score {
			return best.url, score <= 0 || best.adjustment <= 0 && q.isEndless(best), true
		}
		best.score = score
		heap.Fix(&q.waiting, 0)
	}
	return "", false, false
}

// Take notes that u's page is being asked for.
func (q *Queue) Take(u weburl.URL) {
	c := q.visited(u)
	if c.index != handedOut {
		q.remove(c)
		q.countRequest(c)
	}
}

// Moved notes a redirect.
func (q *Queue) Moved(from, to weburl.URL) {
	if from.TwinKey() == q.seedKey {
		q.SetSeed(to)
	}
	source, target := q.visited(from), q.visited(to)
	target.hops = min(source.hops, target.hops)
	q.remove(target)
}

// Spare returns another spelling of u that some link used, such as /a for /a/, to
// try when u has failed. It returns "" if there is none, and on later calls.
func (q *Queue) Spare(u weburl.URL) weburl.URL {
	c := q.visited(u)
	spare := c.spare
	c.own().spare = ""
	return spare
}

// Knows reports whether u's page has been queued or asked for.
func (q *Queue) Knows(u weburl.URL) bool { return q.pages[idOf(u.TwinKey())] != nil }

// Left yields the URLs that were never handed out, roughly the best first.
func (q *Queue) Left() iter.Seq[weburl.URL] {
	return func(yield func(weburl.URL) bool) {
		for _, c := range q.waiting {
			if !yield(c.url) {
				return
			}
		}
	}
}

// visited returns the candidate for a URL that the visit has come to.
func (q *Queue) visited(u weburl.URL) *candidate {
	key := u.TwinKey()
	if c := q.pages[idOf(key)]; c != nil {
		return c
	}
	return q.insert(u, key)
}

// found returns the candidate for a URL that is linked to, or nil if it is not admitted.
func (q *Queue) found(u weburl.URL) *candidate {
	key := u.TwinKey()
	c := q.pages[idOf(key)]
	switch {
	case c == nil:
		if q.opts.Admit(u, overhead+len(u)+len(u)/8) { // allocations are rounded up
			return q.insert(u, key)
		}
	case c.url != u && c.spare == "" && c.index != handedOut && q.opts.Admit(u, len(u)):
		c.own().spare = u
		// Of /a and /a/, the first is more often a redirect.
		if strings.HasSuffix(string(u), "/") && u[:len(u)-1] == c.url {
			c.url, c.spare = u, c.url
		}
	}
	return c
}

func (q *Queue) insert(u weburl.URL, key string) *candidate {
	c := &candidate{url: u, rare: noRare, value: noValue, hops: maxHops, order: int32(len(q.pages)), index: notQueued}
	q.look(c, addressOf(key))
	q.noteVersion(c, key)
	q.pages[idOf(key)] = c
	return c
}

// update puts a candidate in its place after its score may have risen.
func (q *Queue) update(c *candidate) {
	if c.index == handedOut || c.value == noValue {
		return
	}
	before := c.score
	c.score = q.scoreOf(c)
	if c.index == notQueued {
		heap.Push(&q.waiting, c)
	} else if c.score != before {
		heap.Fix(&q.waiting, int(c.index))
	}
}

func (q *Queue) updateAll() {
	for _, c := range q.waiting {
		c.score = q.scoreOf(c)
	}
	heap.Init(&q.waiting)
}

func (q *Queue) remove(c *candidate) {
	if c.index >= 0 {
		heap.Remove(&q.waiting, int(c.index))
	}
	c.index = handedOut
}

// askHook lets the caller adjust a candidate. Of several answers, the one that
// changes the score most counts.
func (q *Queue) askHook(c *candidate, text string) {
	const limit = 1_000_000
	if q.opts.Hook == nil || c.index == handedOut {
		return
	}
	ours := int(q.scoreOf(c) - c.adjustment)
	theirs, keep := q.opts.Hook(c.url, text, ours)
	if !keep {
		q.remove(c)
		return
	}
	if change := int32(min(max(theirs, -limit), limit) - ours); max(change, -change) > max(c.adjustment, -c.adjustment) {
		c.own().adjustment = change
	}
}

// byScore is a heap with the best candidate on top. Of equals, that is the one found first.
type byScore []*candidate

func (h byScore) Len() int { return len(h) }

func (h byScore) Less(i, j int) bool {
	return h[i].score > h[j].score || h[i].score == h[j].score && h[i].order < h[j].order
}

func (h byScore) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = int32(i), int32(j)
}

func (h *byScore) Push(x any) {
	c := x.(*candidate)
	c.index = int32(len(*h))
	*h = append(*h, c)
}

func (h *byScore) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
