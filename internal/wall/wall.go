// Package wall knows the signs of logins, paywalls and bot protection.
package wall

import (
	"bytes"
	"net/http"
	"path"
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

// IsSignInPath reports whether a path is that of a sign-in or consent page.
// Only whole segments count, so /blog/login-tips is an article.
func IsSignInPath(urlPath string) bool {
	urlPath = strings.ToLower(strings.Trim(urlPath, "/"))
	first, _, _ := strings.Cut(urlPath, "/")
	last := path.Base(urlPath)
	return isSignInWord(first) || isSignInWord(strings.TrimSuffix(last, path.Ext(last))) ||
		first == "auth" || first == "oauth" || first == "oauth2" || first == "saml" || first == "saml2" ||
		strings.Contains(urlPath, "/openid-connect/") || strings.Contains(urlPath, "/oauth2/") || strings.Contains(urlPath, "/access/login/")
}

// IsSignInHost reports whether a host's name says that it is there for signing in.
func IsSignInHost(host string) bool {
	label, domain, _ := strings.Cut(host, ".")
	return strings.Contains(domain, ".") && (isSignInWord(label) || label == "accounts" || label == "auth")
}

func isSignInWord(word string) bool {
	switch word {
	case "login", "log-in", "log_in", "logon", "signin", "sign-in", "sign_in", "wp-login", "servicelogin",
		"sso", "authorize", "authenticate", "authwall",
		"consent", "cookie-consent", "cookieconsent", "collectconsent", "cookiewall",
		"prihlasenie", "prihlasit", "prihlaseni", "anmelden", "einloggen", "zustimmung", "connexion", "se-connecter":
		return true
	}
	return false
}
