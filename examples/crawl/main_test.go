package main

import (
	"encoding/json"
	"io"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/crawler"
	"github.com/lohisoft/lohibot/crawler/crawlertest"
	"github.com/lohisoft/lohibot/examples/internal/demoweb"
)

// TestMain turns the test binary into the command, on a fake web, for the tests that kill it.
func TestMain(m *testing.M) {
	if locator := os.Getenv("CRAWL_TEST_WEB"); locator != "" {
		network, err := crawlertest.Attach(locator)
		if err != nil {
			panic(err)
		}
		os.Exit(run(os.Args[1:], network, os.Stdout, os.Stderr))
	}
	os.Exit(m.Run())
}

// newWeb also moves the test to a folder of its own.
func newWeb(t testing.TB) *crawlertest.Web {
	t.Chdir(t.TempDir())
	web := crawlertest.NewWeb()
	t.Cleanup(web.Close)
	return web
}

func crawlWith(t *testing.T, web *crawlertest.Web, wantCode int, args string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if code := run(strings.Fields("-delay 1ms "+args), web.Network(), &out, &errs); code != wantCode {
		t.Fatalf("crawl %s: exit %d, want %d\n%s", args, code, wantCode, &errs)
	}
	return out.String(), errs.String()
}

func write(t testing.TB, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// field returns one field of each line of JSON, sorted.
func field(t *testing.T, lines, name string) string {
	t.Helper()
	var values []string
	for line := range strings.Lines(lines) {
		var fields map[string]json.RawMessage
		if err := json.Unmarshal([]byte(line), &fields); err != nil || !strings.HasSuffix(line, "\n") {
			t.Fatalf("torn line %q", line)
		}
		values = append(values, strings.Trim(string(fields[name]), `"`))
	}
	slices.Sort(values)
	return strings.Join(values, " ")
}

func wantText(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}

func TestDemo(t *testing.T) {
	out, summary := crawlWith(t, newWeb(t), 0, "-report r")
	wantText(t, out, `"url":"https://kaviaren-luna.test/ponuka"`, "Rysy zo Štrbského Plesa", "https://atelier-du-velo.test/balades")
	wantText(t, summary, "sites:    7 (5 completed, 1 forbidden, 1 moved)", "pages:    13,", "skipped:  7 (2 action, 2 file, 2 robots, 1 wall)")
	wantText(t, read(t, "r"), `{"url":"https://librairie-du-pont.test/abonnes","reason":"wall"}`, `"moved_to":"https://atelier-du-velo.test/"`)
	if strings.Contains(out, demoweb.Marker) || strings.Contains(summary, "\x1b") {
		t.Error("prose in the records, or terminal codes in a pipe")
	}
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	web := newWeb(t)
	web.Handle("*/*", crawlertest.Page())
	write(t, "seeds", "\ufeffrank,domain\r\n1,A.TEST\r\n\r\n# later\r\n2,no\x1bsite\r\n3,Kaviareň.test\r\n4,https://shop.b.test/\r\n")
	write(t, "exclude", "\ufeffDomain\r\nhttp://WWW.B.test/kontakt\r\n")
	out, summary := crawlWith(t, web, 0, "c.test -seeds seeds -exclude exclude")
	if got, want := field(t, out, "url"), "https://a.test/ https://c.test/ https://xn--kaviare-6kb.test/"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantText(t, summary, `line 5: bad seed "no\x1bsite"`, "1 opted-out")
}

func TestRefusalsSendAndChangeNothing(t *testing.T) {
	web := newWeb(t)
	web.Handle("*/*", crawlertest.Page())
	write(t, "exclude", "a.test\nnot a domain\n")
	write(t, "mine", "my notes")
	write(t, "empty", "")
	for _, c := range []struct {
		code       int
		args, says string
	}{
		{2, "-nonsense", "usage:"},
		{2, "-exclude=", "-exclude is empty"},
		{2, "-delay 0", "more than zero"},
		{2, "-source-ip here", "-source-ip"},
		{2, "-user-agent LohiSoftBot/9", "-user-agent names LohiSoftBot"},
		{2, "-resume -out o", "needs both"},
		{2, "-out empty -report empty", "same file"},
		{1, "-source-ip 192.0.2.1", "connects only from"},
		{1, "-seeds missing -out o", "missing"},
		{1, "-exclude exclude -out o", "exclude, line 2"},
		{1, "-out mine", "already exists"},
		{1, "-out o -report mine", "already exists"},
		{1, "-resume -out mine -report r", "without its report"},
		{1, "-resume -out mine -report empty", "not the output"},
		{1, "-resume -out empty -report mine", "line 1"},
		{1, "-out no/such/folder", "no/such/folder"},
	} {
		_, stderr := crawlWith(t, web, c.code, "b.test "+c.args)
		wantText(t, stderr, c.says)
	}
	if files, _ := os.ReadDir("."); len(files) != 3 || read(t, "mine") != "my notes" || len(web.Requests()) > 0 {
		t.Errorf("files %v, %d requests", files, len(web.Requests()))
	}
}

func TestPrivateAddressComesWithAdvice(t *testing.T) {
	site := httptest.NewServer(crawlertest.Page())
	defer site.Close()
	var summary strings.Builder
	if code := run([]string{"-user-agent", "MyBot/1.0", site.URL}, crawler.Network{}, io.Discard, &summary); code != 0 {
		t.Errorf("exit %d", code)
	}
	wantText(t, summary.String(), "add -allow-private")
}
