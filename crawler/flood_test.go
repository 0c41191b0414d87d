package crawler_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// TestSitesThatDripLargeBodiesShareABound has more of them than the shared memory holds.
func TestSitesThatDripLargeBodiesShareABound(t *testing.T) {
	skipIfShort(t)
	const greedySites, bound = 70, 96 << 20
	var held, most atomic.Int64
	large := []byte(strings.Repeat("<p>Tea</p>", 190_000))
	dripping := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if _, err := w.Write(large); err != nil {
			return
		}
		most.Store(max(most.Load(), held.Add(int64(len(large))))) // the crawler has taken it in
		defer held.Add(-int64(len(large)))
		<-r.Context().Done()
	})
	web := routes{"*/": dripping, "/": slow(100*time.Millisecond, page("/large")), "/large": html(string(large[:1_000_000]))}
	inWorld(t, web, func(w *world) {
		w.cfg.Budget = 2
		for _, r := range w.run(append(numbered("http://s%d.test", greedySites), "a.test")...) {
			if r.Site == "a.test" {
				w.want("the ordinary site", summary(r), "completed replace / /large")
			} else {
				w.want(r.Site, fmt.Sprint(r.Outcome, r.Replace), "unavailablefalse")
			}
		}
		if most.Load() > bound+greedySites*64<<10 || most.Load() < bound/2 {
			w.Errorf("%d MiB were held at once", most.Load()>>20)
		}
	})
}
