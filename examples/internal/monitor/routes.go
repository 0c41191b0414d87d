package monitor

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// A Check is one thing that /healthz looks at.
type Check struct {
	Test func(context.Context) error

	// Failure is said in place of the error, which may name what the public should not see.
	Failure string

	// IsOptional says that the program serves on without it. The status
	// then stays 200, so that no load balancer takes the program away.
	IsOptional bool
}

// Routes serves /metrics and /healthz. The first check that fails gives the answer, so put the optional ones last.
func (m *Monitor) Routes(checks ...Check) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		w.Header().Set("Cache-Control", "no-store")
		for _, check := range checks {
			switch {
			case check.Test(ctx) == nil:
				continue
			case check.IsOptional:
				fmt.Fprintln(w, "degraded:", check.Failure)
			default:
				http.Error(w, check.Failure, http.StatusServiceUnavailable)
			}
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}
