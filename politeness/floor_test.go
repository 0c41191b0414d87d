package politeness

import (
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// No test here opens a socket: the addresses are only told to the Limiter.
var leastPauses = map[string]time.Duration{
	"11.0.0.1": 250 * time.Millisecond, "::ffff:11.0.0.1": 250 * time.Millisecond, "2a00::1": 250 * time.Millisecond,
	"127.0.0.1": 1, "10.0.0.1": 1, "100.64.0.1": 1, "::1": 1, "fd00::1": 1,
}

func TestPauseTowardsPublicAddresses(t *testing.T) {
	for text, want := range leastPauses {
		synctest.Test(t, func(t *testing.T) {
			l, addr := newLimiter(t, Limits{Delay: 1, AddressRate: 1e12}), netip.MustParseAddr(text)
			ask(t, l, "a.test", addr, time.Second, 200, nil)
			l.ClearWait("a.test")
			usual := ask(t, l, "a.test", addr, time.Second, 500, nil)
			if doubled := ask(t, l, "a.test", addr, time.Second, 200, nil); usual != want || doubled != 2*want {
				t.Errorf("%s: paused %v and then %v, want %v and twice that", addr, usual, doubled, want)
			}
		})
	}
}

// A fakePeer answers every request, as if over a connection to its address.
type fakePeer struct {
	net.Conn
	addr netip.Addr
}

func (p fakePeer) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.AddrPortFrom(p.addr, 80))
}

func (p fakePeer) RoundTrip(req *http.Request) (*http.Response, error) {
	httptrace.ContextClientTrace(req.Context()).GotConn(httptrace.GotConnInfo{Conn: p})
	return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
}

func TestTransportLearnsThatAnAddressIsPublic(t *testing.T) {
	defer func(old io.Writer) { log.SetOutput(old) }(log.Writer())
	for text, want := range leastPauses {
		synctest.Test(t, func(t *testing.T) {
			var logged strings.Builder
			log.SetOutput(&logged)
			client := &http.Client{Transport: newLimiter(t, Limits{Delay: 1}).Transport(fakePeer{addr: netip.MustParseAddr(text)})}
			start := time.Now()
			for range 3 {
				resp, err := client.Get("http://a.test/")
				if err != nil {
					t.Fatal(err)
				}
				resp.Body.Close()
			}
			if warnings := strings.Count(logged.String(), "WARN"); time.Since(start) != 2*want || warnings > 1 || (warnings == 1) != (want > 1) {
				t.Errorf("%s: three requests took %v, and it logged %q", text, time.Since(start), &logged)
			}
		})
	}
}
