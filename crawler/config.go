package crawler

import (
	"cmp"
	"context"
	"crypto/x509"
	"fmt"
	"log/slog"
	"math"
	"net"
	"net/netip"
	"regexp"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/internal/usage"
	"github.com/lohisoft/lohibot/politeness"
	"github.com/lohisoft/lohibot/verify"
)

// A Config describes a crawler. It needs a Bot or a UserAgent; every other
// field has a default.
type Config struct {
	// Bot is a published identity. The crawler then keeps to its user agents,
	// its budget and its source addresses.
	Bot verify.Bot

	// UserAgent names the crawler to site owners, and should tell them where
	// to learn more: "MyBot/1.0 (+https://example.com/bot)". Its name, MyBot,
	// is the token for robots.txt. With a Bot, it picks one of the Bot's user
	// agents, and the default is the first.
	UserAgent string

	// Budget is the most requests that a visit makes, besides those for
	// robots.txt. The default is the Bot's, which it cannot exceed, or else 20.
	Budget int

	// Use is what the bot does with pages, in the words that owners write in
	// Content-Signal and Content-Usage: "search", which is the default, "ai-input",
	// "ai-train" or another such label. A page is not asked for if robots.txt refuses
	// that use, and not stored if its headers do.
	Use string

	// Signer, if set, signs every request, so that sites can recognize the bot by its
	// key. If signing fails, the crawl stops; nothing is sent unsigned.
	Signer *verify.Signer

	// Languages are the ones to prefer on a site that has several, the most
	// wanted first, such as {"sk", "cs", "en"}. They are sent as Accept-Language.
	// By default a visit stays in the language of the home page.
	Languages []string

	// Rank, if set, steers which pages the budget is spent on. It returns the
	// candidate's rank, raised or lowered as it likes, or false to skip it. It is called
	// when a URL is found, and again for each better link to it. A URL that was skipped
	// once stays skipped; otherwise the answer that changes the rank most is used. It is
	// not called for the home page, the seed or a redirect's target: use Guard to rule
	// out a URL. Visits call it concurrently.
	Rank func(Candidate) (rank int, keep bool)

	// NoMemory leaves Result.Memory empty, which saves a crawl that will not
	// come back about a twentieth of its processor time.
	NoMemory bool

	// Limits set the pause between requests (1 second by default) and the
	// ceilings per address and per process. Towards a public address, a pause
	// under 250 ms is raised to that, with one warning to Logger.
	Limits politeness.Limits

	// RequestTimeout bounds one request, from connecting to the body's end.
	// The default is 30 seconds.
	RequestTimeout time.Duration

	// SiteTimeout bounds one visit, not counting the time that it waits for other sites
	// on the same IP address, for free memory, or for the network to come back. The
	// visit begins no request when too little time is left for the answer. The default
	// is 10 minutes.
	SiteTimeout time.Duration

	// Concurrency is how many sites Run visits at once. The default is 100.
	// Run lowers it to what the limit on open files allows.
	Concurrency int

	// OptOut lists the domains that must not be asked. It is checked before
	// each request, and once more before a result is handed over. Nothing is crawled while the
	// list cannot be read, and if that lasts over a second the crawl ends with an error.
	OptOut *politeness.OptOut

	// Admit, if set, is asked by Run before each visit, including those to the
	// targets of moved sites. Returning false drops the seed. Use it to leave
	// out sites that are not due.
	Admit func(ctx context.Context, site string) bool

	// Guard, if set, has the last word on each request, robots.txt included.
	// It is called with the visit's context, after the pause and just before
	// sending; no connection is made to an origin until Guard has allowed a request
	// there. An error ends the visit as [Vetoed], with two exceptions: [ErrSkip] skips
	// only that URL, and an [*OptOutError] acts as if its domain were in OptOut.
	Guard func(ctx context.Context, r Request) error

	// Observe, if set, is told of each request, skipped URL and dropped seed.
	// Like Admit and Guard, it is called from many goroutines at once, and a
	// visit waits for it.
	Observe func(ctx context.Context, e Event)

	// Logger is warned when this machine's network is down and when a pause that is too
	// short is raised. It gets each visit at the Info level, and each [Event] at Debug.
	// The default is silence.
	Logger *slog.Logger

	// Network is how the crawler reaches the web.
	Network Network
}

