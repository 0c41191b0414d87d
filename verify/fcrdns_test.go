package verify

import (
	"fmt"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/lohisoft/lohibot/internal/dnstest"
)

const (
	client        = "192.0.2.7"
	clientReverse = "7.2.0.192.in-addr.arpa"
	hostA         = "a.bot.lohisoft.com"
	hostB         = "b.bot.lohisoft.com"
)

func TestP11PublishedAddressesAreGenuine(t *testing.T) {
	v := newVerifier(t, Config{}, publishedZone().Answer)
	for addr, host := range map[string]string{
		"79.139.58.98":        crawler1,
		"79.139.58.121":       "crawler2.bot.lohisoft.com",
		"::ffff:79.139.58.98": crawler1,
	} {
		got := v.Verify(t.Context(), ip(addr))
		if got.Status != Genuine || got.Host != host || got.Addr != ip(addr).Unmap() || got.Token != "LohiSoftBot" {
			t.Errorf("%s: got %#v, want genuine as %s", addr, got, host)
		}
	}
}

func TestP11SuffixMatchesOnALabelBoundary(t *testing.T) {
	for host, want := range map[string]Status{
		"crawler9.bot.lohisoft.com":    Genuine,
		"CRAWLER9.Bot.LohiSoft.COM":    Genuine,
		"a.b.bot.lohisoft.com":         Genuine,
		"evilbot.lohisoft.com":         Impostor,
		"a.evilbot.lohisoft.com":       Impostor,
		"mail.lohisoft.com":            Impostor,
		"bot.lohisoft.com":             Impostor,
		"lohisoft.com":                 Impostor,
		"a.bot.lohisoft.com.evil.test": Impostor,
		"a.bot-lohisoft.com":           Impostor,
	} {
		for _, suffix := range []string{".bot.lohisoft.com", "bot.lohisoft.com", "BOT.LohiSoft.com."} {
			lower := strings.ToLower(host)
			zone := dnstest.Zone{clientReverse: ptr(host), lower: hostAt(client)}
			v := newVerifier(t, Config{Bot: Bot{Token: "LohiSoftBot", Suffix: suffix}}, zone.Answer)
			if got := v.Verify(t.Context(), ip(client)); got.Status != want || got.Host != lower {
				t.Errorf("%s under %s: got %v with host %q, want %v", host, suffix, got, got.Host, want)
			}
		}
	}
}

func TestP11WhateverTheListSays(t *testing.T) {
	moved := dnstest.Zone{"98.58.139.79.in-addr.arpa": ptr(crawler1)}
	moved.AddHost(crawler1, ip(client))
	v := newVerifier(t, Config{}, moved.Answer)
	if got := v.Verify(t.Context(), ip(client)); got.Status != Genuine {
		t.Errorf("the new, unlisted address: %v", got)
	}
	if got := v.Verify(t.Context(), ip("79.139.58.98")); got.Status != Impostor {
		t.Errorf("the old, listed address: %v", got)
	}
}

func numbered(format string, n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprintf(format, i))
	}
	return names
}

func TestP11Verdicts(t *testing.T) {
	here, elsewhere := hostAt(client), hostAt("192.0.2.8")
	for _, test := range []struct {
		name          string
		reverse, a, b dnstest.Answer
		want          Status
		host, reason  string
	}{
		{name: "no PTR", reverse: dnstest.NoSuchName, want: Impostor, reason: "no reverse DNS name"},
		{name: "empty answer", want: Impostor, reason: "no reverse DNS name"},
		{name: "PTR is the root", reverse: ptr("."), want: Impostor, reason: "no reverse DNS name"},
		{name: "forged PTR", reverse: ptr(hostA), a: elsewhere, want: Impostor, host: hostA, reason: "does not resolve back"},
		{name: "PTR to nowhere", reverse: ptr(hostA), a: dnstest.NoSuchName, want: Impostor, host: hostA},
		{name: "one of several addresses", reverse: ptr(hostA), a: hostAt("192.0.2.8", client), want: Genuine, host: hostA},
		{name: "mapped address in AAAA", reverse: ptr(hostA), a: hostAt("::ffff:" + client), want: Genuine, host: hostA},

		{name: "reverse SERVFAIL", reverse: servfail, want: Unknown, reason: "reverse lookup"},
		{name: "reverse REFUSED", reverse: dnstest.Answer{RCode: dnsmessage.RCodeRefused}, want: Unknown},
		{name: "forward SERVFAIL", reverse: ptr(hostA), a: servfail, want: Unknown, host: hostA, reason: "forward lookup"},

		{name: "second name confirms", reverse: ptr(hostA, hostB), a: elsewhere, b: here, want: Genuine, host: hostB},
		{name: "one fails, one confirms", reverse: ptr(hostA, hostB), a: servfail, b: here, want: Genuine, host: hostB},
		{name: "one hangs, one confirms", reverse: ptr(hostA, hostB), a: silence, b: here, want: Genuine, host: hostB},
		{name: "one fails, one is wrong", reverse: ptr(hostA, hostB), a: servfail, b: elsewhere, want: Unknown, host: hostA},
		{name: "one is wrong, one fails", reverse: ptr(hostA, hostB), a: elsewhere, b: servfail, want: Unknown, host: hostB},
		{name: "both are wrong", reverse: ptr(hostB, hostA), a: elsewhere, b: elsewhere, want: Impostor, host: hostA},
		{name: "after many foreign names", reverse: ptr(append(numbered("%d.a.test", 30), hostB)...), b: here, want: Genuine, host: hostB},

		{name: "malformed beside good", reverse: ptr("<b>\x1b[2J.test", hostA), a: here, want: Genuine, host: hostA},
		{name: "malformed beside foreign", reverse: ptr("a b.test", "isp.test"), want: Impostor, host: "isp.test"},
		{name: "only malformed", reverse: ptr("<b>\r\n.bot.lohisoft.com"), want: Impostor},
	} {
		t.Run(test.name, func(t *testing.T) {
			zone := dnstest.Zone{clientReverse: test.reverse, hostA: test.a, hostB: test.b}
			got := newVerifier(t, Config{}, zone.Answer).Verify(t.Context(), ip(client))
			if got.Status != test.want || got.Host != test.host || !strings.Contains(got.Reason, test.reason) {
				t.Errorf("got %v with host %q, want %v (%s) with host %q", got, got.Host, test.want, test.reason, test.host)
			}
			if strings.ContainsAny(got.Reason+got.Trace, "<\x1b\r") {
				t.Errorf("a malformed name got through: %q", got.Reason+got.Trace)
			}
		})
	}
}

