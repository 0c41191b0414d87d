package crawler

import (
	"iter"

	"github.com/lohisoft/lohibot/crawler/internal/coverage"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/frontier"
	"github.com/lohisoft/lohibot/crawler/internal/redirect"
	"github.com/lohisoft/lohibot/crawler/internal/revisit"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A task is a URL to ask for, and how the visit came to it.
type task struct {
	redirect.Chain
	choice  frontier.Choice // what it was at first, before any redirect
	home    bool
	retried bool
}

func newTask(c frontier.Choice) task { return task{Chain: redirect.Chain{URL: c.URL}, choice: c} }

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

// A queue puts a visit's tasks in order: the home page, then what the frontier
// chooses and the remembered pages as the plan's scope says, then the second tries.
type queue struct {
	plan     *revisit.Plan
	frontier *frontier.Frontier
	home     weburl.URL // "" once it has been handed out
	later    []task     // second tries, and the sitemaps that wait for them
}

// start queues the home page of the seed's origin, and the seed.
func (q *queue) start(seed weburl.URL) {
	q.home = seed.Root()
	q.frontier.Start(seed)
}

func (q *queue) next(requestsLeft int, homeIsShut bool) (task, bool) {
	if q.home != "" {
		t := newTask(frontier.Choice{URL: q.home, Seed: true})
		t.home, q.home = true, ""
		q.frontier.Take(t.URL)
		return t, true
	}
	if len(q.later) > 0 && q.later[0].home { // all else depends on it
		return q.nextOfLater()
	}
	for {
		choice, ok := q.choose(requestsLeft, homeIsShut)
		switch {
		case !ok:
			return q.nextOfLater()
		case !choice.Sitemap:
			return newTask(choice), true
		case !homeIsShut && requestsLeft > len(q.later)+1: // a page that is known comes before a list of more
			q.later = append(q.later, newTask(choice))
			return q.nextOfLater()
		}
	}
}

func (q *queue) choose(requestsLeft int, homeIsShut bool) (frontier.Choice, bool) {
	scope := q.plan.Scope()
	if scope >= revisit.ChooseAnew || homeIsShut {
		// Like a sitemap, the memory is no way round a home page that is walled or down.
		if choice, ok := q.frontier.Next(requestsLeft); ok || homeIsShut {
			return choice, ok
		}
	}
	if u, ok := q.plan.Next(q.frontier.Take); ok {
		return frontier.Choice{URL: u}, true
	}
	if scope == revisit.AllKnown {
		return q.frontier.Next(requestsLeft)
	}
	return frontier.Choice{}, false
}

func (q *queue) nextOfLater() (task, bool) {
	if len(q.later) == 0 {
		return task{}, false
	}
	t := q.later[0]
	q.later = q.later[1:]
	return t, true
}

// retry queues a task that failed for one more try.
func (q *queue) retry(t task) {
	t.retried = true
	q.later = append(q.later, t)
}

// left yields the URLs that the visit did not get to, and why.
func (q *queue) left() iter.Seq2[weburl.URL, fate.Fate] {
	return func(yield func(weburl.URL, fate.Fate) bool) {
		for _, t := range q.later {
			if t.retried && !yield(t.URL, fate.Failed) {
				return
			}
		}
		q.frontier.Left()(yield)
	}
}
