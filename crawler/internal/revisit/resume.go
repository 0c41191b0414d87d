package revisit

import (
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/coverage"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A visit that is cut short leaves its work to the next: which requests it has
// settled, which URLs it still wanted, and which ones ended it. Together the
// visits choose as many pages as one would have.

const maxTroubles = 64

// CanContinue reports whether a packed memory holds work for the next visit to finish.
func CanContinue(packed string) bool {
	m, _ := unpack(packed)
	return m != nil && m.Unfinished != nil
}

// Continues reports whether this visit goes on with the last one's work.
func (p *Plan) Continues() bool { return p.old.Unfinished != nil }

// SpentBefore returns how many requests got a final answer in the visits that this one continues.
func (p *Plan) SpentBefore() int {
	if !p.Continues() {
		return 0
	}
	return len(p.old.Unfinished.Settled)
}

// IsSettled reports whether one of those visits has dealt with u.
func (p *Plan) IsSettled(u weburl.URL) bool {
	if !p.Continues() || p.known[u] != nil && p.isDue(p.known[u]) {
		return false
	}
	return slices.Contains(p.old.Unfinished.Settled, digestOf(string(u)))
}

// Trouble returns u's place among the URLs that have cut a visit short, or -1.
// Those are asked for last, in that order.
func (p *Plan) Trouble(u weburl.URL) int {
	if len(p.old.Troubles) == 0 {
		return -1
	}
	return slices.Index(p.old.Troubles, troubleKey(u))
}

// troubleKey stays the same when a site moves to www. or HTTPS.
func troubleKey(u weburl.URL) uint64 { return digestOf(u.TwinKey()) }

func (p *Plan) unfinished(end Ending) *unfinished {
	if end.Finished || p.scope == Sample { // the next sample takes the unchecked pages anyway
		return nil
	}
	work := &unfinished{Scope: p.scope}
	if p.Continues() {
		work.Settled = slices.Clone(p.old.Unfinished.Settled)
	}
	for _, u := range end.Settled {
		if digest := digestOf(string(u)); !slices.Contains(work.Settled, digest) {
			work.Settled = append(work.Settled, digest)
		}
	}
	return work
}

func (p *Plan) troubles(end Ending) (keys []uint64, hasNew bool) {
	// A URL that has failed twice is the least likely to work, so it goes behind the others.
	var first, again []uint64
	for _, u := range end.Troubles {
		switch key := troubleKey(u); {
		case slices.Contains(first, key), slices.Contains(again, key):
		case slices.Contains(p.old.Troubles, key):
			again = append(again, key)
		case end.Outcome != coverage.Completed:
			first = append(first, key)
		}
	}
	untried := slices.DeleteFunc(slices.Clone(p.old.Troubles), func(key uint64) bool {
		return slices.Contains(again, key) || slices.ContainsFunc(end.Settled, func(u weburl.URL) bool { return troubleKey(u) == key })
	})
	keys = slices.Concat(first, untried, again)
	return keys[:min(len(keys), maxTroubles)], len(first) > 0
}

// Wanted returns the URLs that earlier visits chose, but did not get to or could not read.
func (p *Plan) Wanted() (urls []weburl.URL) {
	for _, page := range p.waiting {
		if page.Wanted {
			urls = append(urls, page.URL)
		}
	}
	return urls
}