// A Network is how the crawler reaches the web. The zero value is the public
// IPv4 internet; crawlertest supplies one that leads to a fake web. The crawler
// never uses IPv6, a proxy from the environment, cookies or credentials.
type Network struct {
	// Source is the IPv4 address to connect from. If the Bot lists addresses, the
	// default is the one of them that this machine has, and an address that is not
	// listed must be private (behind NAT) or loopback. If it lists none, the default is
	// the system's choice.
	Source netip.Addr

	// AllowPrivate lists networks that may be crawled although they are not
	// public. By default a host that has no public address is refused, so that no link
	// can lead the crawler into your own network.
	AllowPrivate []netip.Prefix

	// Resolver looks up A records. The default is Go's own resolver, with the system's
	// name servers. A *net.Resolver fits.
	Resolver interface {
		LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
	}

	// RootCAs verify the sites' certificates. The default is the system's.
	RootCAs *x509.CertPool

	// Dial, if set, opens a TCP connection to an address that the crawler has resolved and
	// allowed. Unless from is the zero Addr, it must be the connection's local address.
	Dial func(ctx context.Context, from netip.Addr, to netip.AddrPort) (net.Conn, error)
}

// A ConfigError is a field of [Config] that cannot be used.
type ConfigError struct {
	Field string // its path in Config, such as "UserAgent" or "Network.Source"
	Err   error  // what is wrong, worded to follow the field's name
}

func (e *ConfigError) Error() string { return "crawler: Config." + e.Field + " " + e.Err.Error() }
func (e *ConfigError) Unwrap() error { return e.Err }

func invalid(field, format string, args ...any) error {
	return &ConfigError{field, fmt.Errorf(format, args...)}
}

var useLabel = regexp.MustCompile(`^[a-z][a-z0-9_.*-]*$`)

func (c Config) withDefaults() (Config, error) {
	for _, f := range []struct {
		name  string
		value float64
	}{
		{"Budget", float64(c.Budget)},
		{"Bot.Budget", float64(c.Bot.Budget)},
		{"Limits.Delay", float64(c.Limits.Delay)},
		{"Limits.AddressConcurrency", float64(c.Limits.AddressConcurrency)},
		{"Limits.AddressRate", c.Limits.AddressRate},
		{"Limits.TotalRate", c.Limits.TotalRate},
		{"RequestTimeout", float64(c.RequestTimeout)},
		{"SiteTimeout", float64(c.SiteTimeout)},
		{"Concurrency", float64(c.Concurrency)},
	} {
		if f.value < 0 || math.IsNaN(f.value) {
			return c, invalid(f.name, "must be zero or more")
		}
	}
	if c.Bot.Budget > 0 && c.Budget > c.Bot.Budget {
		return c, invalid("Budget", "is %d, but %s promises %d at most", c.Budget, c.Bot.Token, c.Bot.Budget)
	}
	for _, p := range c.Network.AllowPrivate {
		if !p.IsValid() {
			return c, invalid("Network.AllowPrivate", "holds an invalid prefix")
		}
	}
	languages, err := checkedLanguages(c.Languages)
	if err != nil {
		return c, err
	}
	c.Languages = languages
	c.Use = cmp.Or(strings.ToLower(c.Use), usage.Search)
	if !useLabel.MatchString(c.Use) {
		return c, invalid("Use", `is %.40q, which is not one label such as "search" or "ai-train"`, c.Use)
	}
	c.Budget = cmp.Or(c.Budget, c.Bot.Budget, 20)
	c.Limits.Delay = cmp.Or(c.Limits.Delay, time.Second)
	c.RequestTimeout = cmp.Or(c.RequestTimeout, 30*time.Second)
	c.SiteTimeout = cmp.Or(c.SiteTimeout, 10*time.Minute)
	c.Concurrency = cmp.Or(c.Concurrency, 100)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	return c, nil
}
