// Package browsertest drives a headless Chromium, for tests of pages on loopback.
package browsertest

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience is a guard against hanging, long enough for a busy machine.
const patience = 5 * time.Minute

// A Browser is one tab. Its methods end the test when they fail.
type Browser struct {
	t   testing.TB
	ctx context.Context
}

// Start runs the chromium on PATH until the test ends, or skips the test if there
// is none or under -short. The browser prefers the languages given, as in "sk,en",
// runs no script of a page, and resolves no host name, so give it URLs on 127.0.0.1.
func Start(t testing.TB, languages string) *Browser {
	t.Helper()
	if testing.Short() {
		t.Skip("a browser takes seconds")
	}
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
		chromedp.Flag("blink-settings", "scriptEnabled=false"),
		chromedp.Flag("accept-lang", languages),
	)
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

// Back goes to the page before, which must have another URL.
func (b *Browser) Back() {
	b.t.Helper()
	const loaded = `document.readyState == "complete" ? location.href : ""`
	from := b.Eval("history.back(), location.href")
	// A page that the browser has kept in memory fires no load event, and an expression fails while pages change.
	for b.ctx.Err() == nil {
		if now, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](loaded)); err == nil && now != "" && now != from {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
	b.check(b.ctx.Err())
}

// Eval returns the value of a JavaScript expression on the page, as text.
func (b *Browser) Eval(expression string) string {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String(("+expression+"))"))
	b.check(err)
	return value
}

// Expect fails the test if a JavaScript expression has another value than want.
func (b *Browser) Expect(expression, want string) {
	b.t.Helper()
	if got := b.Eval(expression); got != want {
		b.t.Errorf("at %s, %s is %q, want %q", b.Eval("location.href"), expression, got, want)
	}
}

// TabTo presses Tab until the focus is on an element that a CSS selector matches, and expects it to be seen there.
func (b *Browser) TabTo(selector string) {
	b.t.Helper()
	for tabs := 0; b.Eval("document.activeElement.matches(`"+selector+"`)") != "true"; tabs++ {
		if tabs > 40 {
			b.t.Fatalf("the keyboard does not reach %s", selector)
		}
		b.check(chromedp.Do(b.ctx, chromedp.KeyEvent(kb.Tab)))
	}
	b.Expect("getComputedStyle(document.activeElement).outlineWidth", "3px")
}

// Enter goes to a link or a field by keyboard, types text, presses Enter, and waits for the next page.
func (b *Browser) Enter(selector, text string) {
	b.t.Helper()
	b.TabTo(selector)
	_, err := chromedp.RunResponse(b.ctx, chromedp.KeyEvent(text+kb.Enter))
	b.check(err)
}

// ExpectToFitAPhone fails the test if the page, after [Browser.Phone], scrolls sideways or has shrunk.
func (b *Browser) ExpectToFitAPhone() {
	b.t.Helper()
	b.Expect("document.documentElement.scrollWidth", "360")
}

// Screenshot saves the whole page as name.png among the test's artifacts, if go test
// is given -artifacts.
func (b *Browser) Screenshot(name string) {
	b.t.Helper()
	if flag.Lookup("test.artifacts").Value.String() != "true" {
		return
	}
	png, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	b.check(err)
	b.check(os.WriteFile(filepath.Join(b.t.ArtifactDir(), name+".png"), png, 0o644))
}

func (b *Browser) check(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("browser: %v", err)
	}
}
