// Package frontier chooses which of a site's URLs a small budget is spent on.
// It knows nothing of the network.
package frontier

import (
	"container/heap"
	"iter"
	"strings"

	"github.com/lohisoft/lohibot/internal/content"
	"github.com/lohisoft/lohibot/internal/fate"
	"github.com/lohisoft/lohibot/internal/quota"
	"github.com/lohisoft/lohibot/internal/sitemap"
	"github.com/lohisoft/lohibot/internal/wall"
	"github.com/lohisoft/lohibot/internal/weburl"
)

const (
	maxSitemaps = 5
	overhead    = 100 // roughly what a URL costs beyond its own bytes
)

// Options describe one visit.
type Options struct {
	Site      string
	Languages []string // the caller's preference, in lower case
	Memory    *quota.Account

	// Skip is told, once, of each URL that is turned down when it is found.
	Skip func(weburl.URL, fate.Fate)
}

// A Choice is a URL to ask for.
type Choice struct {
	URL     weburl.URL
	Sitemap bool // or a feed
	Seed    bool
}

// A Frontier is the URLs of one visit. It hands out each at most once: shallow
// ones first, a section at a time, and those with a query last.
type Frontier struct {
	opts         Options
	seed         weburl.URL
	states       map[weburl.URL]state
	sections     map[section]int32
	queue        queue
	added        int32
	held         []weburl.URL
	home         string // the preferred origin
	sitemaps     []weburl.URL
	sitemapsRead int
	httpsOnly    map[string]bool // HTTP origins that have moved a page to HTTPS for good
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

// New returns an empty Frontier.
func New(opts Options) *Frontier {
	return &Frontier{opts: opts, states: map[weburl.URL]state{}, sections: map[section]int32{}, httpsOnly: map[string]bool{}}
}

// Start gives the seed, on the origin where the site was found. The visit itself
// asks for that origin's home page first. It may call Start again with another origin.
func (f *Frontier) Start(seed weburl.URL) { f.seed = seed }

// Next hands out the best URL, if any is left.
func (f *Frontier) Next(requestsLeft int) (Choice, bool) {
	if f.seed != "" && f.Take(f.seed) {
		return Choice{URL: f.seed, Seed: true}, true
	}
	for len(f.queue) > 0 {
		u := heap.Pop(&f.queue).(item).url
		if f.httpsOnly[u.Origin()] && f.Take(u) {
			u = withHTTPS(u)
		}
		if f.Take(u) {
			return Choice{URL: u}, true
		}
	}
	// A sitemap is worth a request only if one is left for a page.
	for len(f.sitemaps) > 0 && f.sitemapsRead < maxSitemaps && requestsLeft > 1 {
		u := f.sitemaps[0]
		f.sitemaps = f.sitemaps[1:]
		if f.Take(u) {
			f.sitemapsRead++
			return Choice{URL: u, Sitemap: true}, true
		}
	}
	return Choice{}, false
}

// Take marks u as dealt with, and reports false if it already was. The visit
// calls it for the URLs that it comes to by itself, such as a redirect's target.
func (f *Frontier) Take(u weburl.URL) bool {
	was := f.states[u]
	f.states[u] = taken
	return was != taken
}

// AddPage takes in the links of a page that was read. On a revisit it may be a
// remembered page, which has only its links to the other stored pages.
func (f *Frontier) AddPage(p *content.Page, isHome bool) {
	if isHome {
		f.home = p.URL.Origin()
	}
	for _, link := range p.Links {
		if u := weburl.URL(link.URL); link.NoFollow {
			f.hold(u)
		} else {
			f.add(u)
		}
	}
}

// AddSitemap takes in a sitemap that robots.txt or an index names.
func (f *Frontier) AddSitemap(base weburl.URL, ref string) {
	if len(f.sitemaps) >= 4*maxSitemaps { // some will be repeats
		return
	}
	if u, err := base.Follow(ref); err == nil && content.IsOnSite(u.Host(), f.opts.Site) {
		f.sitemaps = append(f.sitemaps, u)
	} else if err == nil {
		f.opts.Skip(u, fate.OffSite)
	}
}

// AddEntries takes in what the sitemap at base lists.
func (f *Frontier) AddEntries(base weburl.URL, entries []sitemap.Entry) {
	for _, e := range entries {
		if e.IsSitemap {
			f.AddSitemap(base, e.URL)
		} else if u, err := base.Follow(e.URL); err == nil && content.IsOnSite(u.Host(), f.opts.Site) {
			f.add(u)
		}
	}
}

// NoteRedirect tells of each redirect within the site.
func (f *Frontier) NoteRedirect(from, to weburl.URL, permanent bool) {
	if permanent && from.Scheme() == "http" && to == withHTTPS(from) {
		f.httpsOnly[from.Origin()] = true
	}
}

// NoteFate tells what came of a choice in the end, and at which URL.
func (f *Frontier) NoteFate(Choice, weburl.URL, fate.Fate) {}

// Left yields the URLs that were never handed out, and why.
func (f *Frontier) Left() iter.Seq2[weburl.URL, fate.Fate] {
	return func(yield func(weburl.URL, fate.Fate) bool) {
		for _, u := range f.held {
			if f.states[u] == held && !yield(u, fate.NoFollow) {
				return
			}
		}
		for _, it := range f.queue {
			if f.states[it.url] == queued && !yield(it.url, fate.NotReached) {
				return
			}
		}
	}
}

// Unwanted returns why u is never worth a request, if that is so.
func Unwanted(u weburl.URL) (why fate.Fate, unwanted bool) {
	switch {
	case IsFile(u):
		return fate.File, true
	case IsAction(u), wall.IsSignInLink(u):
		return fate.Action, true
	}
	return 0, false
}

func withHTTPS(u weburl.URL) weburl.URL { return "https" + u[len(u.Scheme()):] }

func (f *Frontier) add(u weburl.URL) {
	if f.states[u] >= queued {
		return
	}
	if why, unwanted := Unwanted(u); unwanted {
		f.set(u, rejected)
		f.opts.Skip(u, why)
		return
	}
	if !f.set(u, queued) {
		f.opts.Skip(u, fate.OverLimit)
		return
	}
	s := sectionOf(u)
	score := int32(s.depth) + f.sections[s]
	f.sections[s]++
	if f.home != "" && u.Origin() != f.home {
		score += 3 // such hosts are often a webmail or an intranet
	}
	if s.hasQuery {
		score += 1 << 24
	}
	heap.Push(&f.queue, item{u, score, f.added})
	f.added++
}

// hold notes u without queuing it, unless a later add does.
func (f *Frontier) hold(u weburl.URL) {
	if f.states[u] == unknown && f.set(u, held) {
		f.held = append(f.held, u)
	}
}

func (f *Frontier) set(u weburl.URL, s state) bool {
	if f.states[u] == unknown && !f.opts.Memory.Take(len(u)+overhead) {
		return false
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
