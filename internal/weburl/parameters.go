package weburl

import (
	"regexp"
	"slices"
	"strings"
)

// withoutParameters drops the name=value pairs of a query that match.
func withoutParameters(query string, match func(pair string) bool) string {
	if query == "" {
		return ""
	}
	for pair := range strings.SplitSeq(query, "&") {
		if match(pair) {
			return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), match), "&")
		}
	}
	return query
}

// isTracking reports whether a parameter only says where a visitor came from.
func isTracking(pair string) bool {
	name, _, _ := strings.Cut(pair, "=")
	name = strings.ToLower(name)
	switch name {
	case "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "srsltid", "_ga", "_gl",
		"fbclid", "igshid", "msclkid", "yclid", "twclid", "ttclid", "mc_cid", "mc_eid", "mkt_tok", "_hsenc", "_hsmi":
		return true
	}
	return strings.HasPrefix(name, "utm_") || strings.HasPrefix(name, "mtm_")
}

// isSession reports whether a parameter is a session id, or a server's test of
// whether cookies work.
func isSession(pair string) bool {
	name, value, _ := strings.Cut(pair, "=")
	name = strings.ToLower(name)
	switch name {
	case "phpsessid", "jsessionid", "sessionid", "session_id", "sessid", "cfid", "cftoken",
		"oscsid", "zenid", "xtcsid", "modsid", "force_sid", "moodlesession", "cakephp",
		"aspxautodetectcookiesupport", "cookiecheck", "cookie_check", "cookietest", "cookie_test", "cookieset", "ckattempt":
		return true
	case "sid": // a short one is a story or section id
		return len(value) >= 16
	case "s": // a session id on forums, but a search on other sites
		return len(value) == 32 && hexDigits.holdsAll(value)
	}
	return strings.HasPrefix(name, "aspsessionid")
}

var (
	hexDigits = NewByteSet("0123456789abcdef")

	// aspNetSession is the folder that ASP.NET adds for a client without cookies.
	aspNetSession = regexp.MustCompile(`/\((?:[A-Z]\([\w-]+\))*[SAF]\([\w-]{20,}\)(?:[A-Z]\([\w-]+\))*\)/`)
)

func withoutPathSession(path string) string {
	if strings.Contains(path, "/(") {
		path = aspNetSession.ReplaceAllLiteralString(path, "/")
	}
	name, parameters, found := strings.Cut(path, ";")
	// Cutting "/..;jsessionid=1" would leave a dot segment that robots.txt rules do not see.
	if found && !strings.HasSuffix(name, ".") && !strings.Contains(parameters, "/") && (isSession(parameters) || isTracking(parameters)) {
		return name
	}
	return path
}
