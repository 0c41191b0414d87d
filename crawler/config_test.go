package crawler

import (
	"errors"
	"net/netip"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/verify"
)

func TestInvalidConfigNamesTheField(t *testing.T) {
	own := func(agent string) func(*Config) {
		return func(c *Config) { c.Bot, c.UserAgent = verify.Bot{}, agent }
	}
	for i, c := range []struct {
		field string
		spoil func(*Config)
	}{
		{"Budget", func(c *Config) { c.Budget = 21 }},
		{"Budget", func(c *Config) { c.Budget = -1 }},
		{"Use", func(c *Config) { c.Use = "search, ai-train" }},
		{"Use", func(c *Config) { c.Use = "ai-train" }}, // LohiSoftBot has promised not to
		{"Limits.Delay", func(c *Config) { c.Limits.Delay = -1 }},
		{"RequestTimeout", func(c *Config) { c.RequestTimeout = -1 }},
		{"SiteTimeout", func(c *Config) { c.SiteTimeout = -1 }},
		{"Concurrency", func(c *Config) { c.Concurrency = -1 }},
		{"Network.AllowPrivate", func(c *Config) { c.Network.AllowPrivate = []netip.Prefix{{}} }},
		{"Network.Source", func(c *Config) { c.Network.Source = netip.IPv6Loopback() }},
		{"Bot.Token", func(c *Config) { c.Bot.Token = "" }},
		{"Bot.UserAgents", func(c *Config) { c.Bot.UserAgents = nil }},
		{"UserAgent", func(c *Config) { c.UserAgent = "LohiSoftBot/2.0" }},
		{"UserAgent", func(c *Config) { c.Bot.Budget = 100 }},
		{"UserAgent", func(c *Config) { c.Bot.Sources = nil }},
		{"UserAgent", own("")},
		{"UserAgent", own("LohiSoftBot/1.0 (+https://lohisoft.com/bot)")},
		{"UserAgent", own("MyBot/1.0 (like lohisoftbot)")},
		{"UserAgent", own("MyBot/1.0\r\nCookie: x")},
		{"UserAgent", own("Bot2000/1.0")}, // no robots.txt could name it
		{"UserAgent", own("Mozilla/5.0 (X11; Linux x86_64) Firefox/140.0")},
	} {
		cfg := Config{Bot: verify.LohiSoftBot(), Network: Network{Source: netip.MustParseAddr("127.0.0.1")}}
		if _, err := New(cfg); err != nil {
			t.Fatal(err)
		}
		c.spoil(&cfg)
		_, err := New(cfg)
		if bad, ok := errors.AsType[*ConfigError](err); !ok || bad.Field != c.field || !strings.HasPrefix(err.Error(), "crawler: Config."+c.field+" ") {
			t.Errorf("case %d, %s: got %v", i, c.field, err)
		}
	}
}

func TestP8UserAgent(t *testing.T) {
	bot := verify.LohiSoftBot()
	const compatible = "Mozilla/5.0 (compatible; My-Bot/2.1; +https://example.com/bot)"
	for _, c := range []struct {
		cfg          Config
		agent, token string
	}{
		{Config{Bot: bot}, "LohiSoftBot/1.0 (+https://lohisoft.com/bot)", "LohiSoftBot"},
		{Config{Bot: bot, UserAgent: bot.UserAgents[1]}, "LohiSoftBot/1.0 (+message@lohisoft.com)", "LohiSoftBot"},
		{Config{UserAgent: "MyBot/1.0"}, "MyBot/1.0", "MyBot"},
		{Config{UserAgent: compatible}, compatible, "My-Bot"},
	} {
		if agent, token, err := c.cfg.identity(); agent != c.agent || token != c.token || err != nil {
			t.Errorf("got %q, %q, %v; want %q, %q", agent, token, err, c.agent, c.token)
		}
	}
}

func TestP9SourceAddress(t *testing.T) {
	for _, c := range []struct{ machineHas, configured, want string }{
		{"79.139.58.121", "", "79.139.58.121"},
		{"79.139.58.98", "79.139.58.98", "79.139.58.98"},
		{"10.0.0.5", "10.0.0.5", "10.0.0.5"},
		{"10.0.0.5", "", "or crawl under a UserAgent of your own"},
		{"10.0.0.5", "79.139.58.98", "which this machine does not have"},
		{"203.0.113.7", "203.0.113.7", "connects only from"},
	} {
		cfg := Config{Bot: verify.LohiSoftBot()}
		cfg.Network.Source, _ = netip.ParseAddr(c.configured)
		got, err := cfg.source(func(a netip.Addr) bool { return a.String() == c.machineHas })
		if err == nil && got.String() != c.want || err != nil && !strings.Contains(err.Error(), c.want+" ") && !strings.HasSuffix(err.Error(), c.want) {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}
