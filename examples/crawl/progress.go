package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/crawler"
)

// A progress counts what happens. On a terminal it keeps a live line at the bottom.
type progress struct {
	stderr io.Writer
	live   bool
	start  time.Time

	mu              sync.Mutex
	requests, pages int
	outcomes        counts[crawler.Outcome]
	skips, dropped  counts[crawler.Reason]
	failures        []string // the first few
	putOff          later    // visits that a resume would make again
	metPrivate      bool     // a site had only private addresses
}

const maxFailuresShown = 5

func newProgress(stderr io.Writer) *progress {
	return &progress{
		stderr: stderr, live: isTerminal(stderr), start: time.Now(),
		outcomes: counts[crawler.Outcome]{}, skips: counts[crawler.Reason]{}, dropped: counts[crawler.Reason]{},
	}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

// logger shows the crawler's warnings, such as that the network is down.
func (p *progress) logger() *slog.Logger {
	return slog.New(withoutSeeds{slog.NewTextHandler(p.above(p.stderr), &slog.HandlerOptions{Level: slog.LevelWarn})})
}

// withoutSeeds drops the crawler's log lines about bad seeds, since progress.observe
// reports them better.
type withoutSeeds struct{ slog.Handler }

func (h withoutSeeds) Handle(ctx context.Context, r slog.Record) error {
	if r.Message == string(crawler.SeedDropped) {
		return nil
	}
	return h.Handler.Handle(ctx, r)
}

func (p *progress) observe(e crawler.Event) {
	if e.Reason == crawler.ReasonBadSeed {
		p.say(fmt.Sprintf("crawl: skipped %v", e.Err))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch e.Kind {
	case crawler.Requested:
		p.requests++
	case crawler.Skipped:
		p.skips[e.Reason]++
	case crawler.SeedDropped:
		p.dropped[e.Reason]++
	}
}

func (p *progress) stored(r *crawler.Result, isPutOff bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.outcomes[r.Outcome]++
	p.pages += len(r.Records)
	if isPutOff {
		p.putOff.add(r.NotBefore)
	}
	p.metPrivate = p.metPrivate || errors.Is(r.Err, crawler.ErrPrivateAddress)
	if r.Err != nil && len(r.Records) == 0 && len(p.failures) < maxFailuresShown {
		// Quoted, because the text may be the server's.
		p.failures = append(p.failures, fmt.Sprintf("%s: %s: %.200q", r.Site, r.Outcome, r.Err.Error()))
	}
}

// show draws the live line, and answers the first Ctrl-C, until stop is called.
func (p *progress) show(finishing context.Context) (stop func()) {
	done := make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		for tick, interrupted := time.Tick(200*time.Millisecond), finishing.Done(); ; {
			select {
			case <-done:
				return
			case <-interrupted:
				interrupted = nil
				p.say("Letting the open visits finish. Interrupt again to discard their pages.")
			case <-tick:
				p.draw()
			}
		}
	})
	return func() {
		close(done)
		showing.Wait()
	}
}

func (p *progress) draw() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.live {
		fmt.Fprintf(p.stderr, "\r\x1b[K%v  sites done: %d  pages: %d  requests: %d", time.Since(p.start).Round(time.Second), p.outcomes.total(), p.pages, p.requests)
	}
}

func (p *progress) say(line string) { fmt.Fprintln(p.above(p.stderr), line) }

// above returns a writer that first clears the live line, if w shares a screen with it.
func (p *progress) above(w io.Writer) io.Writer {
	if w != p.stderr && !isTerminal(w) {
		return w
	}
	return writerFunc(func(b []byte) (int, error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.live {
			fmt.Fprint(p.stderr, "\r\x1b[K")
		}
		return w.Write(b)
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(b []byte) (int, error) { return f(b) }

// summarize is called when the crawl has ended.
func (p *progress) summarize() {
	p.say(fmt.Sprintf("sites:    %v", p.outcomes))
	p.say(fmt.Sprintf("pages:    %d, from %d requests in %v", p.pages, p.requests, time.Since(p.start).Round(100*time.Millisecond)))
	p.say(fmt.Sprintf("skipped:  %v", p.skips))
	if n := p.dropped[crawler.ReasonNotAdmitted]; n > 0 {
		delete(p.dropped, crawler.ReasonNotAdmitted)
		p.dropped["done before or left for later"] = n
	}
	if len(p.dropped) > 0 {
		p.say(fmt.Sprintf("seeds left out: %v", p.dropped))
	}
	for _, failure := range p.failures {
		p.say("no pages: " + failure)
	}
}

// A later counts sites that cannot be visited now.
type later struct {
	sites int
	first time.Time // when the first of them is due
}

func (l *later) add(due time.Time) {
	if l.sites == 0 || due.Before(l.first) {
		l.first = due
	}
	l.sites++
}

// from says when a resume is worth running.
func (l later) from() string {
	if time.Until(l.first) <= longestWait {
		return "now"
	}
	return "from " + l.first.Local().Format(time.DateTime)
}

type counts[K ~string] map[K]int

func (c counts[K]) total() (n int) {
	for _, count := range c {
		n += count
	}
	return n
}

// String gives the total and its parts, the largest first.
func (c counts[K]) String() string {
	if len(c) == 0 {
		return "0"
	}
	var parts []string
	for _, key := range slices.SortedFunc(maps.Keys(c), func(a, b K) int { return cmp.Or(c[b]-c[a], cmp.Compare(a, b)) }) {
		parts = append(parts, fmt.Sprintf("%d %s", c[key], key))
	}
	return fmt.Sprintf("%d (%s)", c.total(), strings.Join(parts, ", "))
}
