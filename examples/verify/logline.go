package main

import (
	"errors"
	"net/netip"
	"regexp"
	"strconv"
	"strings"
)

var (
	errNotCombined = errors.New("not in the combined format")
	errNoUserAgent = errors.New("no user agent; the combined format has one")
	errNoAddress   = errors.New("the client is not an IP address")
	errBareCR      = errors.New("holds a carriage return; lines must end in LF or CRLF")
)

const syslogTime = `(?:` +
	`\pL+\.? +\d+ [\d:.]+` + // Mar  3 10:00:00
	`|\d{4}-\d\d-\d\d[Tt]\S+` + // 2026-03-03T10:00:00Z
	`|(?:\pL+ )?\d{4}-\d\d-\d\d [\d:.]+(?: [A-Z]{3,5}| [+-]\d+)?` + // Tue 2026-03-03 10:00:00 CET
	`)`

// syslogPrefix matches what syslog and journalctl put before a program's line.
// It names every field, so that a host that is an address is not taken for the client.
var syslogPrefix = regexp.MustCompile(`^(?:` +
	// RFC 3164:   Mar  3 10:00:00 web1 nginx[77]:
	// rsyslog:    2026-03-03T10:00:00.5+01:00 web1 nginx:
	// BusyBox:    Mar  3 10:00:00 web1 local7.info nginx:
	// journalctl: Tue 2026-03-03 10:00:00 CET web1 nginx[77]:
	`(?:<\d+>)?` + syslogTime + ` +(?:\S+ +)??(?:[a-z]+\d?\.[a-z]+ +)?[^\s:]+: +` +
	// RFC 5424: <190>1 2026-03-03T10:00:00Z web1 nginx 77 - [data]
	`|<\d+>1(?: \S+){5} (?:-|(?:\[(?:[^\]\\]|\\.)*\])+) +\x{FEFF}?` +
	`)`)

// parseLine reads a line of nginx, Apache or Caddy, with or without a syslog prefix.
func parseLine(line string) (client netip.Addr, userAgent string, err error) {
	if strings.Contains(line, "\r") { // or the lines after it would pass for further fields
		return netip.Addr{}, "", errBareCR
	}
	line = line[len(syslogPrefix.FindString(line)):]
	if strings.HasPrefix(line, "{") {
		return parseCaddy(line)
	}
	// Caddy's console format. No visitor can forge this, since servers escape tabs.
	if _, fields, ok := strings.Cut(line, "\thandled request\t"); ok {
		return parseCaddy(fields)
	}
	return parseCombined(line)
}

// parseCombined reads a line in the combined format, ignoring any further fields:
//
//	[vhost:port] client ident user [time] "request" status bytes "referer" "user agent"
func parseCombined(line string) (client netip.Addr, userAgent string, err error) {
	// The visitor chooses the user name, spaces and brackets included, but its
	// quotes are escaped. So this is the end of the time.
	timeEnd := strings.Index(line, `] "`)
	if timeEnd < 0 {
		return netip.Addr{}, "", errNotCombined
	}
	client, err = parseClient(line[:timeEnd])
	if err != nil {
		return netip.Addr{}, "", err
	}

	rest := line[timeEnd:]
	var quoted []string // request, referer, user agent
	for len(quoted) < 3 {
		start := strings.IndexByte(rest, '"')
		if start < 0 {
			return netip.Addr{}, "", errNoUserAgent
		}
		// Go's escapes include nginx's (\x22) and Apache's (\", \\, \n).
		field, err := strconv.QuotedPrefix(rest[start:])
		if err != nil {
			return netip.Addr{}, "", errNotCombined
		}
		quoted, rest = append(quoted, field), rest[start+len(field):]
		if rest != "" && rest[0] != ' ' && rest[0] != '\t' { // a stray quote has shifted the fields
			return netip.Addr{}, "", errNotCombined
		}
	}
	userAgent, err = strconv.Unquote(quoted[2])
	return client, userAgent, err
}

func parseClient(fields string) (netip.Addr, error) {
	first, rest, _ := strings.Cut(fields, " ")
	addr, err := netip.ParseAddr(first)
	if err != nil && strings.Contains(first, ":") { // Apache's vhost_combined
		second, _, _ := strings.Cut(rest, " ")
		addr, err = netip.ParseAddr(second)
	}
	if err != nil {
		return netip.Addr{}, errNoAddress
	}
	return addr.Unmap().WithZone(""), nil
}
