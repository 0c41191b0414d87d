// Package wall knows the signs of logins, paywalls and bot protection.
package wall

import (
	"bytes"
	"net/http"
	"strings"
)

// A sign marks a challenge by one vendor. Each field that is set must hold.
type sign struct {
	vendor        string
	header, value string
	scriptID      string
	markup        string // in an id, class, src or script
	status        int
	nearEmpty     bool // ordinary pages behind this vendor carry the markup too
}

var signs = []sign{
	{vendor: "Cloudflare", header: "Cf-Mitigated", value: "challenge"},
	{vendor: "Vercel", header: "X-Vercel-Mitigated", value: "challenge"},
	{vendor: "AWS WAF", header: "X-Amzn-Waf-Action", value: "challenge"},
	{vendor: "AWS WAF", header: "X-Amzn-Waf-Action", value: "captcha"},
	{vendor: "SiteGround", header: "Sg-Captcha", value: "challenge"},
	{vendor: "DataDome", header: "X-Dd-B", status: http.StatusForbidden},
	{vendor: "DataDome", header: "X-Datadome-Cid", status: http.StatusForbidden},
	{vendor: "Anubis", scriptID: "anubis_challenge"},
	{vendor: "Akamai", markup: "sec-if-cpt-container", status: http.StatusOK, nearEmpty: true},
	{vendor: "Imperva", markup: "/_Incapsula_Resource", status: http.StatusOK, nearEmpty: true},
}

// Evidence is what a reply shows. The zero value shows nothing.
type Evidence struct {
	Status    int
	Header    http.Header
	NearEmpty bool
	seen      uint32 // a bit for each sign whose markup the page has
}

// Note looks for signs in the value of an id, class or src, or in a script.
func (e *Evidence) Note(value []byte, isScriptID bool) {
	for i := 0; i < len(signs) && len(value) > 0; i++ {
		s := &signs[i]
		if isScriptID && s.scriptID != "" && string(value) == s.scriptID ||
			s.markup != "" && len(value) >= len(s.markup) && bytes.Contains(value, []byte(s.markup)) {
			e.seen |= 1 << i
		}
	}
}

// Challenge returns the vendor whose challenge the reply is, or "".
func (e Evidence) Challenge() string {
	for i, s := range signs {
		shown := e.seen&(1<<i) != 0
		for _, value := range e.Header[s.header] {
			shown = shown || strings.Contains(strings.ToLower(value), s.value)
		}
		if shown && (s.status == 0 || s.status == e.Status) && (!s.nearEmpty || e.NearEmpty) {
			return s.vendor
		}
	}
	return ""
}

// IsStatus reports whether status says that the page is not for us.
func IsStatus(status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusUnavailableForLegalReasons:
		return true
	}
	return false
}
