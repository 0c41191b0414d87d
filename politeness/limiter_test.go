package politeness

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lohisoft/lohibot/internal/httpheader"
)

func newLimiter(t *testing.T, limits Limits) *Limiter {
	t.Helper()
	l, err := NewLimiter(limits)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// ask plays one request that takes as long as given, and returns how long it waited.
func ask(t *testing.T, l *Limiter, host string, addr netip.Addr, takes time.Duration, status int, header http.Header) time.Duration {
	t.Helper()
	start := time.Now()
	turn, err := l.Wait(t.Context(), host, addr, httpheader.LongestWait)
	if err != nil {
		t.Error(err)
		return 0
	}
	waited := time.Since(start)
	time.Sleep(takes)
	turn.Done(status, header)
	turn.Cancel()
	return waited
}

// askAtOnce starts n requests of a second each and returns their sorted waits.
func askAtOnce(t *testing.T, l *Limiter, n int, hostFormat string, addr netip.Addr) string {
	t.Helper()
	waits := make([]time.Duration, n)
	var all sync.WaitGroup
	for i := range waits {
		all.Go(func() { waits[i] = ask(t, l, fmt.Sprintf(hostFormat, i), addr, time.Second, 200, nil) })
	}
	all.Wait()
	slices.Sort(waits)
	return fmt.Sprint(waits)
}

func TestTurns(t *testing.T) {
	shared := netip.MustParseAddr("192.0.2.1")
	for _, c := range []struct {
		name, hosts string
		limits      Limits
		addr        netip.Addr
		want        string
	}{
		{"one site, paused from the end", "H%d.a.test.", Limits{}, netip.Addr{}, "[0s 2s 4s 6s 8s]"},
		{"separate sites", "u%d.github.io", Limits{}, netip.Addr{}, "[0s 0s 0s 0s 0s]"},
		{"one address", "s%d.test", Limits{}, shared, "[0s 20ms 40ms 60ms 1s]"},
		{"total rate", "s%d.test", Limits{TotalRate: 2}, netip.Addr{}, "[0s 500ms 1s 1.5s 2s]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			if got := askAtOnce(t, newLimiter(t, c.limits), 5, c.hosts, c.addr); got != c.want {
				t.Errorf("%s: waited %s, want %s", c.name, got, c.want)
			}
		})
	}
}

func TestBackOffDoublesAndHalves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimiter(t, Limits{})
		var waits []time.Duration
		for _, status := range []int{500, 429, 0, 404, 200, 200, 200, 200} {
			waits = append(waits, ask(t, l, "a.test", netip.Addr{}, 0, status, nil))
		}
		if got, want := fmt.Sprint(waits), "[0s 2s 4s 8s 4s 2s 1s 1s]"; got != want {
			t.Errorf("waited %s, want %s", got, want)
		}
	})
}

func TestNoWaitIsShortened(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLimiter(t, Limits{})
		next := func(status int, retryAfter string) time.Duration {
			return ask(t, l, "a.test", netip.Addr{}, 0, status, http.Header{"Retry-After": {retryAfter}})
		}
		next(200, "")
		l.SetCrawlDelay("a.test", 5*time.Second)
		got := []time.Duration{next(503, "0"), next(200, "90")}
		l.SetCrawlDelay("a.test", 0)
		got = append(got, next(200, ""), next(200, ""))
		if want := "[5s 10s 1m30s 1s]"; fmt.Sprint(got) != want {
			t.Errorf("waited %v, want %s", got, want)
		}
	})
}

func TestGivingUpFreesTheTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, start := newLimiter(t, Limits{}), time.Now()
		ask(t, l, "a.test", netip.Addr{}, 0, 429, http.Header{"Retry-After": {"3600"}})
		_, err := l.Wait(t.Context(), "a.test", netip.Addr{}, time.Minute)
		if soon, ok := errors.AsType[*TooSoonError](err); !ok || !soon.NotBefore.Equal(start.Add(time.Hour)) || time.Since(start) != 0 {
			t.Errorf("an impatient Wait returned %v after %v", err, time.Since(start))
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		if _, err := l.Wait(ctx, "a.test", netip.Addr{}, 2*time.Hour); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a cancelled Wait returned %v", err)
		}
		if got := ask(t, l, "a.test", netip.Addr{}, 0, 200, nil); got != 59*time.Minute {
			t.Errorf("the next caller waited %v", got)
		}
	})
}

func TestIdleSitesAreForgottenButNotWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, start := newLimiter(t, Limits{}), time.Now()
		ask(t, l, "busy.test", netip.Addr{}, 0, 503, http.Header{"Retry-After": {"86400"}})
		for i := range 5000 {
			ask(t, l, fmt.Sprintf("s%d.test", i), netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)}), time.Second, 200, nil)
		}
		if n := len(l.sites) + len(l.addresses); n > 100 {
			t.Errorf("%d entries are kept", n)
		}
		if got := l.NotBefore("busy.test"); !got.Equal(start.Add(24 * time.Hour)) {
			t.Errorf("NotBefore is %v", got)
		}
	})
}

func TestInvalidLimitsAreNamed(t *testing.T) {
	for field, limits := range map[string]Limits{
		"Delay": {Delay: -1}, "AddressConcurrency": {AddressConcurrency: -1},
		"AddressRate": {AddressRate: math.NaN()}, "TotalRate": {TotalRate: -1},
	} {
		if _, err := NewLimiter(limits); err == nil || !strings.Contains(err.Error(), "Limits."+field) {
			t.Errorf("%s: got %v", field, err)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	const date = "Sun, 06 Nov 1994 08:49:00 GMT" // far from this machine's clock
	for value, want := range map[string]time.Duration{
		"120":                             2 * time.Minute,
		" 1.5 ":                           1500 * time.Millisecond,
		"30 seconds":                      30 * time.Second,
		"5, 60":                           time.Minute,
		"Sun, 06 Nov 1994 08:50:00 GMT":   time.Minute,
		"Sunday, 06-Nov-94 08:50:00 GMT":  time.Minute,
		"Sun Nov  6 08:50:00 1994":        time.Minute,
		"Sun, 06 Nov 1994 09:50:00 +0100": time.Minute,
		"1994-11-06T08:50:00Z":            time.Minute,
		"Sun, 06 Nov 1994 08:00:00 GMT":   0,
		"Fri, 31 Dec 9999 23:59:59 GMT":   httpheader.LongestWait,
		strings.Repeat("9", 400):          httpheader.LongestWait,
		"9223372037":                      httpheader.LongestWait,
		"-5":                              0,
		"NaN":                             0,
		"soon":                            0,
	} {
		if got := RetryAfter(http.Header{"Retry-After": {value}, "Date": {date}}); got != want {
			t.Errorf("%.40q: got %v, want %v", value, got, want)
		}
	}
}

func FuzzRetryAfter(f *testing.F) {
	f.Add("1e400", "")
	f.Add("Sun, 06 Nov 1994 08:50:00 GMT", "Sun Nov  6 08:49:00 1994")
	f.Fuzz(func(t *testing.T, value, date string) {
		if got := RetryAfter(http.Header{"Retry-After": {"7", value}, "Date": {date}}); got < 7*time.Second || got > httpheader.LongestWait {
			t.Errorf("got %v", got)
		}
	})
}

func TestClearWaitKeepsOnlyThePause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, err := NewLimiter(Limits{})
		if err != nil {
			t.Fatal(err)
		}
		l.ClearWait("unknown.test")
		l.SetCrawlDelay("a.test", 3*time.Second)
		for _, status := range []int{http.StatusServiceUnavailable, http.StatusTooManyRequests} {
			turn, err := l.Wait(t.Context(), "a.test", netip.Addr{}, time.Minute)
			if err != nil {
				t.Fatal(err)
			}
			turn.Done(status, http.Header{"Retry-After": {"86400"}})
			l.ClearWait("www.a.test")
			if left := time.Until(l.NotBefore("a.test")); left != 3*time.Second {
				t.Errorf("%v is left of the wait", left)
			}
		}
	})
}
