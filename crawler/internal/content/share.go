package content

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/lohisoft/lohibot/internal/weburl"
)

var (
	shareKeys = []string{"u", "url", "link", "text"}

	// referralKeys tell the target where its visitor came from, as ?ref= does. A link
	// with our URL in one of these is an ordinary link, not a share button.
	referralKeys = strings.Fields("ref referer referrer source src from origin via site website return returnurl return_url back")
)

// isShareButton reports whether a link from site is a button such as "Share on Facebook". It
// passes on one of the site's own pages, and does not recommend its target.
func isShareButton(to weburl.URL, site string) bool {
	form := isShareForm(to.Path())
	if to.Query() == "" { // a script adds the page's URL on a click
		return form && !strings.HasSuffix(to.Path(), "/submit") && !strings.HasSuffix(to.Path(), "/send")
	}
	for pair := range strings.SplitSeq(strings.ToLower(to.Query()), "&") {
		key, value, _ := strings.Cut(pair, "=")
		if form && slices.Contains(shareKeys, key) || !slices.Contains(referralKeys, key) && namesPageOf(value, site) {
			return true
		}
	}
	return false
}

func isShareForm(p string) bool {
	name, _, _ := strings.Cut(path.Base(p), ".")
	switch name {
	case "share", "sharer", "shareArticle", "share-offsite", "tweet", "submit", "send":
		return true
	}
	return strings.Contains(p, "/pin/create/") || strings.HasPrefix(p, "/share/url") || strings.HasPrefix(p, "/intent/") && (name == "post" || name == "compose")
}

// namesPageOf reports whether the value of a parameter holds a URL on site.
func namesPageOf(value, site string) bool {
	if !strings.Contains(value, site) {
		return false
	}
	text, _ := url.QueryUnescape(value)
	for _, rest := range strings.Split(text, "://")[1:] {
		if end := strings.IndexAny(rest, "/:?# "); end >= 0 {
			rest = rest[:end]
		}
		if weburl.IsUnder(rest, site) {
			return true
		}
	}
	return false
}
