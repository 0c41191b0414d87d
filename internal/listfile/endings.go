package listfile

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/publicsuffix"

	"github.com/lohisoft/lohibot/internal/weburl"
)

// unlisted are top-level domains in real use that the public suffix list lacks.
var unlisted = []string{"test", "example", "invalid", "localhost", "local", "internal", "intranet", "lan", "corp", "home"}

// isEnding reports whether a domain can end in label. Many such labels are
// ordinary words, such as name, date and email.
func isEnding(label string) bool {
	label = strings.ToLower(label)
	_, isListed := publicsuffix.PublicSuffix("a." + label)
	return !strings.Contains(label, ".") && (isListed || slices.Contains(unlisted, label))
}

// isUsualEnding is true for the countries and the few other endings that most domains have.
func isUsualEnding(label string) bool {
	label = strings.ToLower(label)
	return len(label) == 2 && isEnding(label) || slices.Contains([]string{"com", "net", "org", "edu", "gov", "test"}, label)
}

func lastLabel(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// isCutName reports whether two fields are one domain with a comma typed for
// its last dot, as in "www.luna,sk".
func isCutName(field, next string) bool {
	if !isUsualEnding(next) {
		return false
	}
	u, _, err := weburl.Typed(field)
	return err == nil && u == u.Root() && !weburl.IsAddr(u.Host()) && !isEnding(lastLabel(u.Host()))
}

// looksReversed reports whether name is written as com.example is.
func looksReversed(name string) bool {
	first, _, _ := strings.Cut(name, ".")
	last := lastLabel(name)
	if strings.ContainsAny(name, ":/") || last == "" || !isASCII(last) {
		return false
	}
	// Large companies have endings of their own, so com.google could be a domain.
	return isUsualEnding(first) && !isEnding(last) || slices.Contains([]string{"com", "net", "org"}, first) && !isUsualEnding(last)
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r > unicode.MaxASCII })
}

func reversed(name string) string {
	labels := strings.Split(name, ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".")
}
