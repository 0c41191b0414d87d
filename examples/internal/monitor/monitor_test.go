package monitor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/list"
)

func get(routes http.Handler, path string) string {
	w := httptest.NewRecorder()
	routes.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
	return fmt.Sprint(w.Code, " ", w.Body)
}

func expect(t *testing.T, m *Monitor, lines ...string) {
	t.Helper()
	metrics := get(m.Routes(), "/metrics")
	for _, line := range lines {
		if !strings.Contains(metrics, "\nlohibot_"+line+"\n") {
			t.Errorf("no lohibot_%s in\n%s", line, metrics)
		}
	}
}

func TestTheGaugesAreTheListsStatus(t *testing.T) {
	m := New()
	m.WatchList(t.Context(), func(context.Context) (list.Status, error) {
		return list.Status{Sites: 9, Due: 4, OldestDue: time.Minute, Undelivered: 2, Outcomes: map[crawler.Outcome]int{crawler.Completed: 5, crawler.OptedOut: 1}}, nil
	})
	expect(t, m, "sites 9", "sites_due 4", "oldest_due_seconds 60", "undelivered_results 2", `site_outcomes{outcome="completed"} 5`, `site_outcomes{outcome="`+string(crawler.OptedOut)+`"} 1`)
}

func TestALongListMakesNoScrapeSlowAndIsCountedSeldom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const countTakes, hours = 20 * time.Second, 2
		var counts atomic.Int64
		m := New()
		m.WatchList(t.Context(), func(context.Context) (list.Status, error) {
			time.Sleep(countTakes)
			return list.Status{Sites: int(counts.Add(1))}, nil
		})
		if metrics := get(m.Routes(), "/metrics"); strings.Contains(metrics, "lohibot_sites") {
			t.Error("a list that has not been counted passes for an empty one")
		}
		for range hours * 60 {
			start := time.Now()
			if get(m.Routes(), "/metrics"); time.Since(start) > time.Second {
				t.Fatalf("a scrape took %v", time.Since(start))
			}
			time.Sleep(time.Minute)
		}
		if n := counts.Load(); n < 2 || time.Duration(n-1)*countTakes > hours*time.Hour/50 {
			t.Errorf("the list was counted %d times", n)
		}
		expect(t, m, fmt.Sprint("sites ", counts.Load()))
	})
}

func TestGaugesOutlastAnOutageAndShowTheirAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var sites atomic.Int64
		m := New()
		m.WatchList(t.Context(), func(context.Context) (list.Status, error) {
			if sites.Load() == 0 {
				time.Sleep(2 * time.Minute)
				return list.Status{}, errors.New("timed out")
			}
			return list.Status{Sites: int(sites.Load())}, nil
		})
		sites.Store(1)
		expect(t, m, "sites 1", "list_count_age_seconds 0")
		sites.Store(0)
		time.Sleep(time.Minute)
		expect(t, m, "sites 1", "list_count_age_seconds 61")
		time.Sleep(3 * time.Minute)
		sites.Store(2)
		expect(t, m, "sites 2", "list_count_age_seconds 0")
	})
}

func TestHealth(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		well := Check{Test: func(context.Context) error { return nil }}
		hangs := Check{Failure: "no index", Test: func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() }}
		spare := Check{Failure: "no database", IsOptional: true, Test: func(context.Context) error { return errors.New("secret") }}
		for want, checks := range map[string][]Check{
			"200 ok\n":                    {well},
			"200 degraded: no database\n": {well, spare},
			"503 no index\n":              {hangs, spare},
		} {
			if got := get(New().Routes(checks...), "/healthz"); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}
