package politeness

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/internal/crawldelay"
	"github.com/lohisoft/lohibot/internal/pause"
)

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func get(client *http.Client, url string, reading time.Duration) error {
	resp, err := client.Get(url)
	if err != nil {
		return err
	}
	time.Sleep(reading)
	return resp.Body.Close()
}

func TestTransportPausesFromTheBodysEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var sent []string
		client := &http.Client{Timeout: time.Minute, Transport: newLimiter(t, Limits{}).Transport(roundTripFunc(func(r *http.Request) (*http.Response, error) {
			sent = append(sent, r.URL.Path+"@"+time.Since(start).String())
			resp := &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader("x"))}
			if r.URL.Path == "/old" {
				resp.StatusCode = 301
				resp.Header.Set("Location", "/new")
			}
			resp.Header.Set("Retry-After", r.URL.RawQuery)
			return resp, nil
		}))}
		if err := errors.Join(get(client, "http://a.test/old", 5*time.Second), get(client, "http://a.test/busy?3600", 0)); err != nil {
			t.Fatal(err)
		}
		if _, ok := errors.AsType[*TooSoonError](get(client, "http://a.test/next", 0)); !ok {
			t.Error("a wait beyond the deadline was not refused")
		}
		if got, want := strings.Join(sent, " "), "/old@0s /new@1s /busy@7s"; got != want {
			t.Errorf("sent %s, want %s", got, want)
		}
	})
}

func TestTimeoutStartsAtTheTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := newLimiter(t, Limits{})
		client := &http.Client{Transport: limiter.TransportWithTimeout(roundTripFunc(func(r *http.Request) (*http.Response, error) {
			takes, _ := time.ParseDuration(r.URL.RawQuery) // the test writes it
			if err := pause.For(r.Context(), takes); err != nil {
				return nil, err
			}
			return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
		}), 3*time.Second)}

		var queued sync.WaitGroup
		for range 20 {
			queued.Go(func() {
				if err := get(client, "http://a.test/?2s", 0); err != nil {
					t.Error(err)
				}
			})
		}
		queued.Wait()

		if err := get(client, "http://slow.test/?4s", 0); !errors.Is(err, context.DeadlineExceeded) || !os.IsTimeout(err) {
			t.Errorf("a slow answer gives %v", err)
		}
		if left := time.Until(limiter.NotBefore("slow.test")); left != 2*time.Second {
			t.Errorf("the pause after it is %v", left)
		}
	})
}

func TestTimeoutCoversTheBody(t *testing.T) {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))
	defer site.Close()
	client := &http.Client{Transport: newLimiter(t, Limits{}).TransportWithTimeout(site.Client().Transport, 100*time.Millisecond)}
	resp, err := client.Get(site.URL)
	if err == nil {
		defer resp.Body.Close()
		_, err = io.ReadAll(resp.Body)
	}
	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestTransportDoesNotResend(t *testing.T) {
	var dropped atomic.Int32
	site := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/drop" {
			dropped.Add(1)
			panic(http.ErrAbortHandler)
		}
	}))
	defer site.Close()
	client := &http.Client{Transport: newLimiter(t, Limits{Delay: time.Millisecond}).Transport(site.Client().Transport)}
	if err := get(client, site.URL, 0); err != nil { // only a reused connection is retried
		t.Fatal(err)
	}
	if err := get(client, site.URL+"/drop", 0); !errors.Is(err, errResend) {
		t.Errorf("got %v", err)
	}
	if err := get(client, site.URL, 0); err != nil || dropped.Load() != 1 {
		t.Errorf("the request arrived %d times, and the next one got %v", dropped.Load(), err)
	}
}

func TestTransportKeepsTheLongestCrawlDelayOfASitesHosts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var sent []string
		transport := newLimiter(t, Limits{}).Transport(roundTripFunc(func(*http.Request) (*http.Response, error) {
			sent = append(sent, time.Since(start).String())
			return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
		}))
		var requests sync.WaitGroup
		for _, delay := range []time.Duration{30 * time.Second, 30 * time.Second, time.Second} {
			requests.Go(func() {
				ctx := crawldelay.With(t.Context(), delay)
				resp, err := transport.RoundTrip(httptest.NewRequestWithContext(ctx, http.MethodGet, "http://"+delay.String()+".a.test/", nil))
				if err != nil {
					t.Error(err)
					return
				}
				resp.Body.Close()
			})
			synctest.Wait()
		}
		requests.Wait()
		if got, want := strings.Join(sent, " "), "30s 1m0s 1m30s"; got != want {
			t.Errorf("sent at %s, want %s", got, want)
		}
	})
}
