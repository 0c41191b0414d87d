package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"os"
	"slices"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"

	"github.com/lohisoft/lohibot/verify"
)

// lookupsAtOnce is under the Verifier's own limit, so that no address spends
// its time waiting for a turn.
const lookupsAtOnce = 32

func (c *command) checkLog(ctx context.Context) error {
	bot := verify.LohiSoftBot()
	v, err := c.verifier(bot)
	if err != nil {
		return err
	}
	log := c.stdin
	if c.log != "-" {
		f, err := os.Open(c.log)
		if err != nil {
			return err
		}
		defer f.Close()
		log = f
	}

	// What was read before an error is still reported.
	t, err := tallyLog(log, bot)
	t.report(c.stdout, bot.Token, t.verify(ctx, v))
	if err == nil && t.requests == 0 && t.unreadable > 0 {
		return fmt.Errorf("no line could be read (%s); want the combined format or Caddy's JSON, plain or in gzip", t.samples[0])
	}
	return err
}

// verify returns a verdict for each claimant, the busiest first.
func (t tally) verify(ctx context.Context, v *verify.Verifier) []verify.Verdict {
	addrs := slices.SortedFunc(maps.Keys(t.claims), func(a, b netip.Addr) int {
		return cmp.Or(cmp.Compare(t.claims[b], t.claims[a]), a.Compare(b))
	})
	verdicts := make([]verify.Verdict, len(addrs))
	var lookups errgroup.Group
	lookups.SetLimit(lookupsAtOnce)
	for i, addr := range addrs {
		lookups.Go(func() error {
			verdicts[i] = v.Verify(ctx, addr)
			return nil
		})
	}
	_ = lookups.Wait() // a failed lookup is a verdict, not an error
	return verdicts
}

func (t tally) report(w io.Writer, token string, verdicts []verify.Verdict) {
	byStatus, claims := map[verify.Status]int{}, 0
	if len(verdicts) > 0 {
		table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ADDRESS\tREQUESTS\tVERDICT\tREASON")
		for _, v := range verdicts {
			requests := t.claims[v.Addr]
			byStatus[v.Status] += requests
			claims += requests
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", v.Addr, requests, v.Status, v.Reason)
		}
		fmt.Fprintln(table)
		table.Flush()
	}
	fmt.Fprintf(w, "Requests read: %d\n", t.requests)
	fmt.Fprintf(w, "Claiming to be %s: %d (%d genuine, %d impostor, %d unknown)\n",
		token, claims, byStatus[verify.Genuine], byStatus[verify.Impostor], byStatus[verify.Unknown])
	fmt.Fprintf(w, "Unreadable lines: %d\n", t.unreadable)
	for _, sample := range t.samples {
		fmt.Fprintf(w, "  %s\n", sample)
	}
	if more := t.unreadable - len(t.samples); more > 0 {
		fmt.Fprintf(w, "  and %d more\n", more)
	}
}
