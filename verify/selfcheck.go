package verify

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"
)

// SelfCheck is for the bot's operator, before a crawl. It returns nil if site
// owners will find what the Bot says:
//
//   - If it has a Suffix, each of its Sources is [Genuine], under the Host given
//     for it, if any.
//   - Its ListURL serves application/json, with no login and no redirect.
//   - That list holds all of the Sources and no other address.
//   - Its SignatureAgent, if it has one, serves a directory with a valid key.
//
// A Bot that has only a SignatureAgent, with no Suffix and no Sources, gets only
// the last check. [New] requires [Config.Hosts] for a bot that signs, although
// SelfCheck does not use them: give the bot's own host name.
//
// The error has a line for each fault. A DNS lookup that fails is a fault, since it
// confirms nothing. SelfCheck does not use cached verdicts, and it uses client as
// [FetchList] does.
func (v *Verifier) SelfCheck(ctx context.Context, client *http.Client) error {
	var faults []error
	if v.bot.Suffix != "" || len(v.bot.Sources) > 0 {
		faults = v.checkAddresses(ctx, client)
	}
	if v.signatures != nil {
		faults = append(faults, checkDirectory(ctx, client, v.signatures.keys.url)...)
	}
	return errors.Join(faults...)
}

func (v *Verifier) checkAddresses(ctx context.Context, client *http.Client) []error {
	if err := v.bot.checkSources(); err != nil {
		return []error{err}
	}
	faults := make([]error, len(v.bot.Sources))
	var lookups sync.WaitGroup
	for i, source := range v.bot.Sources {
		lookups.Go(func() { faults[i] = v.checkDNS(ctx, source) })
	}
	listFaults := v.checkList(ctx, client)
	lookups.Wait()
	return append(faults, listFaults...)
}

func (v *Verifier) checkDNS(ctx context.Context, source Source) error {
	if v.bot.Suffix == "" {
		return nil
	}
	dns := v.dns
	dns.only = canonical(source.Host)
	verdict := v.cache.inTurn(ctx, plain(source.Addr), dns.check)
	if verdict.Status != Genuine {
		return fmt.Errorf("verify: DNS does not confirm %s: %s", verdict.Addr, verdict.Reason)
	}
	return nil
}

func (v *Verifier) checkList(ctx context.Context, client *http.Client) (faults []error) {
	list, header, err := fetchList(ctx, client, v.bot.ListURL)
	if err != nil {
		return []error{fmt.Errorf("verify: Bot.ListURL: %w", err)}
	}
	faults = append(faults, checkMediaType("the list", header, jsonType))
	for _, source := range v.bot.Sources {
		if !list.Contains(source.Addr) {
			faults = append(faults, fmt.Errorf("verify: the list lacks %s", source.Addr))
		}
	}
	for _, prefix := range list.Prefixes {
		if addr, found := strangerIn(prefix, v.bot.Sources); found {
			faults = append(faults, fmt.Errorf("verify: the list holds %s, but %s is not one of Bot.Sources", prefix, addr))
		}
	}
	return faults
}

func checkDirectory(ctx context.Context, client *http.Client, url string) []error {
	keys, header, err := fetchKeySet(ctx, client, url)
	if err != nil {
		return []error{fmt.Errorf("verify: Bot.SignatureAgent: %w", err)}
	}
	faults := []error{checkMediaType("the key directory", header, directoryType)}
	for _, key := range keys {
		if key.validAt(time.Now()) {
			return faults
		}
	}
	return append(faults, errors.New("verify: the key directory holds no Ed25519 key that is valid now"))
}

func checkMediaType(what string, h http.Header, want string) error {
	if mediaType, _, _ := mime.ParseMediaType(h.Get("Content-Type")); mediaType != want {
		return fmt.Errorf("verify: %s is served as %+.64q, not as %s", what, h.Get("Content-Type"), want)
	}
	return nil
}

// strangerIn returns the first address of prefix that is not a source. However
// wide the prefix, that takes at most one step more than there are sources.
func strangerIn(prefix netip.Prefix, sources []Source) (netip.Addr, bool) {
	for addr := prefix.Addr(); prefix.Contains(addr); addr = addr.Next() {
		if !slices.ContainsFunc(sources, func(s Source) bool { return plain(s.Addr) == addr }) {
			return addr, true
		}
	}
	return netip.Addr{}, false
}
