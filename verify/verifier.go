package verify

import (
	"context"
	"net/netip"
	"slices"
)

// A Verifier checks addresses and requests against one [Bot]. It is safe for concurrent use;
// share one, so that its cache and its limits apply to the whole program.
type Verifier struct {
	bot             Bot
	dns             fcrdns
	cache           *cache
	signatures      *signatureChecker // nil if the bot does not sign
	proxies         []netip.Prefix
	rejectImpostors bool
}

// New returns a Verifier, or an error that names each fault in cfg.
func New(cfg Config) (*Verifier, error) {
	if err := cfg.validate(); err != nil {
		return nil, err
	}
	cfg.Bot.Sources = slices.Clone(cfg.Bot.Sources)
	dns := newFCrDNS(cfg.Resolver, cfg.Bot.Suffix)
	return &Verifier{
		bot:             cfg.Bot,
		dns:             dns,
		cache:           newCache(cfg, dns.check),
		signatures:      newSignatureChecker(cfg),
		proxies:         slices.Clone(cfg.TrustedProxies),
		rejectImpostors: cfg.RejectImpostors,
	}, nil
}

// Verify checks addr by forward-confirmed reverse DNS. Of the address's names
// under the bot's suffix it tries up to 10, and one that resolves back is enough.
//
// Concurrent calls for one address share a lookup. A call whose ctx ends
// returns [Unknown] at once, and the lookup goes on for the others.
func (v *Verifier) Verify(ctx context.Context, addr netip.Addr) Verdict {
	switch {
	case !addr.IsValid():
		return v.named(unknown(addr, "there is no address to check"))
	case v.bot.Suffix == "":
		return v.named(unknown(plain(addr), "the bot has no Suffix, so an address proves nothing"))
	}
	return v.named(v.cache.get(ctx, plain(addr)))
}

func (v *Verifier) named(verdict Verdict) Verdict {
	verdict.Token = v.bot.Token
	return verdict
}
