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
)

// SelfCheck is for the bot's operator, before a crawl. It returns nil if site
// owners will find what the Bot says:
//
//   - Each of its Sources is [Genuine], under the Host given for it, if any.
//   - Its ListURL serves application/json, with no login and no redirect.
//   - That list holds all of the Sources and no other address.
//
// Otherwise the error has a line for each fault. A lookup that fails is one,
// since it confirms nothing. SelfCheck does not use cached verdicts, and it
// uses client as [FetchList] does.
func (v *Verifier) SelfCheck(ctx context.Context, client *http.Client) error {
	if err := v.bot.checkSources(); err != nil {
		return err
	}
	faults := make([]error, len(v.bot.Sources))
	var lookups sync.WaitGroup
	for i, source := range v.bot.Sources {
		lookups.Go(func() { faults[i] = v.checkDNS(ctx, source) })
	}
	listFaults := v.checkList(ctx, client)
	lookups.Wait()
	return errors.Join(append(faults, listFaults...)...)
}

func (v *Verifier) checkDNS(ctx context.Context, source Source) error {
	dns := v.dns
	dns.only = canonical(source.Host)
	verdict := v.cache.inTurn(ctx, plain(source.Addr), dns.check)
	if verdict.Status != Genuine {
		return fmt.Errorf("verify: DNS does not confirm %s: %s", verdict.Addr, verdict.Reason)
	}
	return nil
}

func (v *Verifier) checkList(ctx context.Context, client *http.Client) (faults []error) {
	list, contentType, err := fetchList(ctx, client, v.bot.ListURL)
	if err != nil {
		return []error{fmt.Errorf("verify: Bot.ListURL: %w", err)}
	}
	if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType != "application/json" {
		faults = append(faults, fmt.Errorf("verify: the list is served as %+.64q, not as application/json", contentType))
	}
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
