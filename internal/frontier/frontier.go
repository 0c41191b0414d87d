// Package frontier chooses which of a site's URLs a small budget is spent on.
package frontier

import (
	"container/heap"
	"iter"
	"strings"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Frontier is the URLs of one visit. It hands out each at most once: shallow
// ones first, a section at a time, and those with a query last.
type Frontier struct {
	states   map[weburl.URL]state
	sections map[section]int32
	queue    queue
	added    int32
	held     []weburl.URL
	room     int
	home     string // the preferred origin
}

type state uint8

const (
	unknown state = iota
	held
	queued
	rejected
	taken
)

// A section is the URLs of one depth under one first path segment.
type section struct {
	prefix   weburl.URL
	depth    int16
	hasQuery bool
}

// overhead is roughly what a URL costs beyond its own bytes.
const overhead = 100

// New returns a frontier that takes in URLs until they fill room bytes.
func New(room int) *Frontier {
	return &Frontier{states: map[weburl.URL]state{}, sections: map[section]int32{}, room: room}
}

// Prefer ranks the URLs of other origins that are added from now on as deeper than they are.
func (f *Frontier) Prefer(origin string) { f.home = origin }

// Knows reports whether u has been queued, rejected or handed out.
func (f *Frontier) Knows(u weburl.URL) bool { return f.states[u] >= queued }

// Add queues u if it is not known, and reports false if there is no room for it.
func (f *Frontier) Add(u weburl.URL) bool {
	if f.Knows(u) {
		return true
	}
	if !f.set(u, queued) {
		return false
	}
	s := sectionOf(u)
	// Each URL counts as one level deeper than the last of its section, so
	// that a long list of articles does not crowd out the rest of the site.
	score := int32(s.depth) + f.sections[s]
	if f.home != "" && u.Origin() != f.home {
		score += 3 // such hosts are often a webmail or an intranet
	}
	if f.sections[s]++; s.hasQuery {
		score += 1 << 24
	}
	heap.Push(&f.queue, item{u, score, f.added})
	f.added++
	return true
}

// Hold notes u without queuing it, unless a later Add does.
func (f *Frontier) Hold(u weburl.URL) {
	if f.states[u] == unknown && f.set(u, held) {
		f.held = append(f.held, u)
	}
}

// Reject notes an unknown u as never to be queued, if there is room.
func (f *Frontier) Reject(u weburl.URL) { f.set(u, rejected) }

// Take hands out u ahead of its turn, and reports false if it is already out.
func (f *Frontier) Take(u weburl.URL) bool {
	was := f.states[u]
	f.states[u] = taken
	return was != taken
}

// Next hands out the best URL, if any is left.
func (f *Frontier) Next() (weburl.URL, bool) {
	for len(f.queue) > 0 {
		if u := heap.Pop(&f.queue).(item).url; f.Take(u) {
			return u, true
		}
	}
	return "", false
}

// Left yields the URLs that were never handed out, and whether each was only held.
func (f *Frontier) Left() iter.Seq2[weburl.URL, bool] {
	return func(yield func(weburl.URL, bool) bool) {
		for _, u := range f.held {
			if f.states[u] == held && !yield(u, true) {
				return
			}
		}
		for _, it := range f.queue {
			if f.states[it.url] == queued && !yield(it.url, false) {
				return
			}
		}
	}
}

func (f *Frontier) set(u weburl.URL, s state) bool {
	if f.states[u] == unknown {
		if f.room < len(u)+overhead {
			return false
		}
		f.room -= len(u) + overhead
	}
	f.states[u] = s
	return true
}

func sectionOf(u weburl.URL) section {
	path := strings.TrimSuffix(u.Path(), "/")
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return section{u[:len(u.Root())+len(first)], int16(strings.Count(path, "/")), u.Query() != ""}
}

type item struct {
	url          weburl.URL
	score, order int32
}

type queue []item

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q queue) Less(i, j int) bool {
	return q[i].score < q[j].score || q[i].score == q[j].score && q[i].order < q[j].order
}
func (q *queue) Push(x any) { *q = append(*q, x.(item)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
