// Package usage reads what an owner says of the uses of a page, in the words of
// Cloudflare's Content Signals ("search=no") or of draft-ietf-aipref-vocab ("search=n").
package usage

import (
	"net/http"
	"regexp"
	"strings"
)

// Search is the use that a search engine makes of a page.
const Search = "search"

// pair matches "search=no". It is more forgiving than the draft, which drops a whole
// statement for one capital letter or stray space. A typo should not cancel an
// owner's refusal.
var pair = regexp.MustCompile(`(?:^|[,\s])([\w.*-]+)\s*=\s*([^\s,;]*)`)

// Allows returns what a statement such as "search=yes, ai-train=no" says of a
// use, and whether it says anything. Of a use that is named twice, the last counts.
func Allows(statement, use string) (allowed, stated bool) {
	for _, m := range pair.FindAllStringSubmatch(statement, -1) {
		if label(m[1]) == label(use) {
			answer := strings.ToLower(m[2])
			allowed = answer == "y" || answer == "yes"
			stated = allowed || answer == "n" || answer == "no"
		}
	}
	return allowed, stated
}

// label returns a use in lower case, and the draft's "train-ai" as Cloudflare's "ai-train".
func label(use string) string {
	if use = strings.ToLower(use); use != "train-ai" {
		return use
	}
	return "ai-train"
}

// Refused reports whether any header of a response refuses a use.
func Refused(header http.Header, use string) bool {
	for _, name := range []string{"Content-Usage", "Content-Signal"} {
		for _, statement := range header[name] {
			if allowed, stated := Allows(statement, use); stated && !allowed {
				return true
			}
		}
	}
	return false
}
