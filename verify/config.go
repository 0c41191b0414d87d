package verify

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"time"
)

// Config sets up a [Verifier]. Only Bot is required, and Hosts if the bot signs.
type Config struct {
	// Bot is the crawler to recognize. It needs a Token, and a Suffix or a
	// SignatureAgent or both.
	Bot Bot

	// Hosts are the names of this site, without ports: "example.com", or
	// "*.example.com" for all under it. Signatures are accepted for these only.
	// Without that check, any site that the bot visits could send the signature
	// on to this one, with its own name in the Host header. Give "*" if a proxy
	// in front already refuses other names.
	Hosts []string

	// Client fetches the key directory at Bot.SignatureAgent, by the rules of
	// [FetchList] and once a minute at most. The default is [http.DefaultClient].
	//
	// Keys are cached as Cache-Control says, from a minute to 24 hours, or else
	// for an hour. If the directory is down when they expire, they are used for up to 24
	// hours more. A directory may have up to 64 KiB and 32 keys. A key is valid only
	// between its "nbf" and "exp" times, if it has them.
	Client *http.Client

	// Resolver says where DNS questions go; only its Dial is used. The default is the
	// system's name servers. The questions are always asked by Go's own resolver,
	// because the C library's returns only one name of an address.
	Resolver *net.Resolver

	// Timeout limits the check of one address: both DNS lookups, and any wait that MaxLookups
	// causes. It also limits a fetch of the key directory. The default is 5 seconds.
	Timeout time.Duration

	// MaxLookups is how many addresses are looked up at once. Others wait for
	// their turn. The default is 64.
	MaxLookups int

	// CacheSize is how many verdicts are kept. The default is 10,000.
	CacheSize int

	// CacheTTL is how long a verdict is kept. The default is 10 minutes.
	CacheTTL time.Duration

	// TrustedProxies are the reverse proxies whose X-Forwarded-For header the
	// middleware believes. The default is none. Behind a proxy that is not
	// named here, the bot looks like an impostor.
	TrustedProxies []netip.Prefix

	// RejectImpostors makes the middleware answer impostors with 403. The
	// default is to pass every request on, with its verdict.
	RejectImpostors bool
}

const (
	defaultTimeout    = 5 * time.Second
	defaultMaxLookups = 64
	defaultCacheSize  = 10_000
	defaultCacheTTL   = 10 * time.Minute
)

var (
	tokenSyntax  = regexp.MustCompile(`^[\w.-]+$`)
	suffixSyntax = regexp.MustCompile(`^\.?[\w-]+(\.[\w-]+)*\.?$`)
)

// validate returns all that is wrong with c, so that one run shows it.
func (c Config) validate() error {
	var errs []error
	require := func(ok bool, problem string) {
		if !ok {
			errs = append(errs, errors.New("verify: "+problem))
		}
	}
	require(tokenSyntax.MatchString(c.Bot.Token), fmt.Sprintf(`Bot.Token is %q, want a name such as "ExampleBot"`, c.Bot.Token))
	signs := c.Bot.SignatureAgent != ""
	if c.Bot.Suffix != "" || !signs {
		require(suffixSyntax.MatchString(c.Bot.Suffix), fmt.Sprintf(`Bot.Suffix is %q, want a domain such as ".bot.example.com"`, c.Bot.Suffix))
	}
	if signs {
		_, err := parseAgent(c.Bot.SignatureAgent)
		require(err == nil, fmt.Sprint("Bot.SignatureAgent: ", err))
		require(len(c.Hosts) > 0, `Hosts is empty, but signatures can only be checked against this site's names, such as "example.com"`)
	}
	_, err := parseHosts(c.Hosts)
	require(err == nil, fmt.Sprint(err))
	require(c.Timeout >= 0, "Timeout is negative")
	require(c.MaxLookups >= 0, "MaxLookups is negative")
	require(c.CacheSize >= 0, "CacheSize is negative")
	require(c.CacheTTL >= 0, "CacheTTL is negative")
	for i, proxy := range c.TrustedProxies {
		require(proxy.IsValid(), fmt.Sprintf("TrustedProxies[%d] is not a valid prefix", i))
	}
	return errors.Join(errs...)
}

// checkSources returns an error unless the bot has addresses to publish.
func (b Bot) checkSources() error {
	if len(b.Sources) == 0 {
		return errors.New("verify: Bot.Sources is empty")
	}
	for i, source := range b.Sources {
		if !source.Addr.IsValid() {
			return fmt.Errorf("verify: Bot.Sources[%d] has no address", i)
		}
	}
	return nil
}
