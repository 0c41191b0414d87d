// Verify tells whether an address, or the visitors in an access log, really are
// LohiSoftBot. Run it with -h for the details, or with no arguments for a demo.
//
// It reads a log as a stream, plain or in gzip, and "-" is standard input:
//
//   - nginx's and Apache's combined format, also with further fields or as vhost_combined
//   - Caddy's JSON or console format, where the client is client_ip if there is one
//   - either after a prefix of RFC 3164, RFC 5424, rsyslog, BusyBox or journalctl
//
// A line over 1 MiB is unreadable, and the first five unreadable lines are named.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"

	"github.com/lohisoft/lohibot/verify"
)

const usage = `Usage:
  verify                        show the three verdicts, against a demo DNS
  verify [flags] ADDRESS        check an address: exit 0 genuine, 1 impostor, 3 unknown
  verify [flags] -log FILE      check all who claim to be the bot in an access log
  verify [flags] -self          check the bot's own DNS and list: exit 0 passed, 1 failed
Wrong usage, or input that cannot be read, exits with 2.

Flags:
`

const (
	exitOK      = 0
	exitFailed  = 1
	exitUsage   = 2
	exitUnknown = 3
)

// A command is one run of the program.
type command struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	transport      *http.Transport

	// From the command line.
	resolver *net.Resolver
	list     string
	log      string
	self     bool
}

func main() {
	c := command{
		stdin:     os.Stdin,
		stdout:    os.Stdout,
		stderr:    os.Stderr,
		transport: &http.Transport{Proxy: http.ProxyFromEnvironment},
	}
	os.Exit(c.run(context.Background(), os.Args[1:]))
}

func (c *command) run(ctx context.Context, args []string) int {
	flags := flag.NewFlagSet("verify", flag.ContinueOnError)
	flags.SetOutput(c.stderr)
	flags.Usage = func() {
		fmt.Fprint(c.stderr, usage)
		flags.PrintDefaults()
	}
	flags.Func("resolver", "ask the DNS server at `HOST:PORT` instead of the system's", c.setResolver)
	flags.StringVar(&c.log, "log", "", "read `FILE`, a log in the combined format or Caddy's JSON, plain or in gzip; - is standard input")
	flags.BoolVar(&c.self, "self", false, "run the operator's self-check")
	flags.StringVar(&c.list, "list", "", "with ADDRESS, also look in the ips.json at `FILE-OR-URL`; with -self, check this URL")
	addresses, err := parseInAnyOrder(flags, args)
	if errors.Is(err, flag.ErrHelp) {
		return exitOK
	} else if err != nil {
		return exitUsage
	}

	code, err := c.dispatch(ctx, flags, addresses)
	if err != nil {
		fmt.Fprintln(c.stderr, err)
		return exitUsage
	}
	return code
}

// parseInAnyOrder parses the flags wherever they stand, and returns the other arguments.
func parseInAnyOrder(flags *flag.FlagSet, args []string) (others []string, err error) {
	for {
		if err := flags.Parse(args); err != nil || flags.NArg() == 0 {
			return others, err
		}
		others, args = append(others, flags.Arg(0)), flags.Args()[1:]
	}
}

func (c *command) dispatch(ctx context.Context, flags *flag.FlagSet, args []string) (int, error) {
	switch {
	case len(args) == 0 && flags.NFlag() == 0:
		return exitOK, c.demo(ctx)
	case len(args) == 1 && c.log == "" && !c.self:
		return c.checkAddress(ctx, args[0])
	case len(args) == 0 && c.log != "" && !c.self && c.list == "":
		return exitOK, c.checkLog(ctx)
	case len(args) == 0 && c.log == "" && c.self:
		return c.checkSelf(ctx)
	}
	flags.Usage()
	return exitUsage, errors.New("want one of ADDRESS, -log and -self, and no -list with -log")
}

func (c *command) setResolver(server string) error {
	host, port, _ := net.SplitHostPort(server)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 || host == "" {
		return errors.New("want HOST:PORT, such as 127.0.0.1:53")
	}
	c.resolver = resolverAt(server)
	c.transport.DialContext = (&net.Dialer{Resolver: c.resolver}).DialContext
	return nil
}

// resolverAt returns a resolver that sends every question to one server.
func resolverAt(server string) *net.Resolver {
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, server)
	}
	return &net.Resolver{PreferGo: true, Dial: dial}
}

func (c *command) verifier(bot verify.Bot) (*verify.Verifier, error) {
	return verify.New(verify.Config{Bot: bot, Resolver: c.resolver})
}

func (c *command) client() *http.Client { return &http.Client{Transport: c.transport} }
