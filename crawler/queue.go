package crawler

import (
	"iter"
	"slices"

	"github.com/lohisoft/lohibot/crawler/internal/coverage"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/frontier"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A task is a URL to ask for, and how the visit came to it.
type task struct {
	chain
	choice  frontier.Choice // what it was at first, before any redirect
	home    bool
	retried bool
}

func newTask(c frontier.Choice) task { return task{chain: chain{URL: c.URL}, choice: c} }

func (t task) step(f fate.Fate, detail error) coverage.Step {
	return coverage.Step{
		URL: t.URL, Fate: f, Err: detail, Via: t.Via, Temporary: t.Temporary,
		Home: t.home, Seed: t.choice.Seed, Sitemap: t.choice.Sitemap,
	}
}

// lastOnSite returns the URL to report for a task that ended with f.
func (t task) lastOnSite(f fate.Fate) weburl.URL {
	if f == fate.LeftSite {
		return t.Via[len(t.Via)-1]
	}
	return t.URL
}

// forTroubles is how many requests are set aside for troubles: URLs that have cut an earlier visit
// short. More would be wasted, as three walls in a row end this visit too.
const forTroubles = 3

// A queue puts a visit's tasks in order: the home page, then what the frontier
// chooses and the remembered pages as the plan's scope says, then the second
// tries, and last the URLs that have ended a visit before.
type queue struct {
	plan     *revisit.Plan
	frontier *frontier.Frontier
	home     weburl.URL // "" once it has been handed out
	later    []task     // second tries, and the sitemaps that wait for them
	troubles []task
	current  task // the last one that was handed out, but for the home page

	resumed bool // the frontier knows what the visits that this one continues have read
	ranOut  bool // only second tries and troubles were left when the queue was last asked
}

// A room is what a visit may still ask for.
type room struct {
	requests   int // that may still be sent
	share      int // what is left of one budget, once the visits that this one continues are counted too
	homeIsShut bool
}

// start queues the home page of the seed's origin, and the seed.
func (q *queue) start(seed weburl.URL) {
	q.home = seed.Root()
	q.frontier.Start(seed)
}

func (q *queue) next(r room) (task, bool) {
	if q.home != "" {
		t := newTask(frontier.Choice{URL: q.home, Seed: true})
		t.home, q.home = true, ""
		q.frontier.Take(t.URL)
		return t, true
	}
	if len(q.later) > 0 && q.later[0].home { // all else depends on it
		return q.nextOfLater()
	}
	q.resume()
	t, ok := q.nextOfPages(r)
	q.current = t
	return t, ok
}

func (q *queue) nextOfPages(r room) (task, bool) {
	for {
		choice, ok := q.choose(r)
		q.ranOut = !ok
		switch {
		case !ok:
			return q.nextOfLater()
		case choice.Sitemap && r.homeIsShut:
		case q.plan.Trouble(choice.URL) >= 0:
			q.troubles = append(q.troubles, newTask(choice))
			slices.SortStableFunc(q.troubles, func(a, b task) int { return q.plan.Trouble(a.URL) - q.plan.Trouble(b.URL) })
		case q.resumed && q.plan.IsSettled(choice.URL):
		case !choice.Sitemap:
			return newTask(choice), true
		case r.requests > len(q.later)+1: // fetch a sitemap only after the second tries, and if requests are left for its pages
			q.later = append(q.later, newTask(choice))
			return q.nextOfLater()
		}
	}
}

// resume gives the frontier the pages that the continued visits have read. It waits until the site
// has served a page, so that remembered links are not used to get round a wall.
func (q *queue) resume() {
	if q.resumed || q.plan.SpentBefore() == 0 || !q.plan.HasRead() {
		return
	}
	q.resumed = true
	for _, u := range q.plan.Unseen() {
		if page := q.plan.Recall(u); page != nil && q.plan.IsSettled(u) && q.frontier.Take(u) {
			q.frontier.AddPage(page, false)
			q.frontier.NoteFate(frontier.Choice{URL: u}, u, fate.Stored)
		}
	}
}

func (q *queue) choose(r room) (frontier.Choice, bool) {
	// If the home page is walled or down, do not get round it with remembered URLs.
	if !r.homeIsShut {
		if u, ok := q.plan.NextUrgent(q.frontier.Take); ok {
			return frontier.Choice{URL: u}, true
		}
	}
	share := r.share - min(len(q.troubles), forTroubles)
	if share <= 0 {
		return frontier.Choice{}, false
	}
	scope, requests := q.plan.Scope(), min(share, r.requests)
	if scope >= revisit.ChooseAnew || r.homeIsShut {
		if choice, ok := q.frontier.Next(requests); ok || r.homeIsShut {
			return choice, ok
		}
	}
	if u, ok := q.plan.Next(q.frontier.Take); ok {
		return frontier.Choice{URL: u}, true
	}
	if scope == revisit.AllKnown {
		return q.frontier.Next(requests)
	}
	return frontier.Choice{}, false
}

func (q *queue) nextOfLater() (t task, ok bool) {
	switch {
	case len(q.later) > 0:
		t, q.later = q.later[0], q.later[1:]
	case len(q.troubles) > 0:
		t, q.troubles = q.troubles[0], q.troubles[1:]
	default:
		return task{}, false
	}
	return t, true
}

// retry queues a task that failed for one more try.
func (q *queue) retry(t task) {
	t.retried = true
	if q.plan.Trouble(t.choice.URL) >= 0 && !t.home {
		q.troubles = append(q.troubles, t)
	} else {
		q.later = append(q.later, t)
	}
}

// isFinished reports whether the choice of pages has come to its end.
func (q *queue) isFinished(r room) bool { return q.plan.HasRead() && (q.ranOut || r.share <= 0) }

// wanted takes the URLs that the visit has chosen and not asked for, and then up
// to n that it would have chosen next.
func (q *queue) wanted(n int) (urls []weburl.URL) {
	for _, t := range slices.Concat([]task{q.current}, q.troubles) {
		if t.URL != "" && !t.choice.Sitemap {
			urls = append(urls, t.choice.URL)
		}
	}
	for range n {
		choice, ok := q.frontier.Next(1) // with one request left, it chooses no sitemap
		if !ok {
			break
		}
		urls = append(urls, choice.URL)
	}
	return urls
}

// left yields the URLs that the visit did not get to, and why.
func (q *queue) left() iter.Seq2[weburl.URL, fate.Fate] {
	return func(yield func(weburl.URL, fate.Fate) bool) {
		for _, t := range slices.Concat(q.later, q.troubles) {
			if t.retried && !yield(t.URL, fate.Failed) || !t.retried && !t.choice.Sitemap && !yield(t.URL, fate.NotReached) {
				return
			}
		}
		q.frontier.Left()(yield)
	}
}
