package crawler

import (
	"fmt"
	"regexp"
	"strings"
)

// maxLanguages is 10 because Accept-Language gives them the weights 1, 0.9 and so on to 0.1.
const maxLanguages = 10

var languageTag = regexp.MustCompile(`^[a-z]{2,3}(-[a-z0-9]{2,8}){0,3}$`)

// checkedLanguages returns the tags in lower case.
func checkedLanguages(given []string) (tags []string, _ error) {
	if len(given) > maxLanguages {
		return nil, invalid("Languages", "has %d languages, and the most is %d", len(given), maxLanguages)
	}
	for _, typed := range given {
		tag := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(typed)), "_", "-")
		if !languageTag.MatchString(tag) {
			return nil, invalid("Languages", `holds %.40q, which is not a language tag such as "sk" or "pt-BR"`, typed)
		}
		tags = append(tags, tag)
	}
	return tags, nil
}

// acceptLanguage returns a header such as "sk, cs;q=0.9, en;q=0.8, *;q=0.01".
// The last part keeps a server from refusing pages in any other language.
func acceptLanguage(tags []string) string {
	parts := []string{tags[0]}
	for i, tag := range tags[1:] {
		parts = append(parts, fmt.Sprintf("%s;q=0.%d", tag, 9-i))
	}
	return strings.Join(append(parts, "*;q=0.01"), ", ")
}
