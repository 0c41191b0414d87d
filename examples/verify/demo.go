package main

import (
	"context"
	"fmt"
	"net/netip"

	"golang.org/x/net/dns/dnsmessage"

	"github.com/lohisoft/lohibot/internal/dnstest"
	"github.com/lohisoft/lohibot/verify"
)

var (
	demoForger = netip.MustParseAddr("203.0.113.66")
	demoOutage = netip.MustParseAddr("198.51.100.7")
)

func demoZone() dnstest.Zone {
	sources := verify.LohiSoftBot().Sources
	zone := dnstest.Zone{
		dnstest.Reverse(demoForger): {Names: []string{sources[0].Host}},
		dnstest.Reverse(demoOutage): {RCode: dnsmessage.RCodeServerFailure},
	}
	for _, source := range sources {
		zone.AddHost(source.Host, source.Addr)
	}
	return zone
}

func (c *command) demo(ctx context.Context) error {
	server, err := dnstest.Start(demoZone().Answer)
	if err != nil {
		return err
	}
	defer server.Close()
	c.resolver = dnstest.Resolver(server.Addr())

	fmt.Fprintln(c.stdout, "A demo, against a DNS server inside this program. For real checks, see -h.")
	for _, scene := range []struct {
		story string
		addr  netip.Addr
	}{
		{"The real crawler", verify.LohiSoftBot().Sources[0].Addr},
		{"Someone who gave their own address the crawler's name", demoForger},
		{"An address whose DNS is down", demoOutage},
	} {
		fmt.Fprintf(c.stdout, "\n# %s\n", scene.story)
		if _, err := c.checkAddress(ctx, scene.addr.String()); err != nil {
			return err
		}
	}
	return nil
}
