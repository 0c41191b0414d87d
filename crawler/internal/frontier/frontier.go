// Package frontier says which of a site's URLs is worth the next request. It
// knows nothing of the network.
//
// Package rank orders the pages. This package leaves out URLs that are never worth a
// request, decides when to read a sitemap, and spells each URL as the site wants it.
package frontier

import (
	"iter"
	"strings"

	"github.com/lohisoft/lohibot/crawler/internal/content"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/quota"
	"github.com/lohisoft/lohibot/crawler/internal/rank"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// overhead is roughly what noting a URL costs beyond its own bytes.
const overhead = 100

// Options describe one visit.
type Options struct {
	Site      string
	Languages []string // the caller's preference, in lower case
	Memory    *quota.Account

	// Rank, if set, may change the rank of a URL or refuse it.
	Rank func(u weburl.URL, text string, rank int) (newRank int, keep bool)

	// Skip is told, once, of each URL that is turned down when it is found.
	Skip func(weburl.URL, fate.Fate)
}

// A Choice is a URL to ask for.
type Choice struct {
	URL     weburl.URL
	Sitemap bool // or a feed
	Seed    bool
	Guess   bool // nothing on the site names it, so it is no loss if it is not there

	linked weburl.URL // the link's own spelling, if URL has been respelled
}

// A Frontier is the URLs of one visit. It hands out each at most once.
type Frontier struct {
	opts     Options
	seed     weburl.URL
	pages    *rank.Queue
	sitemaps sitemaps
	spelling spelling
	states   map[weburl.URL]state
	noFollow []weburl.URL
	second   []weburl.URL // other spellings of pages whose first spelling gave nothing
}

type state uint8

const (
	unknown state = iota
	noFollow
	refused
	taken
)

// New returns an empty Frontier.
func New(opts Options) *Frontier {
	f := &Frontier{opts: opts, states: map[weburl.URL]state{}}
	ranking := rank.Options{Site: opts.Site, Languages: opts.Languages, Admit: f.admit}
	if opts.Rank != nil {
		ranking.Hook = f.askCaller
	}
	f.pages = rank.New(ranking)
	return f
}

// Start gives the seed, on the origin where the site was found. The visit itself
// asks for that origin's home page first. It may call Start again with another origin.
func (f *Frontier) Start(seed weburl.URL) {
	f.seed = seed
	f.pages.SetSeed(seed)
}

// Next hands out the best URL, if any is left.
func (f *Frontier) Next(requestsLeft int) (Choice, bool) {
	for {
		c, ok := f.best(requestsLeft)
		if !ok {
			return Choice{}, false
		}
		if c.Sitemap && f.states[c.URL] != taken {
			f.states[c.URL] = taken
			f.sitemaps.asked++
			return c, true
		}
		if !c.Sitemap && f.Take(c.URL) {
			return c, true
		}
	}
}

// best removes the best URL from its list. It may have been asked for already.
func (f *Frontier) best(requestsLeft int) (_ Choice, ok bool) {
	if seed := f.seed; seed != "" {
		f.seed = ""
		c := f.respelled(seed)
		c.Seed = true
		return c, true
	}
	if len(f.second) > 0 {
		u := f.second[0]
		f.second = f.second[1:]
		return Choice{URL: u}, true
	}
	u, isPoor, ok := f.pages.Peek()
	// A sitemap is worth a request only if another request is left for a page that it lists.
	if (!ok || isPoor) && requestsLeft > 1 {
		if sitemap, isGuess := f.sitemaps.next(); sitemap != "" {
			return Choice{URL: f.spelling.origin(sitemap), Sitemap: true, Guess: isGuess}, true
		}
	}
	if !ok {
		return Choice{}, false
	}
	f.pages.Take(u)
	return f.respelled(u), true
}

func (f *Frontier) respelled(u weburl.URL) Choice {
	if better := f.spelling.apply(u); better != u && f.states[u] != taken {
		return Choice{URL: better, linked: u}
	}
	return Choice{URL: u}
}

// Take marks u as dealt with, and reports false if it already was. The visit
// calls it for the URLs that it comes to by itself, such as a redirect's target.
func (f *Frontier) Take(u weburl.URL) bool {
	if f.states[u] == taken {
		return false
	}
	f.states[u] = taken
	f.pages.Take(u)
	return true
}

// AddPage takes in the links of a page that was read. On a revisit it may be a
// remembered page, which has only its links to the other stored pages.
func (f *Frontier) AddPage(p *content.Page, isHome bool) {
	page := rank.Page{URL: p.URL, IsHome: isHome, Lang: p.Lang, NearEmpty: p.NearEmpty, Digest: p.Digest, Links: p.Links}
	for i := range p.Links {
		if u := weburl.URL(p.Links[i].URL); p.Links[i].NoFollow && f.states[u] == unknown && f.note(u, noFollow) {
			f.noFollow = append(f.noFollow, u)
		}
	}
	if !p.NoFollow {
		f.addRelated(p, &page)
	}
	f.pages.AddPage(&page)
	if isHome && p.NearEmpty {
		f.addSplashTarget(&page)
	}
}

// addRelated gives page the URLs that p has outside its links.
func (f *Frontier) addRelated(p *content.Page, page *rank.Page) {
	for _, alternate := range p.Alternates {
		if u := f.own(alternate.URL); u != "" {
			alternate.URL = string(u)
			page.Alternates = append(page.Alternates, alternate)
		}
	}
	for _, frame := range p.Frames {
		if u := f.own(frame); u != "" {
			page.Frames = append(page.Frames, u)
		}
	}
	page.Next = f.own(p.DelayedRefresh)
	if page.IsHome {
		f.sitemaps.home = p.URL
	}
	if page.IsHome && len(p.Feeds) > 0 {
		f.sitemaps.feed = f.own(p.Feeds[0])
	}
}

// addSplashTarget finds the site behind a home page that only leads to an index
// file. Elsewhere /index.php is taken to be / and is not asked for.
func (f *Frontier) addSplashTarget(home *rank.Page) {
	targets := home.Frames
	for _, link := range home.Links {
		if !link.NoFollow && (len(home.Links) == 1 || len(home.Links) <= 3 && !strings.Contains(link.URL, ".htm")) {
			targets = append(targets, weburl.URL(link.URL))
		}
	}
	for _, u := range targets {
		if u.Path() != home.URL.Path() && u.Path() != "/" && u.TwinKey() == home.URL.TwinKey() {
			f.second = append(f.second, u)
			return
		}
	}
}

// own returns an absolute URL in our spelling if it is on the site, or else "".
func (f *Frontier) own(href string) weburl.URL {
	if href == "" {
		return ""
	}
	if u, err := weburl.Clean(href); err == nil && content.IsOnSite(u.Host(), f.opts.Site) {
		return u
	}
	return ""
}

// NoteRedirect tells of each redirect within the site.
func (f *Frontier) NoteRedirect(from, to weburl.URL, permanent bool) {
	f.spelling.learn(from, to, permanent)
	f.pages.Moved(from, to)
}

// NoteFate tells what came of a choice in the end, and at which URL.
func (f *Frontier) NoteFate(c Choice, at weburl.URL, what fate.Fate) {
	if c.Sitemap {
		return
	}
	switch what {
	case fate.Stored:
		f.sitemaps.records++
		f.pages.Stored(c.URL)
	case fate.Duplicate, fate.Known:
		f.pages.Repeated(c.URL)
	case fate.NoIndex, fate.NotHTML, fate.LeftSite:
		f.pages.Wasted(c.URL)
	case fate.Missing, fate.BadRedirect, fate.OtherStatus:
		if !f.tryOtherSpelling(c, at) {
			f.pages.Wasted(c.URL)
		}
	case fate.Disallowed, fate.AllDisallowed, fate.RobotsFailed, fate.HostDown, fate.NoSuchHost, fate.NotConnected, fate.SkippedByCaller:
		f.tryOtherSpelling(c, at)
	}
}

// tryOtherSpelling queues another spelling of a URL that gave no page, such as /a
// for /a/, if some link used one. It reports whether it did.
func (f *Frontier) tryOtherSpelling(c Choice, at weburl.URL) bool {
	if at != c.URL { // it was redirected, so the spelling was not at fault
		return false
	}
	other := c.linked
	if other != "" {
		f.spelling.forget(c.linked, c.URL)
	} else {
		other = f.pages.Spare(c.URL)
	}
	if other == "" || f.states[other] == taken {
		return false
	}
	f.second = append(f.second, other)
	return true
}

// Left yields the URLs that were never handed out, and why.
func (f *Frontier) Left() iter.Seq2[weburl.URL, fate.Fate] {
	return func(yield func(weburl.URL, fate.Fate) bool) {
		for _, u := range f.noFollow {
			if f.states[u] == noFollow && !f.pages.Knows(u) && !yield(u, fate.NoFollow) {
				return
			}
		}
		for _, u := range f.second {
			if f.states[u] != taken && !yield(u, fate.NotReached) {
				return
			}
		}
		for u := range f.pages.Left() {
			if !yield(u, fate.NotReached) {
				return
			}
		}
	}
}

// admit reports whether a new URL may be queued, at a cost in bytes.
func (f *Frontier) admit(u weburl.URL, bytes int) bool {
	if f.states[u] >= refused {
		return false
	}
	why, unwanted := Unwanted(u)
	switch {
	case unwanted:
		f.note(u, refused)
		f.opts.Skip(u, why)
	case !f.opts.Memory.Take(bytes):
		f.opts.Skip(u, fate.OverLimit)
	default:
		return true
	}
	return false
}

func (f *Frontier) askCaller(u weburl.URL, text string, rank int) (newRank int, keep bool) {
	newRank, keep = f.opts.Rank(u, text, rank)
	if !keep {
		f.opts.Skip(u, fate.SkippedByCaller)
	}
	return newRank, keep
}

// note sets the state of u, and reports whether there was memory for that.
func (f *Frontier) note(u weburl.URL, s state) bool {
	if f.states[u] == unknown && !f.opts.Memory.Take(len(u)+overhead) {
		return false
	}
	f.states[u] = s
	return true
}
