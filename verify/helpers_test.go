package verify

import (
	"net/netip"
	"strings"
	"testing"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/lohisoft/lohibot/internal/dnstest"
)

const crawler1 = "crawler1.bot.lohisoft.com"

var (
	ip       = netip.MustParseAddr
	servfail = dnstest.Answer{RCode: dnsmessage.RCodeServerFailure}
	silence  = dnstest.Answer{Silent: true}
)

func ptr(names ...string) dnstest.Answer { return dnstest.Answer{Names: names} }

func hostAt(addrs ...string) (a dnstest.Answer) {
	for _, addr := range addrs {
		a.Addrs = append(a.Addrs, ip(addr))
	}
	return a
}

func networks(cidrs ...string) (prefixes []netip.Prefix) {
	for _, cidr := range cidrs {
		prefixes = append(prefixes, netip.MustParsePrefix(cidr))
	}
	return prefixes
}

// publishedZone returns the records that LohiSoftBot promises.
func publishedZone() dnstest.Zone {
	zone := dnstest.Zone{}
	for _, source := range LohiSoftBot().Sources {
		zone.AddHost(source.Host, source.Addr)
	}
	return zone
}

// newVerifier returns a Verifier that asks a DNS server on loopback.
// Its bot is LohiSoftBot unless cfg names another.
func newVerifier(t testing.TB, cfg Config, zone func(dnstest.Question) dnstest.Answer) *Verifier {
	t.Helper()
	server, err := dnstest.Start(zone)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	if cfg.Bot.Token == "" {
		cfg.Bot = LohiSoftBot()
	}
	cfg.Resolver = dnstest.Resolver(server.Addr())
	v, err := New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// wantError fails unless err mentions every one of causes.
func wantError(t *testing.T, err error, causes ...string) {
	t.Helper()
	for _, cause := range causes {
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("error is %v, want one that says %q", err, cause)
		}
	}
}
