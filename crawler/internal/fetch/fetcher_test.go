package fetch

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/crawler/internal/fate"
	"github.com/lohisoft/lohibot/crawler/internal/quota"
	"github.com/lohisoft/lohibot/internal/weburl"
	"github.com/lohisoft/lohibot/politeness"
)

// TestEachStepStopsTheRequest follows requests along the path, and stops one at each step.
func TestEachStepStopsTheRequest(t *testing.T) {
	var (
		mu    sync.Mutex
		steps []string
	)
	note := func(step string) {
		mu.Lock()
		defer mu.Unlock()
		steps = append(steps, step)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		note("send" + r.Header.Get("Signature"))
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, "User-agent: *\nDisallow: /private")
	}))
	defer server.Close()
	connections, _ := conn.NewClient(conn.Options{
		Private: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")},
		Dial: func(_ context.Context, _ netip.Addr, to netip.AddrPort) (net.Conn, error) {
			note("dial")
			return net.Dial("tcp", to.String())
		},
	})
	limiter, _ := politeness.NewLimiter(politeness.Limits{Delay: time.Millisecond})
	optOut := new(politeness.OptOut)
	f := NewClient(Options{
		Conn: connections, Limiter: limiter, OptOut: optOut, Log: slog.New(slog.DiscardHandler), Header: http.Header{},
		RequestTimeout: time.Minute, SiteTimeout: time.Hour, Observe: func(context.Context, Tried) {},
		Guard: func(_ context.Context, r Planned) (string, error) {
			note("guard")
			if strings.HasSuffix(r.URL, "/vetoed") {
				return "", &fate.Error{Fate: fate.SkippedByCaller}
			}
			return "", nil
		},
		Sign: func(r *http.Request) error {
			note("sign")
			r.Header.Set("Signature", "(signed)")
			return map[string]error{"/unsigned": errors.New("the key store is down")}[r.URL.Path]
		},
	}).Open(Visit{Site: "127.0.0.1", Ledger: NewLedger(2), Memory: quota.NewPool(0).Open(quota.Allowance)})
	defer f.Close(false)

	want := func(path, wantSteps string, wantFate fate.Fate, wantLeft int) {
		t.Helper()
		reply, err := f.Get(t.Context(), Request{URL: weburl.URL(server.URL + path)})
		got := fate.Stored
		if err != nil {
			got = fate.Of(err)
		} else {
			reply.Release()
		}
		mu.Lock()
		defer mu.Unlock()
		if strings.Join(steps, " ") != wantSteps || got != wantFate || f.RequestsLeft() != wantLeft {
			t.Errorf("%s: %q, fate %d (%v), %d left", path, steps, got, err, f.RequestsLeft())
		}
		steps = nil
	}
	want("/private", "guard dial sign send(signed)", fate.Disallowed, 2) // those were for robots.txt
	want("/vetoed", "guard", fate.SkippedByCaller, 2)
	want("/unsigned", "guard sign", fate.Canceled, 2)
	want("/a", "guard sign send(signed)", fate.Stored, 1)
	want("/b", "guard sign send(signed)", fate.Stored, 0)
	want("/c", "", fate.NotReached, 0)
	if err := optOut.Add("127.0.0.1"); err != nil {
		t.Fatal(err)
	}
	want("/d", "", fate.SiteOptedOut, 0)
}
