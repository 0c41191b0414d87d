package politeness

import (
	"fmt"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// isRegistrySuffix reports whether a registry hands out the names under domain,
// as under sk and co.uk. Nobody can opt out for all of those.
func isRegistrySuffix(domain string) bool {
	if !strings.Contains(domain, ".") {
		// The list has no entry for some countries, such as np, but only for what is under them.
		_, isListed := publicsuffix.PublicSuffix("a." + domain)
		return isListed
	}
	suffix, isICANN := publicsuffix.PublicSuffix(domain)
	return isICANN && suffix == domain
}

// isHostingSuffix reports whether one company hands out the names under domain,
// as under github.io. That company may opt out for them all.
func isHostingSuffix(domain string) bool {
	suffix, isICANN := publicsuffix.PublicSuffix(domain)
	return !isICANN && suffix == domain && strings.Contains(domain, ".") && !weburl.IsAddr(domain)
}

func errSuffix(domain string) error {
	return fmt.Errorf("%s is a public suffix, so this would exclude and purge every site under it; name the site itself, as in example.%[1]s", domain)
}
