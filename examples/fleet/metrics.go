package main

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/lohisoft/lohibot/crawler"
)

// metrics are this worker's counters.
type metrics struct {
	registry                     *prometheus.Registry
	requests, skips, results     *prometheus.CounterVec
	seconds, records, sinkErrors prometheus.Counter
}

func newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	return &metrics{
		registry:   registry,
		requests:   counter("lohibot_requests_total", "Requests by class of status; none is a network error.", "status"),
		skips:      counter("lohibot_skips_total", "URLs that gave no record.", "reason"),
		results:    counter("lohibot_results_total", "Results stored.", "outcome"),
		seconds:    counter("lohibot_request_seconds_total", "Time spent in requests.").WithLabelValues(),
		records:    counter("lohibot_records_total", "Records stored.").WithLabelValues(),
		sinkErrors: counter("lohibot_sink_errors_total", "Results that the store refused.").WithLabelValues(),
	}
}

func (m *metrics) observe(_ context.Context, e crawler.Event) {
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

// counting returns sink, with what it stores and refuses counted.
func (m *metrics) counting(sink crawler.Sink) crawler.Sink {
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

func (m *metrics) routes(ping func(context.Context) error) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		if ping(ctx) != nil {
			http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}
