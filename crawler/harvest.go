package crawler

import (
	"hash/maphash"
	"slices"

	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	maxAnchors = 50
	maxLinks   = 500
)

// hashSeed is random, so that no site can arrange a collision.
var hashSeed = maphash.MakeSeed()

// A harvest is what a visit has gathered. It remembers where each link text
// came from until the end, when redirects and opt-outs are known.
type harvest struct {
	records []Record
	bodies  map[uint64]weburl.URL // the first URL that had each body
	aliases map[weburl.URL]weburl.URL
	order   []weburl.URL // the keys of aliases, so that results are repeatable
	anchors map[weburl.URL][]anchor
	room    int // for the anchors of pages that may never be asked for
	links   []Link
	linked  map[uint64]struct{} // hashes of target and text
}

type anchor struct {
	text   string
	from   weburl.URL
	others bool // more pages of that host have the same link
}

func newHarvest(room int) harvest {
	return harvest{
		bodies: map[uint64]weburl.URL{}, aliases: map[weburl.URL]weburl.URL{},
		anchors: map[weburl.URL][]anchor{}, linked: map[uint64]struct{}{}, room: room,
	}
}

// addRecord keeps r unless its body was seen before, and returns the URL that had it first.
func (h *harvest) addRecord(r Record, bodyHash uint64) weburl.URL {
	if _, seen := h.bodies[bodyHash]; !seen {
		h.bodies[bodyHash] = weburl.URL(r.URL)
		h.records = append(h.records, r)
	}
	return h.bodies[bodyHash]
}

// alias makes the links to from count for to.
func (h *harvest) alias(from, to weburl.URL) {
	h.aliases[from] = to
	h.order = append(h.order, from)
}

func (h *harvest) addAnchor(from, to weburl.URL, text string, taken bool) {
	if text == "" {
		return
	}
	anchors := h.anchors[to]
	for i, a := range anchors {
		if a.text == text && (a.from == from || a.from.Host() == from.Host()) {
			anchors[i].others = a.others || a.from != from
			return
		}
	}
	const overhead = 100
	if len(anchors) < maxAnchors && (h.room > 0 || taken) {
		h.room -= len(to) + len(text) + overhead
		h.anchors[to] = append(anchors, anchor{text: text, from: from})
	}
}

func (h *harvest) addLink(from, to weburl.URL, text string) {
	if len(h.links) == maxLinks {
		return
	}
	if h.linked[maphash.Comparable(hashSeed, [2]string{string(to), text})] = struct{}{}; len(h.linked) > len(h.links) {
		h.links = append(h.links, Link{string(from), string(to), text})
	}
}

// collect returns the records and links, with nothing from or to an opted-out host.
func (h *harvest) collect(optedOut func(host string) bool) (records []Record, links []Link) {
	for _, from := range h.order {
		to := from
		for hops := 0; h.aliases[to] != "" && hops <= len(h.aliases); hops++ { // redirects may loop
			to = h.aliases[to]
		}
		if h.aliases[to] == "" {
			h.anchors[to] = append(h.anchors[to], h.anchors[from]...)
		}
	}
	for _, r := range h.records {
		u := weburl.URL(r.URL)
		if optedOut(u.Host()) {
			continue
		}
		r.Anchors = []string{}
		for _, a := range h.anchors[u] {
			if (a.from != u || a.others) && len(r.Anchors) < maxAnchors && !slices.Contains(r.Anchors, a.text) && !optedOut(a.from.Host()) {
				r.Anchors = append(r.Anchors, a.text)
			}
		}
		records = append(records, r)
	}
	return records, slices.DeleteFunc(h.links, func(l Link) bool {
		return optedOut(weburl.URL(l.From).Host()) || optedOut(weburl.URL(l.To).Host())
	})
}
