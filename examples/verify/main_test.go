package main

import (
	"crypto/tls"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/lohisoft/lohibot/verify"
)

// A terminal runs the command against the demo's DNS and a list, both on loopback.
type terminal struct {
	resolver string
	listURL  string
	tls      *tls.Config
	stdin    string
}

func newTerminal(t *testing.T) *terminal {
	dns, err := startDemoDNS()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { dns.Close() })
	list, err := verify.ListHandler(verify.LohiSoftBot())
	if err != nil {
		t.Fatal(err)
	}
	site := httptest.NewTLSServer(list)
	t.Cleanup(site.Close)
	return &terminal{resolver: dns.LocalAddr().String(), listURL: site.URL, tls: site.Client().Transport.(*http.Transport).TLSClientConfig}
}

// run returns the exit code and all that was printed.
func (term *terminal) run(t *testing.T, args string) (int, string) {
	var out strings.Builder
	c := command{stdin: strings.NewReader(term.stdin), stdout: &out, stderr: &out, transport: &http.Transport{TLSClientConfig: term.tls}}
	code := c.run(t.Context(), strings.Fields("-resolver "+term.resolver+" "+args))
	return code, out.String()
}

func TestExitCodesAndMessages(t *testing.T) {
	term := newTerminal(t)
	for _, test := range []struct {
		args string
		code int
		says string
	}{
		{"79.139.58.98", 0, "reverse 79.139.58.98 -> crawler1.bot.lohisoft.com\nforward crawler1.bot.lohisoft.com -> 79.139.58.98\ngenuine: "},
		{"203.0.113.66", 1, "forward crawler1.bot.lohisoft.com -> 79.139.58.98\nimpostor: "},
		{"2001:db8::1", 1, "(no record)\nimpostor: "},
		{"198.51.100.7", 3, "\nunknown: "},
		{"-list testdata/ips.json 79.139.58.121", 0, "\nlisted: "},
		{"-list " + term.listURL + " 203.0.113.66", 1, "\nnot listed: "},
		{"79.139.58.121 -list testdata/ips.json", 0, "\nlisted: "},
		{"79.139.58.121:4000", 0, "\ngenuine: "},
		{"-self -list " + term.listURL, 0, "self-check passed"},
		{"-self -list " + strings.Replace(term.listURL, "https", "http", 1), 1, "not an https URL\nself-check failed"},
		{"-h", 0, "Usage:"},

		{"", 2, "want one of"},
		{"192.0.2.1 192.0.2.2", 2, "want one of"},
		{"192.0.2.1 -self", 2, "want one of"},
		{"192.0.2.1 -nonsense", 2, "not defined"},
		{"-self 192.0.2.1", 2, "want one of"},
		{"-self -log -", 2, "want one of"},
		{"-nonsense", 2, "not defined"},
		{"crawler\x1b.test", 2, `"crawler\x1b.test" is not an IP address`},
		{"-resolver 127.0.0.1 192.0.2.1", 2, "want HOST:PORT"},
		{"-resolver 127.0.0.1:65536 192.0.2.1", 2, "want HOST:PORT"},
		{"-log testdata/missing.log", 2, "testdata/missing.log"},
		{"-log testdata", 2, "line 1: read testdata"},
		{"-log testdata/ips.json", 2, "no line could be read"},
		{"-list testdata/access.log 192.0.2.1", 2, "not JSON"},
	} {
		if code, out := term.run(t, test.args); code != test.code || !strings.Contains(out, test.says) {
			t.Errorf("verify %s: exit %d, want %d and %q in:\n%s", test.args, code, test.code, test.says, out)
		}
	}
}

func TestDemoShowsTheThreeVerdicts(t *testing.T) {
	var out strings.Builder
	code := (&command{stdout: &out, stderr: &out}).run(t.Context(), nil)
	for _, verdict := range []string{"\ngenuine: ", "\nimpostor: ", "\nunknown: "} {
		if code != 0 || strings.Count(out.String(), verdict) != 1 {
			t.Errorf("exit %d, want 0 and %q once in:\n%s", code, verdict, &out)
		}
	}
}

func TestLogReport(t *testing.T) {
	const want = `ADDRESS       REQUESTS  VERDICT   REASON
79.139.58.98  3         genuine   crawler1.bot.lohisoft.com resolves back to 79.139.58.98
203.0.113.66  2         impostor  crawler1.bot.lohisoft.com does not resolve back to 203.0.113.66
198.51.100.7  1         unknown   the reverse lookup of 198.51.100.7 failed: server misbehaving

Requests read: 7
Claiming to be LohiSoftBot: 6 (3 genuine, 2 impostor, 1 unknown)
Unreadable lines: 1
  line 8: not in the combined format
`
	log, err := os.ReadFile("testdata/access.log")
	if err != nil {
		t.Fatal(err)
	}
	term := newTerminal(t)
	term.stdin = string(log)
	for _, args := range []string{"-log testdata/access.log", "-log -"} {
		if code, out := term.run(t, args); code != 0 || out != want {
			t.Errorf("verify %s: exit %d, want 0, and:\n%s\nwant:\n%s", args, code, out, want)
		}
	}
}
