package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/lohisoft/lohibot/verify"
)

func (c *command) checkSelf(ctx context.Context) (int, error) {
	bot := verify.LohiSoftBot()
	bot.ListURL = cmp.Or(c.list, bot.ListURL)
	v, err := c.verifier(bot)
	if err != nil {
		return 0, err
	}
	if faults := v.SelfCheck(ctx, c.client()); faults != nil {
		fmt.Fprintf(c.stdout, "%v\nself-check failed\n", faults)
		return exitFailed, nil
	}
	for _, source := range bot.Sources {
		fmt.Fprintf(c.stdout, "%s is confirmed as %s\n", source.Addr, source.Host)
	}
	fmt.Fprintf(c.stdout, "%s lists these and no others\nself-check passed\n", bot.ListURL)
	return exitOK, nil
}
