package crawler_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/internal/dnstest"
	"github.com/lohisoft/lohibot/politeness"
	"github.com/lohisoft/lohibot/verify"
)

// visitFrom uses the crawler's own dialer, with no hook.
func visitFrom(t *testing.T, source string, site *httptest.Server) *crawler.Result {
	t.Helper()
	probe, err := net.Listen("tcp", source+":0")
	if err != nil {
		t.Skipf("this system has no %s: %v", source, err)
	}
	probe.Close()
	c, err := crawler.New(crawler.Config{
		Bot:     verify.LohiSoftBot(),
		Limits:  politeness.Limits{Delay: time.Millisecond},
		Network: crawler.Network{Source: netip.MustParseAddr(source), AllowPrivate: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}},
	})
	if err != nil {
		t.Fatal(err)
	}
	r, err := c.Visit(t.Context(), crawler.Seed{URL: site.URL})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestP11OurCrawlerIsGenuineAndItsCopyIsNot(t *testing.T) {
	const ours, theirs = "127.0.0.98", "127.0.0.99"
	zone := dnstest.Zone{}
	zone.AddHost("crawler1.bot.lohisoft.com", netip.MustParseAddr(ours))
	dns, err := dnstest.Start(zone.Answer)
	if err != nil {
		t.Fatal(err)
	}
	defer dns.Close()
	verifier, err := verify.New(verify.Config{Bot: verify.LohiSoftBot(), Resolver: dnstest.Resolver(dns.Addr()), RejectImpostors: true})
	if err != nil {
		t.Fatal(err)
	}
	site := httptest.NewServer(verifier.Middleware(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		verdict, _ := verify.FromContext(r.Context())
		fmt.Fprintf(w, "<html><title>%v %s</title>", verdict.Status, verdict.Host)
	})))
	defer site.Close()

	if r := visitFrom(t, ours, site); len(r.Records) != 1 || r.Records[0].Title != "genuine crawler1.bot.lohisoft.com" {
		t.Errorf("our crawler got %+v", r)
	}
	if r := visitFrom(t, theirs, site); r.Outcome != crawler.Walled || r.Err.Error() != "status 403" {
		t.Errorf("the copy got %+v", r)
	}
}

func TestOneConnectionAndNoProxy(t *testing.T) {
	t.Setenv("HTTP_PROXY", "http://127.0.0.1:1")
	var connections atomic.Int32
	site := httptest.NewUnstartedServer(page("/a", "/b"))
	site.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	site.Start()
	defer site.Close()
	if r := visitFrom(t, "127.0.0.1", site); len(r.Records) != 3 || connections.Load() != 1 {
		t.Errorf("%d records over %d connections", len(r.Records), connections.Load())
	}
}
