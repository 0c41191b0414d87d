package main

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
)

const cleanLine = `192.0.2.1 - - [31/Jan/2026:12:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "LohiSoftBot"`

func editedLine(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(cleanLine) }

func TestParseLineFindsClientAndUserAgent(t *testing.T) {
	for name, line := range map[string]string{
		"clean":               cleanLine,
		"further fields":      cleanLine + ` "79.139.58.98" 0.003 "unclosed`,
		"virtual host":        "example.com:443 " + cleanLine,
		"virtual host is IP":  "79.139.58.98:443 " + cleanLine,
		"mapped client":       "::ffff:" + cleanLine,
		"empty request":       editedLine("GET / HTTP/1.1", "", "200 5", "400 -"),
		"TLS on a plain port": editedLine("GET / HTTP/1.1", `\x16\x03\x01\n`),
		"raw bytes":           editedLine("GET /", "GET /\xff\x00č"),
		"Apache's quotes":     editedLine("GET /", `GET /\" 200 5 \"-\" \"Other\"`),
		"final backslash":     editedLine(`"-"`, `"C:\\"`),
		"empty user":          editedLine("- - ", `- "" `),
		"misleading user":     editedLine("- - ", `- a b [c] \"d\" `),
	} {
		client, userAgent, err := parseLine(line)
		if err != nil || client.String() != "192.0.2.1" || userAgent != "LohiSoftBot" {
			t.Errorf("%s: got %v, %q, %v", name, client, userAgent, err)
		}
	}
}

func TestParseLineSaysWhatIsWrong(t *testing.T) {
	for line, want := range map[string]error{
		`{"remote_addr":"192.0.2.1"}`:               errNotCombined,
		strings.TrimSuffix(cleanLine, `"`):          errNotCombined,
		cleanLine[:50] + cleanLine:                  errNotCombined,
		editedLine("GET /", `GET /"x"`):             errNotCombined,
		cleanLine + " 0.003\r" + cleanLine:          errBareCR,
		editedLine(` "-" "LohiSoftBot"`, ""):        errNoUserAgent,
		editedLine("192.0.2.1", "host.example.com"): errNoAddress,
		editedLine("192.0.2.1", "unix:"):            errNoAddress,
	} {
		if _, _, err := parseLine(line); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", line, err, want)
		}
	}
}

// escape writes a field as nginx or as Apache does.
func escape(s string, apache bool) string {
	var b strings.Builder
	for _, c := range []byte(s) {
		switch {
		case apache && (c == '"' || c == '\\'):
			b.Write([]byte{'\\', c})
		case c < ' ' || c > '~' || c == '"' || c == '\\':
			fmt.Fprintf(&b, `\x%02X`, c)
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

// FuzzParseLine checks that nothing a visitor sends changes who is blamed for
// what, and that no text at all yields an address unfit to print.
func FuzzParseLine(f *testing.F) {
	f.Add("-", cleanLine, "-", "LohiSoftBot", false)
	f.Add(`x] "`, `fe80::1%`+"\x1b"+cleanLine, `\`, `"LohiSoftBot"`+"\xff", true)
	f.Fuzz(func(t *testing.T, user, request, referer, userAgent string, apache bool) {
		line := fmt.Sprintf(`2001:db8::1 - %s [31/Jan/2026:12:00:00 +0000] "%s" 200 5 "%s" "%s"`,
			escape(user, apache), escape(request, apache), escape(referer, apache), escape(userAgent, apache))
		client, got, err := parseLine(line)
		if err != nil || client != netip.MustParseAddr("2001:db8::1") || got != userAgent {
			t.Fatalf("%s: got %v, %q, %v", line, client, got, err)
		}
		if client, _, err := parseLine(request); err == nil && (!client.IsValid() || client.Zone() != "") {
			t.Fatalf("%q: got the client %q", request, client)
		}
	})
}
