package verify

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/internal/dnstest"
)

// tellVerdict answers with the status and address that the middleware found.
var tellVerdict = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
	if verdict, ok := FromContext(r.Context()); ok {
		fmt.Fprint(w, verdict.Status, " ", verdict.Addr)
	}
})

func serveFrom(v *Verifier, peer string, header http.Header) *httptest.ResponseRecorder {
	r := httptest.NewRequest(http.MethodGet, "/", nil)
	r.RemoteAddr, r.Header = peer, header
	w := httptest.NewRecorder()
	v.Middleware(tellVerdict).ServeHTTP(w, r)
	return w
}

func TestP8ClaimedBy(t *testing.T) {
	for userAgent, want := range map[string]bool{
		"LohiSoftBot/1.0 (+https://lohisoft.com/bot)": true,
		"LohiSoftBot/1.0 (+message@lohisoft.com)":     true,
		"Mozilla/5.0 (compatible; LOHISOFTBOT/9)":     true,
		"lohisoftbot":                   true,
		"LohiSoftBot-News":              true,
		"NotLohiSoftBot or LohiSoftBot": true,
		"\xff LohiSoftBot\xff":          true,
		"NotLohiSoftBot/1.0":            false,
		"LohiSoftBotanist":              false,
		"LohiSoftBo":                    false,
		"X (+https://lohisoft.com/bot)": false,
		"":                              false,
	} {
		if got := LohiSoftBot().ClaimedBy(userAgent); got != want {
			t.Errorf("ClaimedBy(%q) = %v", userAgent, got)
		}
	}
	if (Bot{}).ClaimedBy("1") {
		t.Error("a bot without a token was claimed")
	}
}

func TestOtherVisitorsCostNoLookup(t *testing.T) {
	v := newVerifier(t, Config{RejectImpostors: true}, func(q dnstest.Question) dnstest.Answer {
		t.Errorf("DNS was asked about %s", q.Name)
		return dnstest.NoSuchName
	})
	for _, header := range []http.Header{{}, {"User-Agent": {"Mozilla/5.0"}, "Referer": {"https://example.com/LohiSoftBot"}}} {
		if w := serveFrom(v, client+":1", header); w.Code != http.StatusOK || w.Body.Len() != 0 {
			t.Errorf("%v: got %d %q, want 200 and no verdict", header, w.Code, w.Body)
		}
	}
}

func TestOnlyImpostorsAreRejectedAndOnlyOnRequest(t *testing.T) {
	zone := publishedZone()
	zone[clientReverse] = servfail
	for _, test := range []struct {
		reject bool
		peer   string
		code   int
		body   string
	}{
		{true, "79.139.58.98:1", 200, "genuine"},
		{true, client + ":1", 200, "unknown"},
		{true, "192.0.2.8:1", 403, "This request claims"},
		{false, "192.0.2.8:1", 200, "impostor"},
	} {
		v := newVerifier(t, Config{RejectImpostors: test.reject}, zone.Answer)
		w := serveFrom(v, test.peer, http.Header{"User-Agent": {"a first header", "LohiSoftBot/1.0"}})
		noStore := w.Header().Get("Cache-Control") == "no-store"
		if w.Code != test.code || !strings.HasPrefix(w.Body.String(), test.body) || noStore != (test.code == 403) {
			t.Errorf("%+v: got %d %q %v", test, w.Code, w.Body, w.Header())
		}
	}
}

func TestWhoseAddressIsChecked(t *testing.T) {
	const (
		proxy    = "10.0.0.1:1"
		bot      = "79.139.58.98"
		genuine  = "genuine " + bot
		impostor = "impostor " + client
		nobody   = "unknown invalid IP"
	)
	trusted := networks("10.0.0.0/8", "fe80::/10", "::ffff:172.16.0.0/108")
	v := newVerifier(t, Config{TrustedProxies: trusted}, publishedZone().Answer)
	for _, test := range []struct {
		name, peer string
		forwarded  []string
		want       string
	}{
		{"direct", bot + ":1", nil, genuine},
		{"direct without a port", bot, nil, genuine},
		{"direct and mapped", "[::ffff:" + bot + "]:1", nil, genuine},
		{"Unix socket", "@", []string{bot}, nobody},
		{"a stranger's header", client + ":1", []string{bot}, impostor},
		{"one proxy", proxy, []string{bot}, genuine},
		{"two proxies", proxy, []string{bot + ", 10.0.0.2"}, genuine},
		{"proxy with a zone", "[fe80::1%eth0]:1", []string{bot}, genuine},
		{"proxy named as mapped", "172.16.0.1:1", []string{bot}, genuine},
		{"spoofed left-most entry", proxy, []string{bot + ", " + client}, impostor},
		{"spoofed proxy chain", proxy, []string{bot + ", 10.0.0.2, " + client}, impostor},
		{"spoofed first header", proxy, []string{bot, client}, impostor},
		{"several headers", proxy, []string{client, bot, "10.0.0.2"}, genuine},
		{"junk left of the client", proxy, []string{`"junk, ` + client}, impostor},
		{"junk from the proxy", proxy, []string{bot + ", unknown"}, nobody},
		{"ports", proxy, []string{bot + ":4711,10.0.0.2:80"}, genuine},
		{"empty entries", proxy, []string{" ,\t" + bot + " ,, ", ""}, genuine},
		{"mapped", proxy, []string{"::ffff:" + bot}, genuine},
		{"IPv6", proxy, []string{"2001:db8::1:80"}, "impostor 2001:db8::1:80"},
		{"IPv6 in brackets", proxy, []string{"[2001:db8::1]"}, "impostor 2001:db8::1"},
		{"IPv6 with zone and port", proxy, []string{"[2001:db8::1%<b>]:80"}, "impostor 2001:db8::1"},
		{"client among the proxies", proxy, []string{"10.0.0.3, 10.0.0.2"}, "impostor 10.0.0.3"},
		{"proxy names nobody", proxy, nil, nobody},
	} {
		w := serveFrom(v, test.peer, http.Header{"User-Agent": {"LohiSoftBot"}, "X-Forwarded-For": test.forwarded})
		if w.Body.String() != test.want {
			t.Errorf("%s: got %q, want %q", test.name, w.Body, test.want)
		}
	}
}

func TestP11MiddlewareOnRealConnections(t *testing.T) {
	zone := dnstest.Zone{}
	zone.AddHost(crawler1, ip("127.0.0.2"))
	site := httptest.NewServer(newVerifier(t, Config{RejectImpostors: true}, zone.Answer).Middleware(tellVerdict))
	defer site.Close()

	for source, want := range map[string]int{"127.0.0.2": http.StatusOK, "127.0.0.3": http.StatusForbidden} {
		probe, err := net.Listen("tcp", source+":0")
		if err != nil {
			t.Skipf("this test needs more loopback addresses: %v", err)
		}
		probe.Close()
		dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(source)}}
		transport := http.Transport{DialContext: dialer.DialContext, DisableKeepAlives: true}
		req := httptest.NewRequest(http.MethodGet, site.URL, nil)
		req.Header.Set("User-Agent", LohiSoftBot().UserAgents[0])
		req.Header.Set("X-Forwarded-For", "127.0.0.2") // no proxy is trusted by default
		resp, err := transport.RoundTrip(req)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(resp.Body)
		resp.Body.Close()
		if resp.StatusCode != want {
			t.Errorf("from %s: got %d %q, want %d", source, resp.StatusCode, body, want)
		}
	}
}
