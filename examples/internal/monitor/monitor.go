// Package monitor is the /metrics and /healthz that the lasting examples share.
// docs/production.md in the repository lists the metrics.
package monitor

import (
	"context"
	"fmt"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/lohisoft/lohibot/crawler"
)

// A Monitor holds one process's metrics.
type Monitor struct {
	registry                     *prometheus.Registry
	requests, skips, results     *prometheus.CounterVec
	seconds, records, sinkErrors prometheus.Counter
}

// New returns a Monitor whose counters are zero.
func New() *Monitor {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &Monitor{
		registry:   registry,
		requests:   counter("lohibot_requests_total", "Requests by class of status; none is a network error.", "status"),
		skips:      counter("lohibot_skips_total", "URLs that gave no record.", "reason"),
		results:    counter("lohibot_results_total", "Results stored.", "outcome"),
		seconds:    counter("lohibot_request_seconds_total", "Time spent in requests.").WithLabelValues(),
		records:    counter("lohibot_records_total", "Records stored.").WithLabelValues(),
		sinkErrors: counter("lohibot_sink_errors_total", "Results that the store refused.").WithLabelValues(),
	}
}

// Observe counts a crawl's requests and skips. It is for [crawler.Config.Observe].
func (m *Monitor) Observe(_ context.Context, e crawler.Event) {
	switch e.Kind {
	case crawler.Requested:
		class := "none"
		if e.Status > 0 {
			class = fmt.Sprintf("%dxx", e.Status/100)
		}
		m.requests.WithLabelValues(class).Inc()
		m.seconds.Add(e.Elapsed.Seconds())
	case crawler.Skipped:
		m.skips.WithLabelValues(string(e.Reason)).Inc()
	}
}

// Counting returns sink, with what it stores and refuses counted.
func (m *Monitor) Counting(sink crawler.Sink) crawler.Sink {
	return crawler.SinkFunc(func(ctx context.Context, r *crawler.Result) error {
		if err := sink.Put(ctx, r); err != nil {
			m.sinkErrors.Inc()
			return err
		}
		m.results.WithLabelValues(string(r.Outcome)).Inc()
		m.records.Add(float64(len(r.Records)))
		return nil
	})
}

// Gauge adds a gauge. Each scrape calls value, so it must be quick.
func (m *Monitor) Gauge(name, help string, value func() float64) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value)
}
