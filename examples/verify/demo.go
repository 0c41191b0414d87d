package main

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/lohisoft/lohibot/verify"
)

func (c *command) demo(ctx context.Context) error {
	server, err := startDemoDNS()
	if err != nil {
		return err
	}
	defer server.Close()
	c.resolver = resolverAt(server.LocalAddr().String())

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
