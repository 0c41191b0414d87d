package main

import (
	"context"
	"fmt"
	"io"
	"net/netip"
	"os"
	"strings"

	"github.com/lohisoft/lohibot/verify"
)

var exitCodes = map[verify.Status]int{
	verify.Genuine:  exitOK,
	verify.Impostor: exitFailed,
	verify.Unknown:  exitUnknown,
}

func (c *command) checkAddress(ctx context.Context, arg string) (int, error) {
	addr, err := parseAddress(arg)
	if err != nil {
		return 0, fmt.Errorf("%+q is not an IP address, such as 192.0.2.1 or 2001:db8::1", arg)
	}
	v, err := c.verifier(verify.LohiSoftBot())
	if err != nil {
		return 0, err
	}
	verdict := v.Verify(ctx, addr)
	fmt.Fprintf(c.stdout, "%s%s\n", verdict.Trace, verdict)

	if c.list != "" {
		list, err := c.readList(ctx)
		if err != nil {
			return 0, err
		}
		if list.Contains(addr) {
			fmt.Fprintf(c.stdout, "listed: the list holds %s\n", verdict.Addr)
		} else {
			fmt.Fprintf(c.stdout, "not listed: the list lacks %s\n", verdict.Addr)
		}
	}
	return exitCodes[verdict.Status], nil
}

// parseAddress reads an address as logs give it, with or without a port.
func parseAddress(s string) (netip.Addr, error) {
	s = strings.TrimSpace(s)
	if withPort, err := netip.ParseAddrPort(s); err == nil {
		s = withPort.Addr().String()
	}
	addr, err := netip.ParseAddr(s)
	return addr.Unmap().WithZone(""), err
}

func (c *command) readList(ctx context.Context) (verify.List, error) {
	if strings.Contains(c.list, "://") {
		return verify.FetchList(ctx, c.client(), c.list)
	}
	f, err := os.Open(c.list)
	if err != nil {
		return verify.List{}, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, 2<<20)) // enough for ParseList to call it too large
	if err != nil {
		return verify.List{}, err
	}
	return verify.ParseList(data)
}
