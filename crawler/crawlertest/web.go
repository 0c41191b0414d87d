// Package crawlertest helps to test programs that crawl.
//
// A [Web] is a fake web with named hosts, HTTPS and a record of what it was
// asked. It needs no root and no outside network: give its Network to a
// crawler.Config, and nothing else can be reached.
//
// [TestSink] checks that a crawler.Sink keeps the contract.
package crawlertest

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/weburl"
)

// A Web serves any number of hosts, each over HTTP and HTTPS. Its methods are
// safe to call while a crawl runs.
type Web struct {
	network   crawler.Network
	locator   string
	authority *authority
	server    *http.Server
	closers   []func()

	mu       sync.Mutex
	hosts    map[string]Host
	handlers map[string]http.Handler
	requests []Request
	open     int // requests being handled
	allEnded sync.Cond
}

// A Request is one request as the server saw it.
type Request struct {
	URL    string // such as "https://example.test/a?b"
	Host   string
	Path   string
	Header http.Header
	From   netip.Addr
	Start  time.Time
	End    time.Time // when its handler returned; zero until then
}

func newWeb() *Web {
	w := &Web{authority: newAuthority(), hosts: map[string]Host{}, handlers: map[string]http.Handler{}}
	w.allEnded.L = &w.mu
	w.server = &http.Server{
		Handler:  http.HandlerFunc(w.serve),
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, 0), // failed handshakes are part of the job
	}
	return w
}

func (w *Web) listen(plain, secure net.Listener) {
	secure = tls.NewListener(secure, &tls.Config{SessionTicketsDisabled: true, GetCertificate: w.certificate})
	var serving sync.WaitGroup
	for _, l := range []net.Listener{plain, secure} {
		serving.Go(func() { _ = w.server.Serve(l) }) // until Close
	}
	w.closers = append(w.closers, serving.Wait)
}

// Handle serves h at a pattern, in place of any handler that had it:
//
//	example.test/about   one path, whatever the query
//	example.test/*       the host's other paths, except /robots.txt
//	*/about, */*         the same for every host that has no handler for the path
//
// A host resolves in DNS once a pattern names it, and with the host * every name
// does. A path without a handler is 404.
func (w *Web) Handle(pattern string, h http.Handler) {
	host, path, found := strings.Cut(pattern, "/")
	if !found {
		panic(fmt.Sprintf("crawlertest: pattern %q has no path; the home page is %q", pattern, pattern+"/"))
	}
	host = weburl.CanonicalHost(host)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.handlers[host+"/"+path] = h
	if _, exists := w.hosts[host]; !exists {
		w.hosts[host] = Host{}
	}
}

// Network returns the value for crawler.Config.Network that leads to this web.
// Its Source is 127.0.0.1, so that a crawler starts even if its Bot lists addresses
// that this machine does not have.
func (w *Web) Network() crawler.Network { return w.network }

// Requests returns what the web has been asked, in the order of arrival.
func (w *Web) Requests() []Request {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.requests)
}

// Close drops all connections and waits for the handlers to return.
func (w *Web) Close() {
	w.server.Close()
	for _, finish := range w.closers {
		finish()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.open > 0 {
		w.allEnded.Wait()
	}
}

func (w *Web) serve(out http.ResponseWriter, r *http.Request) {
	scheme := "https://"
	if r.TLS == nil {
		scheme = "http://"
	}
	host, _, _ := strings.Cut(r.Host, ":")
	from, _ := netip.ParseAddrPort(r.RemoteAddr)

	w.mu.Lock()
	h := w.handler(host, r.URL.Path)
	i := len(w.requests)
	w.requests = append(w.requests, Request{
		URL: scheme + r.Host + r.RequestURI, Host: host, Path: r.URL.Path, Header: r.Header, From: from.Addr(), Start: time.Now(),
	})
	w.open++
	w.mu.Unlock()

	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.requests[i].End = time.Now()
		w.open--
		w.allEnded.Broadcast()
	}()
	h.ServeHTTP(out, r)
}

func (w *Web) handler(host, path string) http.Handler {
	other := "/*"
	if path == "/robots.txt" {
		other = path
	}
	for _, pattern := range []string{host + path, host + other, "*" + path, "*" + other} {
		if h := w.handlers[pattern]; h != nil {
			return h
		}
	}
	return http.NotFoundHandler()
}
