//go:build unix

package opensearch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/index/find"
	"github.com/lohisoft/lohibot/examples/opensearchtest"
)

func TestPutWaitsForAClusterThatIsDownOrBusy(t *testing.T) {
	for name, fail := range map[string]func(http.ResponseWriter){
		"no answer": func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
		"429":       func(w http.ResponseWriter) { w.WriteHeader(http.StatusTooManyRequests) },
		"503":       func(w http.ResponseWriter) { http.Error(w, "<h1>Down</h1>", http.StatusServiceUnavailable) },
	} {
		t.Run(name, func(t *testing.T) {
			var isDown atomic.Bool
			x := open(t, at(through(t, opensearchtest.Index(t), func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
				if isDown.Load() {
					fail(w)
				} else {
					engine.ServeHTTP(w, r)
				}
			})))
			isDown.Store(true)
			if _, err := x.Find(t.Context(), find.Query{Text: "a"}); err == nil {
				t.Error("Find reported success")
			}
			ctx, giveUp := context.WithCancel(t.Context())
			patient, impatient := make(chan error, 1), make(chan error, 1)
			go func() { patient <- x.Put(t.Context(), visit(1, record("a.test/", "a"))) }()
			go func() { impatient <- x.Put(ctx, visit(1, record("b.test/", "b"))) }()
			eventually(t, "both have tried twice", func() bool { return strings.Count(x.logged(), "in=100ms") == 2 })
			giveUp()
			if err := <-impatient; !errors.Is(err, context.Canceled) {
				t.Errorf("a Put that was given up gave %v", err)
			}
			isDown.Store(false)
			must(t, <-patient)
			x.wantPages("a.test/ a")
			if !strings.Contains(x.logged(), name) {
				t.Errorf("the log does not name the cause: %s", x.logged())
			}
		})
	}
}

func TestWhenANodeStopsTheNextIsAsked(t *testing.T) {
	url := opensearchtest.Index(t)
	first := inFront(t, url, func(w http.ResponseWriter, r *http.Request, engine http.Handler) { engine.ServeHTTP(w, r) })
	first.Start()
	x := open(t, at(first.URL+pathOf(url), url))
	x.put(visit(1, record("a.test/", "coffee")))
	first.Close()
	if got := x.urls("coffee"); len(got) != 1 {
		t.Errorf("found %v", got)
	}
}

func TestWithOnlyReplicasLeftAFollowerCanStillHideADomain(t *testing.T) {
	url := opensearchtest.Index(t)
	direct := open(t, at(url))
	direct.put(visit(1, record("a.test/", "coffee")))
	must(t, direct.SetPosition(t.Context(), "17"))
	x := open(t, at(through(t, url, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if isBulk(r) || r.URL.Query().Get("preference") == "_primary" {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			engine.ServeHTTP(w, r)
		}
	})))
	if got, err := x.Position(t.Context()); got != "17" || err != nil {
		t.Errorf("the position is %q, %v", got, err)
	}
	ctx, giveUp := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- x.Put(ctx, optOut(2, "a.test")) }()
	eventually(t, "the domain is hidden", func() bool { return x.urls("coffee") == nil })
	if giveUp(); <-ended == nil {
		t.Error("Put reported success")
	}
}

func TestTLSAndCredentialsWorkAndThePasswordIsNeverShown(t *testing.T) {
	url := opensearchtest.Index(t)
	var outages atomic.Int64
	server := inFront(t, url, func(w http.ResponseWriter, r *http.Request, engine http.Handler) {
		if user, password, _ := r.BasicAuth(); user != "bot" || password != "s3cret/@" {
			http.Error(w, "not with "+password, http.StatusUnauthorized)
		} else if outages.Add(-1) >= 0 {
			panic(http.ErrAbortHandler)
		} else {
			engine.ServeHTTP(w, r)
		}
	})
	server.StartTLS()
	trust := &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AddCert(server.Certificate())
	as := func(user string) []string {
		return []string{"https://" + user + "@" + server.Listener.Addr().String() + pathOf(url)}
	}

	for _, cfg := range []Config{{URLs: as("bot:s3cret%2F%40"), TLS: trust}, {URLs: as("bot"), Password: "s3cret/@", TLS: trust}} {
		x := open(t, cfg)
		outages.Store(2)
		x.put(visit(1, record("a.test/", "a")))
		x.wantPages("a.test/ a")
		if log := x.logged(); !strings.Contains(log, "trying again") || strings.Contains(log, "s3cret") {
			t.Errorf("the log is %q", log)
		}
	}
	for want, cfg := range map[string]Config{"401": {URLs: as("bot:s3cret"), TLS: trust}, "certificate": {URLs: as("bot:s3cret%2F%40")}} {
		_, err := Open(t.Context(), cfg)
		if err == nil || mayPass(err) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v, want a lasting error about %s", err, want)
		}
	}
}

func TestBadURLsAreRefusedAndNotQuoted(t *testing.T) {
	for _, urls := range [][]string{
		nil, {""}, {"bot:s3cret@127.0.0.1:1"}, {"ftp://bot:s3cret@127.0.0.1:1"}, {"http://bot:s3cret%@127.0.0.1:1"},
		{"http://bot:1/s3cret@127.0.0.1:1"}, {"http://bot:1#s3cret@127.0.0.1:1"}, {"http://bot:1?s3cret@127.0.0.1:1"},
		{"http://127.0.0.1:1/*"}, {"http://127.0.0.1:1/_all"}, {"http://127.0.0.1:1/a", "http://127.0.0.1:2/b"},
	} {
		if _, err := newCluster(at(urls...)); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q gave %v", urls, err)
		}
	}
	if _, err := Open(t.Context(), Config{}); !errors.As(err, new(*crawler.ConfigError)) {
		t.Errorf("no URL gave %v", err)
	}
}

func TestAnIndexOfAnotherProgramOrANewerReleaseIsRefused(t *testing.T) {
	url := opensearchtest.Index(t)
	x := open(t, at(url))
	for want, meta := range map[string]string{"another program": `{"theirs": 1}`, "newer release": `{"lohibot": 2}`} {
		x.do(http.MethodPut, "/_mapping", `{"_meta": `+meta+`}`)
		if _, err := Open(t.Context(), at(url)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}

func TestLinksNoDatabaseAndTheCoreDoesNotLinkIt(t *testing.T) {
	const module = "github.com/lohisoft/lohibot/"
	for name, unwanted := range map[string]string{
		"crawler/index/opensearch": "sql",
		"crawler":                  "opensearch", "robots": "opensearch", "politeness": "opensearch", "extract": "opensearch", "verify": "opensearch",
	} {
		deps, err := exec.Command("go", "list", "-deps", module+name).Output()
		if must(t, err); strings.Contains(string(deps), unwanted) {
			t.Errorf("%s links %s:\n%s", name, unwanted, deps)
		}
	}
}
