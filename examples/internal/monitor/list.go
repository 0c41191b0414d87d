package monitor

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/lohisoft/lohibot/crawler/list"
)

const (
	// Counting reads the whole list, so each count is followed by a rest that is restFactor times as long.
	restFactor = 50

	// countWait is how long a scrape waits for a new count, before it takes the last one.
	countWait = time.Second
)

// WatchList adds the gauges of a crawl list. It calls count, which is a
// [list.List.Status], only when it is scraped, and with ctx.
func (m *Monitor) WatchList(ctx context.Context, count func(context.Context) (list.Status, error)) {
	m.registry.MustRegister(&listGauges{count: func() (list.Status, error) { return count(ctx) }})
}

type listGauges struct {
	count func() (list.Status, error)

	mu        sync.Mutex
	status    list.Status
	counted   time.Time     // zero until a count has succeeded
	counting  chan struct{} // closed when the running count ends; nil if none runs
	restUntil time.Time
}

// Describe sends nothing, as there are no gauges until the list has been counted.
func (*listGauges) Describe(chan<- *prometheus.Desc) {}

func (g *listGauges) Collect(metrics chan<- prometheus.Metric) {
	s, counted := g.latest()
	if counted.IsZero() {
		return
	}
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue, value)
	}
	gauge("lohibot_list_count_age_seconds", "Time since the list was counted for these gauges.", time.Since(counted).Seconds(), nil)
	gauge("lohibot_sites", "Sites on the list.", float64(s.Sites), nil)
	gauge("lohibot_sites_due", "Sites that wait for a worker.", float64(s.Due), nil)
	gauge("lohibot_oldest_due_seconds", "How long the site that has been due the longest has waited.", s.OldestDue.Seconds(), nil)
	gauge("lohibot_undelivered_results", "Results and purges that no store has accepted yet.", float64(s.Undelivered), nil)
	for outcome, sites := range s.Outcomes {
		gauge("lohibot_site_outcomes", "Sites by how their last visit ended.", float64(sites), prometheus.Labels{"outcome": string(outcome)})
	}
}

func (g *listGauges) latest() (list.Status, time.Time) {
	g.mu.Lock()
	if g.counting == nil && !time.Now().Before(g.restUntil) {
		g.counting = make(chan struct{})
		go g.recount()
	}
	counting := g.counting
	g.mu.Unlock()
	if counting != nil {
		select {
		case <-counting:
		case <-time.After(countWait):
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.status, g.counted
}

func (g *listGauges) recount() {
	start := time.Now()
	status, err := g.count()
	rest := restFactor * time.Since(start)
	g.mu.Lock()
	defer g.mu.Unlock()
	if err == nil {
		g.status, g.counted = status, time.Now()
	} else {
		rest = min(rest, time.Minute) // it may only have waited for a database that is down
	}
	close(g.counting)
	g.counting, g.restUntil = nil, time.Now().Add(rest)
}
