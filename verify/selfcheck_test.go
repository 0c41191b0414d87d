package verify

import (
	"maps"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/lohisoft/lohibot/internal/dnstest"
)

// selfChecker returns LohiSoftBot's self-check, with DNS and list on loopback.
func selfChecker(t *testing.T, zone func(dnstest.Question) dnstest.Answer, list http.Handler) (*Verifier, func() error) {
	site := serveTLS(t, list)
	bot := LohiSoftBot()
	bot.ListURL = site.URL + "/bot/ips.json"
	v := newVerifier(t, Config{Bot: bot}, zone)
	return v, func() error { return v.SelfCheck(t.Context(), site.Client()) }
}

// wantFaults fails unless err has one line for each of faults.
func wantFaults(t *testing.T, err error, faults []string) {
	t.Helper()
	wantError(t, err, faults...)
	if err != nil && strings.Count(err.Error(), "\n")+1 != len(faults) {
		t.Errorf("want %d faults, got:\n%v", len(faults), err)
	}
}

func TestP10SelfCheckOfTheList(t *testing.T) {
	listing := func(contentType string, cidrs ...string) http.Handler {
		return serveText(contentType, `{"prefixes":[{"ipv4Prefix":"`+strings.Join(cidrs, `"},{"ipv4Prefix":"`)+`"}]}`)
	}
	const json, first, second = "application/json", "79.139.58.98/32", "79.139.58.121/32"
	for _, test := range []struct {
		name   string
		list   http.Handler
		faults []string
	}{
		{"our handler", listHandler(t, LohiSoftBot()), nil},
		{"other order and a charset", listing("Application/JSON; charset=utf-8", second, first), nil},
		{"an address is missing", listing(json, first), []string{"lacks 79.139.58.121"}},
		{"an address is left over", listing(json, first, second, "192.0.2.1/32"), []string{"192.0.2.1 is not one of"}},
		{"a prefix is too wide", listing(json, "79.139.58.98/31", second), []string{"79.139.58.99 is not one of"}},
		{"all the Internet", listing(json, "0.0.0.0/0"), []string{"holds 0.0.0.0/0"}},
		{"wrong type", listing("text/plain", second), []string{`"text/plain"`, "lacks 79.139.58.98"}},
		{"redirect", http.RedirectHandler("/ips.json", http.StatusFound), []string{"redirects"}},
		{"login", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }), []string{"401"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, selfCheck := selfChecker(t, publishedZone().Answer, test.list)
			wantFaults(t, selfCheck(), test.faults)
		})
	}
}

func TestP11SelfCheckOfDNS(t *testing.T) {
	const reverse1, reverse2 = "98.58.139.79.in-addr.arpa", "121.58.139.79.in-addr.arpa"
	for _, test := range []struct {
		name    string
		changes dnstest.Zone
		faults  []string
	}{
		{"a second name", dnstest.Zone{reverse1: ptr(hostA, crawler1), hostA: hostAt("79.139.58.98")}, nil},
		{"another name", dnstest.Zone{reverse1: ptr(hostA), hostA: hostAt("79.139.58.98")}, []string{"its name is " + hostA + ", not " + crawler1}},
		{"stale A record", dnstest.Zone{crawler1: hostAt(client)}, []string{"does not resolve back to 79.139.58.98"}},
		{"both fail", dnstest.Zone{reverse1: ptr("isp.test"), reverse2: servfail}, []string{"isp.test is not under", "79.139.58.121 failed"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			zone := publishedZone()
			maps.Copy(zone, test.changes)
			_, selfCheck := selfChecker(t, zone.Answer, listHandler(t, LohiSoftBot()))
			wantFaults(t, selfCheck(), test.faults)
		})
	}
}

func TestSelfCheckIgnoresTheCache(t *testing.T) {
	var zone atomic.Pointer[dnstest.Zone]
	zone.Store(new(publishedZone()))
	v, selfCheck := selfChecker(t, func(q dnstest.Question) dnstest.Answer { return zone.Load().Answer(q) }, listHandler(t, LohiSoftBot()))
	if got := v.Verify(t.Context(), ip("79.139.58.98")); got.Status != Genuine {
		t.Fatal(got)
	}
	zone.Store(&dnstest.Zone{})
	wantError(t, selfCheck(), "79.139.58.98 has no reverse DNS name")
}

func TestSelfCheckNeedsAddresses(t *testing.T) {
	v := newVerifier(t, Config{Bot: Bot{Token: "ExampleBot", Suffix: "example.com"}}, publishedZone().Answer)
	wantError(t, v.SelfCheck(t.Context(), nil), "Sources is empty")
}
