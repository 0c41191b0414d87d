package main

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"
)

const cleanLine = `192.0.2.1 - - [31/Jan/2026:12:00:00 +0000] "GET / HTTP/1.1" 200 5 "-" "LohiSoftBot"`

const caddyLine = `{"level":"info","ts":1769860800.5,"logger":"http.log.access.log0","msg":"handled request",` + caddyRequest + `,"status":200}`

const caddyRequest = `"request":{"remote_ip":"10.0.0.1","remote_port":"4000","client_ip":"192.0.2.1","uri":"/","headers":{"User-Agent":["LohiSoftBot"]}}`

func editedLine(oldNew ...string) string { return strings.NewReplacer(oldNew...).Replace(cleanLine) }

var syslogPrefixes = []string{
	"",
	"Mar  3 10:00:00 web1 apache[77]: ",
	"Mär 03 10:00:00.123456 79.139.58.98 docker/web-1[77]: ",
	"Mar  3 10:00:00 79.139.58.98 local7.info nginx: ",
	"Mar  3 10:00:00 web.example nginx: ",
	"Tue 2026-03-03 10:00:00 CET 79.139.58.98 nginx.service[77]: ",
	"Tue 2026-03-03 10:00:00 +03 web1 nginx.service[77]: ",
	"2026-03-03 10:00:00 WEB nginx: ",
	"<190>Mar 13 10:00:00 nginx: ",
	"2026-03-03T10:00:00.5+01:00 2001:db8:: nginx:  ",
	"<190>1 2026-03-03T10:00:00Z 79.139.58.98 nginx 77 - - ",
	`<190>1 2026-03-03T10:00:00Z web1 nginx - - [a b="\] \"c"][d] ` + "\uFEFF",
}

func TestParseLineFindsClientAndUserAgent(t *testing.T) {
	for name, line := range map[string]string{
		"clean":                   cleanLine,
		"further fields":          cleanLine + ` "79.139.58.98" 0.003 "unclosed`,
		"virtual host":            "example.com:443 " + cleanLine,
		"virtual host is IP":      "79.139.58.98:443 " + cleanLine,
		"mapped client":           "::ffff:" + cleanLine,
		"empty request":           editedLine("GET / HTTP/1.1", "", "200 5", "400 -"),
		"TLS on a plain port":     editedLine("GET / HTTP/1.1", `\x16\x03\x01\n`),
		"raw bytes":               editedLine("GET /", "GET /\xff\x00č"),
		"Apache's quotes":         editedLine("GET /", `GET /\" 200 5 \"-\" \"Other\"`),
		"final backslash":         editedLine(`"-"`, `"C:\\"`),
		"empty user":              editedLine("- - ", `- "" `),
		"user like a syslog tag":  editedLine("- - ", "- nginx: 79.139.58.98 "),
		"JSON in the request":     editedLine("GET /", `GET /{\"request\":{}}`),
		"Caddy":                   caddyLine,
		"Caddy without client_ip": strings.NewReplacer("remote_ip", "x", "client_ip", "remote_ip").Replace(caddyLine),
		"Caddy with remote_addr":  `{"request":{"remote_addr":"[::ffff:192.0.2.1]:4000","headers":{"User-Agent":["LohiSoftBot"]}}}`,
		"Caddy's console":         "2026/01/31 12:00:00.500\tINFO\thttp.log.access\thandled request\t{" + caddyRequest + "}",
		"misleading user":         editedLine("- - ", `- a b [c] \"d\" `),
	} {
		for _, prefix := range syslogPrefixes {
			client, userAgent, err := parseLine(prefix + line)
			if err != nil || client.String() != "192.0.2.1" || userAgent != "LohiSoftBot" {
				t.Errorf("%s, after %q: got %v, %q, %v", name, prefix, client, userAgent, err)
			}
		}
	}
}

func TestParseLineSaysWhatIsWrong(t *testing.T) {
	for line, want := range map[string]error{
		`{"remote_addr":"192.0.2.1"}`:                    errNotCaddy,
		caddyLine[:100]:                                  errNotCaddy,
		strings.Replace(caddyLine, "access", "error", 1): errNotCaddy,
		strings.Replace(caddyLine, "192.0.2.1", "@", 1):  errNoAddress,
		"Mar  3 10:00:00 79.139.58.98 " + cleanLine:      errNoAddress,
		strings.TrimSuffix(cleanLine, `"`):               errNotCombined,
		cleanLine[:50] + cleanLine:                       errNotCombined,
		editedLine("GET /", `GET /"x"`):                  errNotCombined,
		cleanLine + " 0.003\r" + cleanLine:               errBareCR,
		editedLine(` "-" "LohiSoftBot"`, ""):             errNoUserAgent,
		editedLine("192.0.2.1", "host.example.com"):      errNoAddress,
		editedLine("192.0.2.1", "unix:"):                 errNoAddress,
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

// FuzzParseLine checks that nothing a visitor sends changes which address is
// counted, and that no text at all yields an address unfit to print.
func FuzzParseLine(f *testing.F) {
	f.Add("-", cleanLine, "-", "LohiSoftBot", false)
	f.Add("nginx: 192.0.2.1", caddyLine, "-", "\thandled request\t"+caddyLine, false)
	f.Add(`x] "`, `fe80::1%`+"\x1b"+cleanLine, `\`, `"LohiSoftBot"`+"\xff", true)
	f.Fuzz(func(t *testing.T, user, request, referer, userAgent string, apache bool) {
		line := fmt.Sprintf(`2001:db8::1 - %s [31/Jan/2026:12:00:00 +0000] "%s" 200 5 "%s" "%s"`,
			escape(user, apache), escape(request, apache), escape(referer, apache), escape(userAgent, apache))
		for _, prefix := range syslogPrefixes {
			client, got, err := parseLine(prefix + line)
			if err != nil || client != netip.MustParseAddr("2001:db8::1") || got != userAgent {
				t.Fatalf("%s: got %v, %q, %v", prefix+line, client, got, err)
			}
		}
		if client, _, err := parseLine(request); err == nil && (!client.IsValid() || client.Zone() != "") {
			t.Fatalf("%q: got the client %q", request, client)
		}
	})
}
