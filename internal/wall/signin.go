package wall

import (
	"path"
	"strings"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// IsSignInLink reports whether u is plainly a sign-in form, and so not worth a request.
func IsSignInLink(u weburl.URL) bool {
	name, _, _ := strings.Cut(path.Base(strings.ToLower(u.Path())), ".")
	return isSignInName(name)
}

// IsSignInRedirect reports whether being sent from one URL to another means
// being asked to sign in, to consent or for one's age. More words count here
// than for a link, but only whole ones: /blog/login-tips is an article.
func IsSignInRedirect(from, to weburl.URL) bool {
	label, domain, _ := strings.Cut(to.Host(), ".")
	if to.Host() != from.Host() && strings.Contains(domain, ".") && (isSignInTopic(label) || label == "accounts") {
		return true
	}
	if to.Query() != "" && to.Path() != from.Path() && isAgeCheck(path.Base(to.Path())) { // the query says where to return to
		return true
	}
	// From /docs/sso to /docs/sso/ is only a tidier address.
	return IsSignInLink(to) || mentionsSignIn(to) && !mentionsSignIn(from)
}

func isAgeCheck(name string) bool {
	name, _, _ = strings.Cut(strings.ToLower(name), ".")
	switch strings.NewReplacer("-", "", "_", "").Replace(name) {
	case "agegate", "agecheck", "ageverification", "ageverify", "verifyage", "altersabfrage", "overenieveku", "overeniveku":
		return true
	}
	return false
}

func mentionsSignIn(u weburl.URL) bool {
	_, route, _ := strings.Cut(u.Query(), "route=") // a path in the query, as OpenCart has it
	route, _, _ = strings.Cut(route, "&")
	for segment := range strings.SplitSeq(strings.ToLower(u.Path()+"/"+route), "/") {
		if name, _, _ := strings.Cut(segment, "."); isSignInTopic(name) {
			return true
		}
	}
	return false
}

func isSignInName(word string) bool {
	switch word {
	case "login", "log-in", "log_in", "logon", "signin", "sign-in", "sign_in", "wp-login", "servicelogin",
		"prihlasenie", "prihlasit", "prihlaseni", "anmelden", "einloggen", "connexion", "se-connecter":
		return true
	}
	return false
}

// isSignInTopic adds words such as "sso", which may also be the name of an article.
func isSignInTopic(word string) bool {
	switch word {
	case "auth", "authorize", "authenticate", "authwall", "sso", "oauth", "oauth2", "saml", "saml2", "adfs", "openid-connect",
		"consent", "cookie-consent", "cookieconsent", "collectconsent", "cookiewall", "zustimmung":
		return true
	}
	return isSignInName(word)
}
