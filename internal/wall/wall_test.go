package wall

import (
	"net/http"
	"testing"
)

func TestChallengeHeaders(t *testing.T) {
	for _, c := range []struct {
		status              int
		name, value, vendor string
	}{
		{403, "cf-mitigated", "Challenge", "Cloudflare"},
		{429, "x-vercel-mitigated", "challenge", "Vercel"},
		{202, "x-amzn-waf-action", "challenge", "AWS WAF"},
		{405, "x-amzn-waf-action", "captcha", "AWS WAF"},
		{202, "sg-captcha", "challenge", "SiteGround"},
		{403, "x-dd-b", "1", "DataDome"},
		{403, "x-datadome-cid", "abc", "DataDome"},
		{200, "x-datadome-cid", "abc", ""},
		{403, "x-datadome", "protected", ""},
		{200, "x-iinfo", "1", ""},
		{200, "akamai-grn", "1", ""},
	} {
		e := Evidence{Status: c.status, Header: http.Header{}}
		e.Header.Set(c.name, c.value)
		if got := e.Challenge(); got != c.vendor {
			t.Errorf("%d with %s: %s is by %q, want %q", c.status, c.name, c.value, got, c.vendor)
		}
	}
}

func TestSignInPaths(t *testing.T) {
	for path, want := range map[string]bool{
		"/login": true, "/sk/Prihlasenie/": true, "/wp-login.php": true, "/users/sign_in": true, "/login/step2": true,
		"/oauth2/v2/auth": true, "/consent": true,
		"/": false, "/blog/login-tips": false, "/authors": false, "/docs/auth": false, "/informed-consent": false,
	} {
		if got := IsSignInPath(path); got != want {
			t.Errorf("IsSignInPath(%q) = %t", path, got)
		}
	}
}
