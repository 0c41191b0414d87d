// Package browsertest drives a headless Chromium, for tests of pages on loopback.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// Keys for [Browser.Type] and [Browser.Follow].
const (
	Tab   = kb.Tab
	Enter = kb.Enter
)

// patience is a guard against hanging, long enough for a busy machine.
const patience = 2 * time.Minute

// A Browser is one tab. Its methods end the test when they fail.
type Browser struct {
	t   testing.TB
	ctx context.Context
}

// Start runs the chromium on PATH until the test ends, or skips the test if
// there is none. The flags, which may be nil, are added to its command line.
// The browser resolves no host name, so give it URLs on 127.0.0.1.
func Start(t testing.TB, flags map[string]string) *Browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("this test needs chromium on PATH")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)
	for name, value := range flags {
		options = append(options, chromedp.Flag(name, value))
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)

	b := &Browser{t, ctx}
	b.Desktop()
	return b
}

// Desktop makes the window 1280 pixels wide, as it is at the start.
func (b *Browser) Desktop() {
	b.t.Helper()
	b.check(chromedp.Do(b.ctx, chromedp.EmulateViewport(1280, 800)))
}

// Phone makes the window that of a phone 360 pixels wide.
func (b *Browser) Phone() {
	b.t.Helper()
	b.check(chromedp.Do(b.ctx, chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulatePortrait)))
}

// Open loads url.
func (b *Browser) Open(url string) {
	b.t.Helper()
	b.check(chromedp.Do(b.ctx, chromedp.Navigate(url)))
}

// Type presses keys, one after the other.
func (b *Browser) Type(keys string) {
	b.t.Helper()
	b.check(chromedp.Do(b.ctx, chromedp.KeyEvent(keys)))
}

// Follow presses keys that lead to another page, and waits until it has loaded.
func (b *Browser) Follow(keys string) {
	b.t.Helper()
	_, err := chromedp.RunResponse(b.ctx, chromedp.KeyEvent(keys))
	b.check(err)
}

// Back goes to the page before, which must have another URL.
func (b *Browser) Back() {
	b.t.Helper()
	const loaded = `document.readyState == "complete" ? location.href : ""`
	from := Eval[string](b, "history.back(), location.href")
	// A page that the browser has kept in memory fires no load event, and an expression fails while pages change.
	for b.ctx.Err() == nil {
		if now, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](loaded)); err == nil && now != "" && now != from {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	b.check(b.ctx.Err())
}

// Eval returns the value of a JavaScript expression on the page in b.
func Eval[T any](b *Browser, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	b.check(err)
	return value
}

// Width returns how wide the page is laid out, in pixels. On a phone, more
// than 360 means that it scrolls sideways or has shrunk.
func (b *Browser) Width() int {
	b.t.Helper()
	return Eval[int](b, "document.documentElement.scrollWidth")
}

// Screenshot saves the whole page as name.png among the test's artifacts, which
// go test keeps when given -artifacts. It returns the file's path.
func (b *Browser) Screenshot(name string) string {
	b.t.Helper()
	png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	b.check(err)
	path := filepath.Join(b.t.ArtifactDir(), name+".png")
	b.check(os.WriteFile(path, png, 0o644))
	return path
}

func (b *Browser) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("browser: %v", err)
	}
}
