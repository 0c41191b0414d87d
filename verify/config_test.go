package verify

import (
	"net"
	"net/netip"
	"testing"
)

func TestNewNamesEveryFault(t *testing.T) {
	_, err := New(Config{Timeout: -1, MaxLookups: -1, CacheSize: -1, CacheTTL: -1, TrustedProxies: make([]netip.Prefix, 1)})
	wantError(t, err, "Bot.Token", "Bot.Suffix", "Timeout", "MaxLookups", "CacheSize", "CacheTTL", "TrustedProxies[0]")

	for _, suffix := range []string{".", "*.bot.example.com", "https://example.com", "a..example.com", " example.com", "example.com\n"} {
		_, err := New(Config{Bot: Bot{Token: "ExampleBot", Suffix: suffix}})
		wantError(t, err, "Bot.Suffix")
	}
	_, err = New(Config{Bot: Bot{Token: "ExampleBot/1.0", Suffix: "example.com"}})
	wantError(t, err, "Bot.Token")
}

func TestNewChecksWhatSignaturesNeed(t *testing.T) {
	_, err := New(Config{Bot: Bot{Token: "ExampleBot", SignatureAgent: "http://bot.test"}})
	wantError(t, err, "Bot.SignatureAgent: want an https origin", "Hosts is empty")

	for _, host := range []string{"", "https://a.test", "a.test:443", "*a.test", "a.*.test"} {
		_, err := New(Config{Bot: signingBot, Hosts: []string{"a.test", host}})
		wantError(t, err, "Hosts[1]")
	}
}

func TestTheCResolverIsNeverUsed(t *testing.T) {
	for _, resolver := range []*net.Resolver{nil, net.DefaultResolver} {
		if !newFCrDNS(resolver, "example.com").resolver.PreferGo {
			t.Errorf("Resolver %v would leave lookups to the C library", resolver)
		}
	}
}
