// Package crawlflags is the command line that the crawling examples share.
package crawlflags

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/politeness"
	"github.com/lohisoft/lohibot/verify"
)

// ErrUsage is wrapped by errors in the command line, which exit with status 2.
var ErrUsage = errors.New("wrong usage")

// Flags say how to crawl.
type Flags struct {
	// Network is where Config starts from. Set it to crawl a fake web.
	Network crawler.Network

	exclude, userAgent string
	delay, timeout     time.Duration
	concurrency        int
	source             netip.Addr
	allowPrivate       bool
	languages          string
	signing            signing
	stderr             io.Writer
}

// Register defines the flags on set.
func Register(set *flag.FlagSet) *Flags {
	f := &Flags{stderr: set.Output()}
	set.StringVar(&f.exclude, "exclude", "", "`file` of opted-out domains, reread when it changes")
	set.StringVar(&f.userAgent, "user-agent", verify.LohiSoftBot().Token, "your bot's `name`, such as \"MyBot/1.0 (+https://example.com/bot)\"")
	set.DurationVar(&f.delay, "delay", time.Second, "pause after each response from a site; at least 250ms towards a public address")
	set.DurationVar(&f.timeout, "timeout", 30*time.Second, "limit for one request")
	set.IntVar(&f.concurrency, "concurrency", 100, "sites to visit at once")
	set.TextVar(&f.source, "source-ip", netip.Addr{}, "IPv4 `address` to connect from")
	set.BoolVar(&f.allowPrivate, "allow-private", false, "also crawl hosts at loopback and private addresses")
	set.StringVar(&f.languages, "languages", "", "the `languages` to prefer, the most wanted first, such as sk,cs,en (default the home page's)")
	f.signing.register(set)
	return f
}

// NewSet returns a flag set whose usage is text, and then the flags.
func NewSet(text string, stderr io.Writer) *flag.FlagSet {
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.SetOutput(stderr)
	set.Usage = func() {
		fmt.Fprintln(stderr, text)
		set.PrintDefaults()
	}
	return set
}

// Parse returns the arguments that are not flags, which may stand anywhere.
// Its errors have been printed, with the usage, and need only ExitCode.
func Parse(set *flag.FlagSet, args []string) (rest []string, err error) {
	for {
		if err := set.Parse(args); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUsage, err)
		}
		if set.NArg() == 0 {
			return rest, refuseEmpty(set)
		}
		rest, args = append(rest, set.Arg(0)), set.Args()[1:]
	}
}

// refuseEmpty catches an unset shell variable, with which -exclude would exclude nothing.
func refuseEmpty(set *flag.FlagSet) (err error) {
	set.Visit(func(f *flag.Flag) {
		if f.Value.String() == "" {
			err = fmt.Errorf("%w: -%s is empty", ErrUsage, f.Name)
			fmt.Fprintln(set.Output(), err)
		}
	})
	return err
}

// private leaves out link-local addresses, where clouds keep their credentials.
var private = []string{"127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10"}

// OptOut opens the list that -exclude names, or returns nil if it names none.
// It prints the list's warnings.
func (f *Flags) OptOut() (*politeness.OptOut, error) {
	if f.exclude == "" {
		return nil, nil
	}
	list, err := politeness.OpenOptOut(f.exclude)
	for _, warning := range list.Warnings() {
		fmt.Fprintln(f.stderr, "warning:", warning)
	}
	return list, err
}

// Config returns a configuration that the crawler accepts.
func (f *Flags) Config() (cfg crawler.Config, err error) {
	if f.delay <= 0 || f.timeout <= 0 || f.concurrency <= 0 {
		return cfg, fmt.Errorf("%w: -delay, -timeout and -concurrency must be more than zero", ErrUsage)
	}
	cfg = crawler.Config{
		UserAgent:      f.userAgent,
		Limits:         politeness.Limits{Delay: f.delay},
		RequestTimeout: f.timeout,
		Concurrency:    f.concurrency,
		Languages:      splitList(f.languages),
		Network:        f.Network,
	}
	cfg.Signer, err = f.signing.signer()
	if err != nil {
		return cfg, err
	}
	if bot := verify.LohiSoftBot(); f.userAgent == bot.Token {
		cfg.Bot, cfg.UserAgent = bot, ""
	} else if slices.Contains(bot.UserAgents, f.userAgent) {
		cfg.Bot = bot
	}
	if f.source.IsValid() {
		cfg.Network.Source = f.source
	}
	if f.allowPrivate {
		cfg.Network.AllowPrivate = nil
		for _, block := range private {
			cfg.Network.AllowPrivate = append(cfg.Network.AllowPrivate, netip.MustParsePrefix(block))
		}
	}
	if _, err := crawler.New(cfg); err != nil {
		return cfg, inFlagTerms(err, cfg)
	}
	cfg.OptOut, err = f.OptOut()
	return cfg, err
}

// flagOf names the flag behind each field of crawler.Config that a user can get wrong.
var flagOf = map[string]string{"UserAgent": "-user-agent", "Languages": "-languages"}

// inFlagTerms rewords an error of crawler.New for someone who sees flags and no Config.
func inFlagTerms(err error, cfg crawler.Config) error {
	bad, ok := errors.AsType[*crawler.ConfigError](err)
	token := verify.LohiSoftBot().Token
	switch {
	case !ok:
		return err
	case bad.Field == "Network.Source" && !cfg.Network.Source.IsValid():
		return fmt.Errorf("this machine has none of %s's addresses; set -source-ip to the private address that NAT maps to one of them, "+
			`or crawl under your own name: -user-agent "MyBot/1.0 (+https://example.com/bot)"`, token)
	case bad.Field == "Network.Source":
		return fmt.Errorf("-source-ip %w", bad.Err)
	case bad.Field == "UserAgent" && strings.Contains(strings.ToLower(cfg.UserAgent), strings.ToLower(token)):
		return fmt.Errorf("%w: -user-agent names %s, which is only for its published user agents", ErrUsage, token)
	case flagOf[bad.Field] != "":
		return fmt.Errorf("%w: %s %w", ErrUsage, flagOf[bad.Field], bad.Err)
	}
	return err
}

// ExitCode returns 0 for no error or -h, 2 for wrong usage and 1 for any other.
func ExitCode(err error) int {
	switch {
	case err == nil, errors.Is(err, flag.ErrHelp):
		return 0
	case errors.Is(err, ErrUsage):
		return 2
	}
	return 1
}
