package wall

import (
	"net/http"
	"testing"

	"github.com/lohisoft/lohibot/internal/weburl"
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
		{401, "x-dd-b", "1", "DataDome"},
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

func TestSignIn(t *testing.T) {
	const home = weburl.URL("https://a.test/")
	for ref, want := range map[string]string{
		"/login": "both", "/sk/Prihlasenie/": "both", "/wp-login.php": "both", "/users/sign_in": "both",
		"/u/login/identifier": "redirect", "/index.php?route=account/login&x": "redirect", "/adfs/ls/": "redirect",
		"/docs/sso": "redirect", "/consent": "redirect", "//accounts.b.test/": "redirect",
		"/": "", "/blog/login-tips": "", "/authors": "", "/informed-consent": "", "//login.test/": "",
	} {
		u, err := home.Follow(ref)
		if err != nil || IsSignInLink(u) != (want == "both") || IsSignInRedirect(home, u) != (want != "") {
			t.Errorf("%s: as a link %t, as a redirect %t, %v", ref, IsSignInLink(u), IsSignInRedirect(home, u), err)
		}
	}
	if IsSignInRedirect(home+"docs/sso", home+"docs/sso/") {
		t.Error("a final slash makes a wall")
	}
}

func TestTheTableMayGrow(t *testing.T) {
	defer func(old []sign) { signs = old }(signs)
	for len(signs) < 100 {
		signs = append(signs, sign{vendor: "Filler", header: "X-Filler"})
	}
	signs = append(signs, sign{vendor: "Last", scriptID: "last", frame: "/last"})
	e := Evidence{Markup: []byte("<iframe>")}
	e.NoteScript([]byte("last"))
	e.NoteFrame([]byte("/last"))
	if got := e.Challenge(); got != "Last" {
		t.Errorf("got %q", got)
	}
}
