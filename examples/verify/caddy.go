package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/netip"
	"strings"
)

var errNotCaddy = errors.New("not an entry of Caddy's access log")

// caddyEntry is the part of Caddy's JSON that is read.
type caddyEntry struct {
	Logger  string `json:"logger"`
	Request *struct {
		ClientIP   string `json:"client_ip"` // the visitor, even behind a proxy that Caddy trusts
		RemoteIP   string `json:"remote_ip"`
		RemoteAddr string `json:"remote_addr"` // with a port, in old versions
		Headers    struct {
			UserAgent []string `json:"User-Agent"`
		} `json:"headers"`
	} `json:"request"`
}

func parseCaddy(line string) (client netip.Addr, userAgent string, err error) {
	var entry caddyEntry
	if json.Unmarshal([]byte(line), &entry) != nil || entry.Request == nil {
		return netip.Addr{}, "", errNotCaddy
	}
	// The error log repeats requests that the access log has too.
	if entry.Logger != "" && !strings.HasPrefix(strings.ToLower(entry.Logger), "http.log.access") {
		return netip.Addr{}, "", errNotCaddy
	}
	r := entry.Request
	client, err = parseAddress(cmp.Or(r.ClientIP, r.RemoteIP, r.RemoteAddr))
	if err != nil {
		return netip.Addr{}, "", errNoAddress
	}
	return client, strings.Join(r.Headers.UserAgent, ", "), nil
}
