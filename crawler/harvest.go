package crawler

import (
	"encoding/binary"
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

	sources []weburl.URL // the pages that links are from
	anchors linkLog      // within the site, each to the keyOf its target
	links   linkLog      // to other sites
	room    int          // for anchors, in bytes

	// seen has a hash of each logged link, and the page that had it first. Most
	// links are the same menu on every page.
	seen map[uint64]int32
}

func newHarvest(room int) harvest {
	return harvest{bodies: map[uint64]weburl.URL{}, aliases: map[weburl.URL]weburl.URL{}, seen: map[uint64]int32{}, room: room}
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
func (h *harvest) alias(from, to weburl.URL) { h.aliases[from] = to }

// source returns the number of the page whose links are being added.
func (h *harvest) source(from weburl.URL) int {
	if len(h.sources) == 0 || h.sources[len(h.sources)-1] != from {
		h.sources = append(h.sources, from)
	}
	return len(h.sources) - 1
}

// addAnchor logs a text from two pages of each host. One of them may turn out
// to be the target itself, and a whole host may opt out.
func (h *harvest) addAnchor(from, to weburl.URL, text string) {
	const hasTwo, overhead = -1, 32
	if text == "" || len(h.anchors.packed)+overhead*h.anchors.count > h.room {
		return
	}
	hash, source := maphash.Comparable(hashSeed, [3]string{string(to), text, from.Host()}), h.source(from)
	switch first, isSeen := h.seen[hash]; {
	case !isSeen:
		h.seen[hash] = int32(source)
	case first == hasTwo, int(first) == source:
		return
	default:
		h.seen[hash] = hasTwo
	}
	key := keyOf(to)
	h.anchors.add(source, string(key[:]), text)
}

func (h *harvest) addLink(from, to weburl.URL, text string) {
	if h.links.count == maxLinks {
		return
	}
	hash := maphash.Comparable(hashSeed, [2]string{string(to), text})
	if _, isSeen := h.seen[hash]; !isSeen {
		h.seen[hash] = 0
		h.links.add(h.source(from), string(to), text)
	}
}

type urlKey [8]byte

func keyOf(u weburl.URL) (key urlKey) {
	binary.LittleEndian.PutUint64(key[:], maphash.String(hashSeed, string(u)))
	return key
}

// collect returns the records and links, with nothing from or to an opted-out host.
func (h *harvest) collect(optedOut func(host string) bool) (records []Record, links []Link) {
	records = slices.DeleteFunc(h.records, func(r Record) bool { return optedOut(weburl.URL(r.URL).Host()) })
	targets := map[urlKey]*Record{}
	for i := range records {
		records[i].Anchors = []string{}
		targets[keyOf(weburl.URL(records[i].URL))] = &records[i]
	}
	for from, to := range h.aliases {
		for hops := 0; h.aliases[to] != "" && hops < len(h.aliases); hops++ { // redirects may loop
			to = h.aliases[to]
		}
		targets[keyOf(from)] = targets[keyOf(to)]
	}
	for a := range h.anchors.all() {
		r, from := targets[urlKey(a.to)], h.sources[a.from]
		if r != nil && r.URL != string(from) && len(r.Anchors) < maxAnchors && !slices.Contains(r.Anchors, string(a.text)) && !optedOut(from.Host()) {
			r.Anchors = append(r.Anchors, string(a.text))
		}
	}
	for l := range h.links.all() {
		if from, to := h.sources[l.from], weburl.URL(l.to); !optedOut(from.Host()) && !optedOut(to.Host()) {
			links = append(links, Link{string(from), string(to), string(l.text)})
		}
	}
	return records, links
}
