//go:build linux

package wholeway

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

const (
	budget = 20
	delay  = 40 * time.Millisecond
)

// A web is some sites, each of which links to the next.
type web struct {
	sites  []*site
	stalls sync.Map // of *atomic.Bool, by source address
}

// stall leaves one request from source unanswered, in the middle of a visit. The flag says that it has come.
func (w *web) stall(source netip.Addr) *atomic.Bool {
	hasCome := new(atomic.Bool)
	w.stalls.Store(source, hasCome)
	return hasCome
}

func (w *web) stallsNow(source netip.Addr) bool {
	hasCome, isAsked := w.stalls.Load(source)
	return isAsked && !hasCome.(*atomic.Bool).Swap(true)
}

// A site is a server with a loopback address of its own, which is also its name. It has more pages than a visit may ask for.
type site struct {
	name, url string
	word      string // which only its pages have
	web       *web

	mu       sync.Mutex
	linksTo  *site
	waitsAt  int // the request that it answers with a Retry-After of a day, or 0
	requests []request
}

type request struct {
	path       string
	start, end time.Time
}

func newWeb(t *testing.T, words ...string) *web {
	w := new(web)
	for i, word := range words {
		s := &site{name: fmt.Sprint("127.0.7.", i+1), word: word, web: w}
		listener, err := net.Listen("tcp", s.name+":0")
		must(t, err)
		s.url = "http://" + listener.Addr().String() + "/"
		server := &http.Server{Handler: s, ReadHeaderTimeout: time.Minute}
		t.Cleanup(func() { _ = server.Close() })
		go func() { _ = server.Serve(listener) }() // until Close
		w.sites = append(w.sites, s)
	}
	for i, s := range w.sites {
		s.mu.Lock()
		s.linksTo = w.sites[(i+1)%len(w.sites)]
		s.mu.Unlock()
	}
	return w
}

func (s *site) askForADayAt(request int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waitsAt = request
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	if len(s.seen()) == 7 && s.web.stallsNow(netip.MustParseAddrPort(r.RemoteAddr).Addr()) {
		<-r.Context().Done()
	}
	time.Sleep(delay / 2) // long enough for an overlap to show
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests = append(s.requests, request{r.URL.Path, start, time.Now()})
	switch {
	case len(s.requests) == s.waitsAt:
		w.Header().Set("Retry-After", "86400")
		w.WriteHeader(http.StatusTooManyRequests)
	case r.URL.Path == "/robots.txt":
		fmt.Fprint(w, "User-agent: *\nDisallow: /private\n")
	default:
		fmt.Fprintf(w, `<!doctype html><title>%[1]s %[2]s</title><h1>All of %[2]s</h1><a href="/private">Private</a><a href="%[3]s">A neighbour</a>`,
			s.word, strings.ReplaceAll(r.URL.Path, "/", " "), s.linksTo.url)
		for i := range 30 {
			fmt.Fprintf(w, `<a href="/topic-%[1]d">Topic %[1]d</a>`, i)
		}
	}
}

func (s *site) seen() []request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(slices.Values(s.requests), func(a, b request) int { return a.start.Compare(b.start) })
}

// judge checks the promises that hold for every site, whoever asked it.
func (s *site) judge(t *testing.T) {
	t.Helper()
	requests, spent := s.seen(), 0
	for i, r := range requests {
		if r.path != "/robots.txt" {
			spent++
		}
		if r.path == "/private" || i == 0 && r.path != "/robots.txt" {
			t.Errorf("P2: request %d to %s was for %s", i+1, s.word, r.path)
		}
		if i > 0 && r.start.Sub(requests[i-1].end) < delay {
			t.Errorf("P3: request %d to %s came %v after the last had ended", i+1, s.word, r.start.Sub(requests[i-1].end))
		}
	}
	if spent > budget {
		t.Errorf("P1: %s got %d requests", s.word, spent)
	}
	if s.waitsAt > 0 && len(requests) != s.waitsAt {
		t.Errorf("P4: %s asked for a day's wait at request %d, and got %d", s.word, s.waitsAt, len(requests))
	}
}
