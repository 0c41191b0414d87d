package lohibot

import (
	"bufio"
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lohisoft/lohibot/internal/browsertest"
)

// serving starts a command on a free port, and returns the URL that it prints.
func serving(t *testing.T, path string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), path, append(args, "-listen", "127.0.0.1:0")...)
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() }) // it has been killed
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(strings.TrimPrefix(line, "Serving "))
}

// awaitDemo returns when the search at root has crawled the demo web.
func awaitDemo(t *testing.T, root string) {
	t.Helper()
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(50 * time.Millisecond) {
		response, err := http.Get(root + "?q=besancon") // that site is the last to come
		if err != nil {
			t.Fatal(err)
		}
		page, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if strings.Contains(string(page), "atelier-du-velo.test") && !strings.Contains(string(page), "<progress") {
			return
		}
	}
	t.Fatal("the demo web was not crawled")
}

// With -artifacts, this test leaves search.png for the manual.
func TestFromTheBotPageToTheSearchInEveryLanguage(t *testing.T) {
	b, dir := browsertest.Start(t, "de-AT,en"), t.TempDir()
	goCommand(t, ".", nil, "build", "-o", dir, "./examples/search", "./examples/botpage")
	search := serving(t, filepath.Join(dir, "search"), "-db", filepath.Join(dir, "db"), "-delay", "1ms")
	bot := serving(t, filepath.Join(dir, "botpage"), "-site-page", search+"site", "-revisit", "168h")
	awaitDemo(t, search)

	b.Open(bot)
	b.Expect("document.querySelector('#block').textContent", "So sperren Sie ihn aus")
	b.Screenshot("bot")
	b.Phone()
	expect := func(code, picture string) {
		t.Helper()
		b.Expect("document.documentElement.lang", code)
		b.ExpectToFitAPhone()
		b.Screenshot(picture + "-" + code)
	}
	for _, code := range []string{"en", "cs", "de", "fr", "sk"} {
		b.Open(bot)
		b.Enter("a[hreflang="+code+"]", "")
		expect(code, "bot")
		b.Enter("a[href*='/site']", "")
		expect(code, "form")
		b.Expect("document.querySelector('footer a:last-child').search", "?lang="+code) // the way back
	}
	b.Enter("input", "kaviaren-luna")
	b.Enter("main a", "")
	expect("sk", "owner")
	b.Enter("footer a", "")
	b.Enter("input", "kaviaren luna")
	expect("sk", "results")
	b.Expect("document.querySelector('.hits a').href", "https://kaviaren-luna.test/")

	b.Desktop()
	for picture, path := range map[string]string{"start": "?lang=sk", "owner": "site?domain=kaviaren-luna.test&lang=en", "search": "?q=kaviaren+lunna&lang=en"} {
		b.Open(search + path)
		b.Expect("document.documentElement.scrollWidth <= innerWidth", "true")
		b.Screenshot(picture)
	}
}
