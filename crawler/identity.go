package crawler

import (
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/crawler/internal/conn"
	"github.com/lohisoft/lohibot/internal/usage"
	"github.com/lohisoft/lohibot/verify"
)

var (
	// The name comes first, or follows "compatible;" in the form that search engines use.
	agentName = regexp.MustCompile(`^(?:Mozilla/.*\bcompatible; *)?([A-Za-z_-]+)(?:[/ ;)]|$)`)
	rfcToken  = regexp.MustCompile(`^[A-Za-z_-]+$`)
	printable = regexp.MustCompile(`^[ -~]+$`)
)

func (c Config) identity() (agent, token string, err error) {
	bot := c.Bot
	agent, token = c.UserAgent, bot.Token
	if token != "" || len(bot.UserAgents) > 0 || len(bot.Sources) > 0 {
		switch {
		case !rfcToken.MatchString(token):
			return "", "", invalid("Bot.Token", "must be letters, - and _, as RFC 9309 requires")
		case len(bot.UserAgents) == 0:
			return "", "", invalid("Bot.UserAgents", "is empty")
		case agent == "":
			agent = bot.UserAgents[0]
		case !slices.Contains(bot.UserAgents, agent):
			return "", "", invalid("UserAgent", "must be one that %s has published: %q", token, bot.UserAgents)
		}
	} else if m := agentName.FindStringSubmatch(agent); m != nil && m[1] != "Mozilla" {
		token = m[1]
	}

	lohi := verify.LohiSoftBot()
	switch {
	case agent == "":
		return "", "", invalid("UserAgent", "or Config.Bot must be set")
	case !printable.MatchString(agent):
		return "", "", invalid("UserAgent", "must be printable ASCII")
	case token == "":
		return "", "", invalid("UserAgent", `must start with the bot's own name in letters, - and _, as in "MyBot/1.0 (+https://example.com/bot)"`)
	case strings.Contains(strings.ToLower(agent+" "+token), strings.ToLower(lohi.Token)) && !keepsWordOf(bot, lohi):
		return "", "", invalid("UserAgent", "names %s, which needs Config.Bot to be verify.LohiSoftBot() as published", lohi.Token)
	case token == lohi.Token && c.Use != "" && c.Use != usage.Search:
		return "", "", invalid("Use", "is %q, but %s promises to feed a search index and nothing else", c.Use, lohi.Token)
	}
	return agent, token, nil
}

// keepsWordOf reports whether bot stays within the published identity: the same
// token, no larger budget, and no other user agents or addresses.
func keepsWordOf(bot, published verify.Bot) bool {
	return bot.Token == published.Token && bot.Budget > 0 && bot.Budget <= published.Budget &&
		isSubset(bot.UserAgents, published.UserAgents) && len(bot.Sources) > 0 && isSubset(bot.Sources, published.Sources)
}

func isSubset[T comparable](some, all []T) bool {
	return !slices.ContainsFunc(some, func(x T) bool { return !slices.Contains(all, x) })
}

// source returns the address to connect from, or zero to let the system choose.
func (c Config) source(onThisMachine func(netip.Addr) bool) (netip.Addr, error) {
	var listed []netip.Addr
	for _, s := range c.Bot.Sources {
		listed = append(listed, s.Addr.Unmap())
	}
	addr := c.Network.Source.Unmap()
	if !addr.IsValid() {
		if i := slices.IndexFunc(listed, func(a netip.Addr) bool { return a.Is4() && onThisMachine(a) }); i >= 0 {
			return listed[i], nil
		} else if len(listed) == 0 {
			return addr, nil
		}
		return addr, invalid("Network.Source", "is not set, and this machine has none of %s's addresses %v; "+
			"set it to the private address that NAT maps to one of them, or crawl under a UserAgent of your own and no Bot", c.Bot.Token, listed)
	}
	switch {
	case !addr.Is4() || addr.IsUnspecified():
		return addr, invalid("Network.Source", "is %s, not an IPv4 address of a machine", addr)
	case len(listed) > 0 && !slices.Contains(listed, addr) && !addr.IsPrivate() && !addr.IsLoopback():
		return addr, invalid("Network.Source", "is %s, but %s connects only from %v, or from a private address behind NAT", addr, c.Bot.Token, listed)
	case c.Network.Dial == nil && !onThisMachine(addr):
		return addr, invalid("Network.Source", "is %s, which this machine does not have", addr)
	}
	return addr, nil
}

// canBind reports whether this machine has addr, by opening a socket there. It sends nothing.
func canBind(addr netip.Addr) bool {
	socket, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(addr, 0)))
	return err == nil && socket.Close() == nil
}

func (c Config) connections() (*conn.Client, error) {
	source, err := c.source(canBind)
	if err != nil {
		return nil, err
	}
	n := c.Network
	client, err := conn.NewClient(conn.Options{
		Source: source, Private: slices.Clone(n.AllowPrivate), Resolver: n.Resolver, RootCAs: n.RootCAs, Dial: n.Dial,
	})
	if err != nil {
		return nil, invalid("Network.RootCAs", "is not set, and %w", err)
	}
	return client, nil
}