func TestP11TimeoutIsUnknown(t *testing.T) {
	for step, zone := range map[string]dnstest.Zone{
		"reverse": {clientReverse: silence},
		"forward": {clientReverse: ptr(hostA), hostA: silence},
	} {
		got := newVerifier(t, Config{Timeout: 100 * time.Millisecond}, zone.Answer).Verify(t.Context(), ip(client))
		if got.Status != Unknown || !strings.Contains(got.Reason, "timed out") {
			t.Errorf("silence in the %s step: %v", step, got)
		}
	}
}

func TestOnlyTheClientsFamilyDecides(t *testing.T) {
	for broken, want := range map[dnsmessage.Type]Status{dnsmessage.TypeA: Unknown, dnsmessage.TypeAAAA: Genuine} {
		zone := dnstest.Zone{clientReverse: ptr(hostA), hostA: hostAt(client, "2001:db8::7")}
		v := newVerifier(t, Config{}, func(q dnstest.Question) dnstest.Answer {
			if q.Type == broken {
				return servfail
			}
			return zone.Answer(q)
		})
		if got := v.Verify(t.Context(), ip(client)); got.Status != want {
			t.Errorf("with SERVFAIL for %v: got %v, want %v", broken, got, want)
		}
	}
}

func TestIPv6Clients(t *testing.T) {
	zone := publishedZone()
	zone.AddHost(hostA, ip("2001:db8::7"))
	zone[hostB] = hostAt("::ffff:" + client)
	for forger, name := range map[string]string{"2001:db8::8": hostA, "2001:db8::9": crawler1, "2001:db8::a": hostB} {
		zone[dnstest.Reverse(ip(forger))] = ptr(name)
	}
	v := newVerifier(t, Config{}, zone.Answer)
	for addr, want := range map[string]Status{
		"2001:db8::7":      Genuine,
		"2001:db8::7%eth0": Genuine,
		"2001:db8::8":      Impostor,
		"2001:db8::9":      Impostor,
		"2001:db8::a":      Impostor,
	} {
		if got := v.Verify(t.Context(), ip(addr)); got.Status != want {
			t.Errorf("%s: got %v, want %v", addr, got, want)
		}
	}
}

func TestAClientCannotChooseHowMuchIsAsked(t *testing.T) {
	var forward atomic.Int32
	v := newVerifier(t, Config{}, func(q dnstest.Question) dnstest.Answer {
		if q.Name == clientReverse {
			return ptr(append(numbered("h%d.bot.lohisoft.com", 30), "evil.test")...)
		}
		if !strings.HasSuffix(q.Name, ".bot.lohisoft.com") {
			t.Errorf("asked about %s, which is not under the suffix", q.Name)
		}
		forward.Add(1)
		return hostAt("192.0.2.8")
	})
	got := v.Verify(t.Context(), ip(client))
	if got.Status != Impostor || forward.Load() != maxNames || !strings.Contains(got.Trace, "(21 more)") {
		t.Errorf("got %v after %d forward lookups, want impostor after %d:\n%s", got, forward.Load(), maxNames, got.Trace)
	}
}

func TestTraceShowsBothSteps(t *testing.T) {
	zone := dnstest.Zone{clientReverse: ptr(hostB, hostA), hostA: hostAt("192.0.2.8"), hostB: servfail}
	const want = `reverse 192.0.2.7 -> a.bot.lohisoft.com, b.bot.lohisoft.com
forward a.bot.lohisoft.com -> 192.0.2.8
forward b.bot.lohisoft.com -> (server misbehaving)
`
	if got := newVerifier(t, Config{}, zone.Answer).Verify(t.Context(), ip(client)).Trace; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestZeroAddrIsUnknown(t *testing.T) {
	if got := newVerifier(t, Config{}, publishedZone().Answer).Verify(t.Context(), netip.Addr{}); got.Status != Unknown {
		t.Errorf("got %v", got)
	}
}

// BenchmarkVerify sets a cached verdict beside one DNS round trip on loopback.
func BenchmarkVerify(b *testing.B) {
	v := newVerifier(b, Config{}, publishedZone().Answer)
	addr := ip("79.139.58.98")
	b.Run("cached", func(b *testing.B) {
		for b.Loop() {
			if got := v.Verify(b.Context(), addr); got.Status != Genuine {
				b.Fatal(got)
			}
		}
	})
	b.Run("round-trip", func(b *testing.B) {
		for b.Loop() {
			if _, err := v.dns.resolver.LookupAddr(b.Context(), addr.String()); err != nil {
				b.Fatal(err)
			}
		}
	})
}
