package crawlflags

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// Interrupts returns two contexts. The first Ctrl-C or SIGTERM ends finishing,
// which means to take no new work. The second ends running too. Calling release
// ends both.
func Interrupts() (finishing, running context.Context, release func()) {
	running, abort := context.WithCancel(context.Background())
	finishing, finish := context.WithCancel(running)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		defer signal.Stop(signals)
		for _, step := range []func(){finish, abort} {
			select {
			case <-signals:
				step()
			case <-running.Done():
			}
		}
	}()
	return finishing, running, abort
}
