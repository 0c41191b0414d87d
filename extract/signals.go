package extract

import (
	"bytes"
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

func (r *reader) meta(t *tag) {
	name, httpEquiv := t.raw(keyName), t.raw(keyHTTPEquiv)
	switch {
	case is(name, "description") && r.page.Description == "":
		r.page.Description = attributeText(r.z.value(keyContent), maxDescription)
	case r.isForUs(r.z.value(keyName)), is(httpEquiv, "x-robots-tag"):
		r.page.addDirectives(string(r.z.value(keyContent)), r.token)
	case is(httpEquiv, "refresh"):
		r.refresh(string(r.z.value(keyContent)))
	case is(httpEquiv, "content-language") && r.page.Lang == "":
		r.page.Lang = languageTag(t.raw(keyContent))
	case is(t.raw(keyItemprop), "isaccessibleforfree") && is(t.raw(keyContent), "false"):
		r.page.Paywalled = true
	}
}

func (r *reader) isForUs(metaName []byte) bool {
	for name := range bytes.SplitSeq(metaName, []byte(",")) {
		name = bytes.TrimSpace(name)
		if is(name, "robots") || r.token != "" && bytes.EqualFold(name, []byte(r.token)) {
			return true
		}
	}
	return false
}

// linkElement reads a link element, which says how another URL relates to the page.
func (r *reader) linkElement(t *tag) {
	page, rel, mediaType := &r.page, t.raw(keyRel), t.raw(keyType)
	switch {
	case len(t.raw(keyHref)) == 0:
	case page.Canonical == "" && hasRel(rel, "canonical"):
		page.Canonical = string(r.z.value(keyHref))
	case !hasRel(rel, "alternate"):
	case is(mediaType, "application/rss+xml"), is(mediaType, "application/atom+xml"):
		page.Feeds = appendRelated(page.Feeds, string(r.z.value(keyHref)))
	case languageTag(t.raw(keyHreflang)) != "":
		page.Alternates = appendRelated(page.Alternates, r.newLink())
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
	if r.jsonLD && bytes.Contains(source, []byte("isAccessibleForFree")) && notFree.Match(source) {
		r.page.Paywalled = true
	}
}
