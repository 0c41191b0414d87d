package extract

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

func (r *reader) meta(a *attributes) {
	switch {
	case is(a.name, "description") && r.page.Description == "":
		r.page.Description = attributeText(a.content, maxDescription)
	case r.isForUs(a.name), is(a.httpEquiv, "x-robots-tag"):
		r.page.addDirectives(string(a.content), r.token)
	case is(a.httpEquiv, "refresh"):
		r.refresh(string(a.content))
	case is(a.httpEquiv, "content-language") && r.page.Lang == "":
		r.page.Lang = languageTag(a.content)
	case is(a.itemprop, "isAccessibleForFree") && is(a.content, "false"):
		r.page.Paywalled = true
	}
}

func (r *reader) isForUs(metaName []byte) bool {
	for name := range bytes.SplitSeq(metaName, []byte(",")) {
		if is(name, "robots") || r.token != "" && is(name, r.token) {
			return true
		}
	}
	return false
}

// linkElement reads a link element, which says how another URL relates to the page.
func (r *reader) linkElement(a *attributes) {
	page := &r.page
	switch {
	case len(a.href) == 0:
	case page.Canonical == "" && hasRel(a.rel, "canonical"):
		page.Canonical = string(a.href)
	case !hasRel(a.rel, "alternate"):
	case is(a.typ, "application/rss+xml"), is(a.typ, "application/atom+xml"):
		page.Feeds = appendRelated(page.Feeds, string(a.href))
	case languageTag(a.hreflang) != "":
		page.Alternates = appendRelated(page.Alternates, r.newLink(a))
	}
}

func appendRelated[T any](related []T, one T) []T {
	if len(related) == maxRelated {
		return related
	}
	return append(related, one)
}

var languagePattern = regexp.MustCompile(`^(?:x-default|[a-z]{2,3}(?:-[a-z\d]{2,8}){0,3})$`)

// languageTag returns value in lower case and with hyphens, or "" if it is not one language.
func languageTag(value []byte) string {
	if len(value) == 0 || len(value) > 32 {
		return ""
	}
	tag := strings.ReplaceAll(strings.ToLower(string(bytes.TrimSpace(value))), "_", "-")
	if !languagePattern.MatchString(tag) {
		return ""
	}
	return tag
}

// longestRefresh is the longest delay, in seconds, of a page that only forwards its visitors.
const longestRefresh = 30

var refreshPattern = regexp.MustCompile(`(?is)^\s*(?:(\d+)|\.)[\d.]*[\s;,]+(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))`)

// refresh reads the value of a meta refresh or a Refresh header.
func (r *reader) refresh(content string) {
	m := refreshPattern.FindStringSubmatch(content)
	if m == nil {
		return
	}
	delay, err := strconv.Atoi(cmp.Or(m[1], "0"))
	switch target := strings.TrimSpace(m[2] + m[3] + m[4]); {
	case err != nil || delay > longestRefresh:
	case r.fallback != 0:
		r.refreshWithoutScripts = cmp.Or(r.refreshWithoutScripts, target)
	case delay == 0:
		r.page.Refresh = cmp.Or(r.page.Refresh, target)
	default:
		r.page.DelayedRefresh = cmp.Or(r.page.DelayedRefresh, target)
	}
}

var notFree = regexp.MustCompile(`isAccessibleForFree"\s*:\s*"?(?i:(https?:[\\/]+schema\.org[\\/]+)?false)`)

func (r *reader) script(source []byte) {
	if r.jsonLD && notFree.Match(source) {
		r.page.Paywalled = true
	}
}
