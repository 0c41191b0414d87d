package main

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// metrics are this worker's counters, in Prometheus's text format.
type metrics struct {
	mu     sync.Mutex
	series map[counter]map[string]float64 // by label value
}

type counter struct{ name, label, help string }

var (
	requests    = counter{"lohibot_requests_total", "status", "Requests by class of status; none is a network error."}
	seconds     = counter{"lohibot_request_seconds_total", "", "Time spent in requests."}
	skips       = counter{"lohibot_skips_total", "reason", "URLs that gave no record."}
	results     = counter{"lohibot_results_total", "outcome", "Results stored."}
	records     = counter{"lohibot_records_total", "", "Records stored."}
	sinkErrors  = counter{"lohibot_sink_errors_total", "", "Results that the store refused."}
	allCounters = []counter{requests, seconds, skips, results, records, sinkErrors}
)

func newMetrics() *metrics {
	m := &metrics{series: map[counter]map[string]float64{}}
	for _, c := range allCounters {
		if m.series[c] = map[string]float64{}; c.label == "" {
			m.series[c][""] = 0
		}
	}
	return m
}

func (m *metrics) add(c counter, label string, n float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.series[c][label] += n
}

func (m *metrics) observe(_ context.Context, e crawler.Event) {
	switch e.Kind {
	case crawler.Requested:
		class := "none"
		if e.Status > 0 {
			class = fmt.Sprintf("%dxx", e.Status/100)
		}
		m.add(requests, class, 1)
		m.add(seconds, "", e.Elapsed.Seconds())
	case crawler.Skipped:
		m.add(skips, string(e.Reason), 1)
	}
}

func (m *metrics) counting(sink crawler.Sink) crawler.Sink {
	return crawler.SinkFunc(func(ctx context.Context, r *crawler.Result) error {
		if err := sink.Put(ctx, r); err != nil {
			m.add(sinkErrors, "", 1)
			return err
		}
		m.add(results, string(r.Outcome), 1)
		m.add(records, "", float64(len(r.Records)))
		return nil
	})
}

func (m *metrics) String() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var b strings.Builder
	for _, c := range allCounters {
		fmt.Fprintf(&b, "# HELP %s %s\n# TYPE %[1]s counter\n", c.name, c.help)
		for _, value := range slices.Sorted(maps.Keys(m.series[c])) {
			labels := ""
			if c.label != "" {
				labels = fmt.Sprintf("{%s=%q}", c.label, value)
			}
			fmt.Fprintf(&b, "%s%s %g\n", c.name, labels, m.series[c][value])
		}
	}
	return b.String()
}

func (m *metrics) routes(ping func(context.Context) error) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
		fmt.Fprint(w, m)
	})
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
