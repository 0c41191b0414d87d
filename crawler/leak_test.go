package crawler_test

import (
	"context"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/politeness"
)

// TestNoGoroutineOfTheCrawlerIsLeftWaiting looks at once, as a leak check does.
// One that has said that it is done may still be on its way out, but none may
// be waiting for anything.
func TestNoGoroutineOfTheCrawlerIsLeftWaiting(t *testing.T) {
	web := crawlertest.NewWeb()
	defer web.Close()
	web.Handle("*/*", page("/a", "/b"))
	web.Handle("stalled.test/a", stall)
	for _, last := range []string{"last.test", "stalled.test"} {
		ctx, cancel := context.WithCancel(t.Context())
		cfg := crawler.Config{UserAgent: "MyBot", Network: web.Network(), Limits: politeness.Limits{Delay: time.Millisecond}}
		cfg.Guard = func(_ context.Context, r crawler.Request) error {
			if r.URL == "https://stalled.test/a" {
				time.AfterFunc(10*time.Millisecond, cancel)
			}
			return nil
		}
		_ = crawler.Run(ctx, cfg, crawler.Seeds(append(numbered("s%d.test", 10), last)...), crawler.JSONLines(io.Discard))
		stacks := make([]byte, 1<<20)
		for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
			isOurs := strings.Contains(stack, "lohibot/crawler/internal/conn") || strings.Contains(stack, "lohibot/crawler.") || strings.Contains(stack, "http.(*persistConn)")
			isLeaving := !strings.Contains(stack, ".Read") && (strings.Contains(stack, "[runnable]") || strings.Contains(stack, "[running]"))
			if isOurs && !isLeaving {
				t.Errorf("left behind:\n%s", stack)
			}
		}
		cancel()
	}
}
