//go:build unix

package fleet

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/internal/pgtest"
	"github.com/lohisoft/lohibot/politeness"
	"github.com/lohisoft/lohibot/verify"
)

// These tests run on the real clock, which PostgreSQL has. They wait for
// conditions, and move the rows' times to skip ahead.

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const delay = 5 * time.Millisecond

// A rig is a fleet on a database and a web of its own, and the sink of its workers.
type rig struct {
	*testing.T
	*Fleet
	url string
	web *crawlertest.Web
	cfg Config

	mu      sync.Mutex
	results []*crawler.Result
	refuse  func(context.Context, *crawler.Result) error
}

func newRig(t *testing.T, seeds ...string) *rig {
	t.Parallel()
	return newRigAt(t, pgtest.Database(t), seeds...)
}

func newRigAt(t *testing.T, url string, seeds ...string) *rig {
	r := &rig{T: t, url: url, web: crawlertest.NewWeb()}
	t.Cleanup(r.web.Close)
	var err error
	r.Fleet, err = Open(t.Context(), url)
	r.must(err)
	t.Cleanup(r.Close)
	r.must(r.Migrate(t.Context()))
	r.add(seeds...)
	r.cfg = Config{
		Name: "one", Lease: 20 * time.Second,
		Crawler: crawler.Config{Bot: verify.LohiSoftBot(), Network: r.web.Network(), Limits: politeness.Limits{Delay: delay}},
	}
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) want(what, got, want string) {
	r.Helper()
	if got != want {
		r.Errorf("%s:\n got %s\nwant %s", what, got, want)
	}
}

func (r *rig) add(seeds ...string) {
	r.Helper()
	_, err := r.Add(r.Context(), crawler.Seeds(seeds...))
	r.must(err)
}

func (r *rig) sql(script string) { r.Helper(); pgtest.Exec(r, r.url, script) }

func (r *rig) Put(ctx context.Context, result *crawler.Result) error {
	if r.refuse != nil {
		if err := r.refuse(ctx, result); err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.results = append(r.results, result)
	return nil
}

// work starts a worker, which stop or the test's end stops.
func (r *rig) work() (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	cfg := r.cfg
	var working sync.WaitGroup
	working.Go(func() {
		if err := r.Work(ctx, cfg, r); err != nil {
			r.Error(err)
		}
	})
	stop = func() {
		cancel()
		working.Wait()
	}
	r.Cleanup(stop)
	return stop
}

func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	for limit := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			r.Fatalf("waited in vain for %s; the sink has %s", what, r.delivered(0))
		}
	}
}

// delivered waits for n results and describes them, sorted.
func (r *rig) delivered(n int) string {
	r.Helper()
	var all []string
	r.until(fmt.Sprint(n, " results"), func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		all = nil
		for _, x := range r.results {
			all = append(all, fmt.Sprintf("%s %s pages:%d replace:%t purge:%v", x.Site, x.Outcome, len(x.Records), x.Replace, x.Purge))
		}
		return len(all) >= n
	})
	slices.Sort(all)
	return strings.Join(all, " | ")
}

// asked counts a host's requests besides robots.txt.
func (r *rig) asked(host string) (n int) {
	for _, req := range r.web.Requests() {
		if req.Host == host && req.Path != "/robots.txt" {
			n++
		}
	}
	return n
}

func (r *rig) history(site string) History {
	r.Helper()
	h, err := r.History(r.Context(), site)
	r.must(err)
	return h
}

// hold makes the first request for a page wait until release is called.
func (r *rig) hold(pattern string) (arrived <-chan struct{}, release func()) {
	here, released := make(chan struct{}), make(chan struct{})
	r.web.Handle(pattern, crawlertest.Once(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		close(here)
		select {
		case <-released:
		case <-req.Context().Done():
		}
		crawlertest.Page().ServeHTTP(w, req)
	}), crawlertest.Page()))
	return here, func() { close(released) }
}

func bigSite() http.Handler {
	var links []string
	for i := range 40 {
		links = append(links, fmt.Sprint("/", i))
	}
	return crawlertest.Page(links...)
}

func redirect(to string) http.Handler { return http.RedirectHandler(to, http.StatusMovedPermanently) }
