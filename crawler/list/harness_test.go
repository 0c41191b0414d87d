//go:build unix

package list_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/crawler/list"
	"github.com/lohisoft/lohibot/examples/pgtest"
	"github.com/lohisoft/lohibot/politeness"
	"github.com/lohisoft/lohibot/verify"
)

// This is the conformance suite of packages solo and fleet: each test runs on
// both, through their public methods. The tests use the real clock, which
// PostgreSQL has. They wait for conditions, and move the rows' times to skip ahead.
// No test may fail because the machine is slow, so leases are long.

var patience = flag.Duration("patience", 4*time.Minute, "how long a test waits for anything")

func TestMain(m *testing.M) {
	_ = flag.Set("test.parallel", "6") // they mostly wait; the command line overrules this
	os.Exit(pgtest.Main(m))
}

const (
	delay = 5 * time.Millisecond
	day   = 24 * time.Hour
	week  = 7 * day
)

// A rig is a list with a web of its own, and the sink of its workers.
type rig struct {
	testing.TB
	*backend
	web *crawlertest.Web
	cfg list.Config

	mu      sync.Mutex
	results []*crawler.Result
	log     strings.Builder
	refuse  func(context.Context, *crawler.Result) error
}

func onBothLists(t *testing.T, test func(r *rig)) {
	t.Parallel()
	t.Run("solo", func(t *testing.T) {
		t.Parallel()
		test(newRig(t, openSolo(t)))
	})
	t.Run("fleet", func(t *testing.T) {
		t.Parallel()
		test(newRig(t, openFleet(t, pgtest.Database(t))))
	})
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
}

func newRig(tb testing.TB, b *backend) *rig {
	r := &rig{TB: tb, backend: b, web: crawlertest.NewWeb()}
	tb.Cleanup(r.web.Close)
	r.cfg = list.Config{
		Name: "one", Lease: 10 * time.Minute, Grace: time.Minute,
		Crawler: crawler.Config{Bot: verify.LohiSoftBot(), Network: r.web.Network(), Limits: politeness.Limits{Delay: delay}, RequestTimeout: 10 * time.Minute},
	}
	r.cfg.Crawler.Logger = slog.New(slog.NewTextHandler(r, nil))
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

// skip makes all that the list has stored seem longer ago.
func (r *rig) skip(d time.Duration) {
	r.Helper()
	var changes []string
	for _, column := range []string{"due_at", "wake_at", "lease_until", "resets_at", "not_before", "first_failed", "last_failed"} {
		changes = append(changes, fmt.Sprintf("%[1]s = CASE WHEN %[1]s > %[2]s THEN %[1]s - %[3]s ELSE %[1]s END", column, r.in(-3650*day), r.span(d)))
	}
	r.sql("UPDATE lohibot.totals SET answered_at = answered_at - " + r.span(d) + "; UPDATE lohibot.sites SET " + strings.Join(changes, ", "))
}

// passWeeks lets time pass a week at a time, and the worker do what falls due.
func (r *rig) passWeeks(n int) {
	for range n {
		r.skip(week)
		r.settle()
	}
}

// settle waits until nothing is due or under way.
func (r *rig) settle() {
	r.Helper()
	r.until("the list to be idle", func() bool {
		s := r.status()
		return s.Due+s.Visiting+s.Undelivered == 0
	})
}

func (r *rig) status() list.Status {
	r.Helper()
	s, err := r.Status(r.Context())
	r.must(err)
	return s
}

// accepted returns the results that the sink has, in order.
func (r *rig) accepted() []*crawler.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.results)
}

// last returns a site's latest result, or an empty one.
func (r *rig) last(site string) *crawler.Result {
	for _, result := range slices.Backward(r.accepted()) {
		if result.Site == site {
			return result
		}
	}
	return new(crawler.Result)
}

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

// refuseTwice makes the sink return an error, then panic, and then work.
func (r *rig) refuseTwice() (tries *atomic.Int64) {
	tries = new(atomic.Int64)
	r.refuse = func(context.Context, *crawler.Result) error {
		switch tries.Add(1) {
		case 1:
			return errors.New("down")
		case 2:
			panic("oops")
		}
		return nil
	}
	return tries
}

// hurried is delivered, with no wait between two tries of a result.
func (r *rig) hurried(n int) string {
	r.Helper()
	r.until(fmt.Sprint(n, " results"), func() bool {
		r.sql(r.retryNow)
		return len(r.accepted()) >= n
	})
	return r.delivered(n)
}

// Write takes the workers' log.
func (r *rig) Write(line []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.log.Write(line)
}

// logged counts how often the log has text.
func (r *rig) logged(text string) int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return strings.Count(r.log.String(), text)
}

// work starts a worker, which stop or the test's end stops.
func (r *rig) work() (stop func()) {
	cfg := r.cfg
	return r.start(func(ctx context.Context) error { return r.Work(ctx, cfg, r) })
}

func (r *rig) start(job func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(r.Context())
	var working sync.WaitGroup
	working.Go(func() {
		if err := job(ctx); err != nil {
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

// workWithRival also starts a second worker, if the list can have one.
func (r *rig) workWithRival() {
	r.work()
	if r.isShared {
		r.work()
	}
}

func (r *rig) until(what string, holds func() bool) {
	r.Helper()
	for limit := time.Now().Add(*patience); !holds(); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(limit) {
			r.Fatalf("waited in vain for %s; the sink has %s, and the log:\n%.5000s", what, r.delivered(0), &r.log)
		}
	}
}

// delivered waits for n results and describes them, sorted.
func (r *rig) delivered(n int) string {
	r.Helper()
	r.until(fmt.Sprint(n, " results"), func() bool { return len(r.accepted()) >= n })
	var all []string
	for _, x := range r.accepted() {
		all = append(all, fmt.Sprintf("%s %s pages:%d replace:%t purge:%v", x.Site, x.Outcome, len(x.Records), x.Replace, x.Purge))
	}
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

func (r *rig) history(site string) list.History {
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
