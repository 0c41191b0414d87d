package query

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/net/idna"

	"github.com/lohisoft/lohibot/crawler"
)

var schemeAndWWW = regexp.MustCompile(`(?i)^(https?://)?(www\.)?`)

// withoutScheme drops the parts of an address that are no words of its page.
func withoutScheme(text string) string { return text[len(schemeAndWWW.FindString(text)):] }

// unwrap drops the brackets, quotes and punctuation that get copied along with an address.
func unwrap(text string) string {
	if bare := strings.Trim(text, `<>()[]"'.,;!?`); parseURL(text) == nil && parseURL(bare) != nil {
		return bare
	}
	return text
}

// Domain returns the host of a typed URL or domain, in lower-case ASCII and
// without "www.", or "" if text has none. It may be written as in a sentence, or as *.example.com.
func Domain(text string) string { return domainOf(unwrap(strings.TrimLeft(text, "*."))) }

func domainOf(text string) string {
	if u := parseURL(text); u != nil {
		return strings.TrimPrefix(u.Hostname(), "www.")
	}
	return ""
}

func siteOf(text string) string {
	if domain := domainOf(text); domain != "" {
		return crawler.SiteOf(domain)
	}
	return ""
}

// pageKey returns the [crawler.PageKey] of a typed URL or domain, or "" if text is neither.
func pageKey(text string) string {
	if siteOf(text) == "" {
		return ""
	}
	return crawler.PageKey(parseURL(text).String())
}

// siteFilter reads what follows site:, which may also be a suffix such as sk, .sk or *.example.com.
func siteFilter(text string) string {
	text = strings.TrimLeft(text, "*.")
	if domain := domainOf(text); domain != "" {
		return domain + strings.TrimRight(parseURL(text).EscapedPath(), "/")
	}
	return ""
}

// parseURL spells a typed URL or domain as the crawler would, or returns nil.
func parseURL(text string) *url.URL {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.User != nil || strings.ContainsFunc(text, unicode.IsSpace) {
		return nil
	}
	host, err := lenientIDNA.ToASCII(strings.TrimSuffix(u.Hostname(), "."))
	if err != nil || !hostName.MatchString(host) {
		return nil
	}
	if port := u.Port(); port != "" && port != defaultPorts[u.Scheme] {
		host += ":" + port
	}
	return &url.URL{Scheme: u.Scheme, Host: host, Path: u.Path, RawPath: u.RawPath, RawQuery: u.RawQuery}
}

var (
	lenientIDNA  = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false)) // as browsers are
	hostName     = regexp.MustCompile(`^\w[\w-]*(\.[\w-]+)*$`)
	defaultPorts = map[string]string{"http": "80", "https": "443"}
)
