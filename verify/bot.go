package verify

import "net/netip"

// A Bot is what a crawler's operator has published about it. The same value
// configures the crawler and a site's [Verifier], so the two always agree.
type Bot struct {
	// Token is the name that robots.txt files and robots meta tags use.
	Token string

	// UserAgents are the User-Agent headers that the bot sends. The first is
	// the current one; all are genuine.
	UserAgents []string

	// Suffix is the domain under which each address has its reverse DNS name,
	// such as ".bot.example.com".
	Suffix string

	// Sources are the only machines that the bot connects from.
	Sources []Source

	// Budget is the most requests that one visit makes of a site, not counting
	// those for robots.txt.
	Budget int

	// Operator is who runs the bot.
	Operator string

	// Contact is the email address that takes questions and opt-outs.
	Contact string

	// InfoURL is the page that describes the bot.
	InfoURL string

	// ListURL is where the addresses are published, as an ips.json.
	ListURL string

	// SignatureAgent is the origin of the bot's key directory, such as
	// "https://bot.example.com". It is empty if the bot publishes no keys.
	SignatureAgent string
}

// A Source is one machine that a bot connects from.
type Source struct {
	Addr netip.Addr
	Host string // its reverse DNS name
}

// LohiSoftBot returns the identity of the crawler that LohiSoft s.r.o. runs.
// Anyone can borrow its name, but only LohiSoft's machines pass verification.
// LohiSoft has published no signing key, so it has no SignatureAgent.
func LohiSoftBot() Bot {
	return Bot{
		Token: "LohiSoftBot",
		UserAgents: []string{
			"LohiSoftBot/1.0 (+https://lohisoft.com/bot)",
			"LohiSoftBot/1.0 (+message@lohisoft.com)",
		},
		Suffix: ".bot.lohisoft.com",
		Sources: []Source{
			{netip.MustParseAddr("79.139.58.98"), "crawler1.bot.lohisoft.com"},
			{netip.MustParseAddr("79.139.58.121"), "crawler2.bot.lohisoft.com"},
		},
		Budget:   20,
		Operator: "LohiSoft s.r.o.",
		Contact:  "message@lohisoft.com",
		InfoURL:  "https://lohisoft.com/bot",
		ListURL:  "https://lohisoft.com/bot/ips.json",
	}
}
