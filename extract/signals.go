package extract

import (
	"bytes"
	"regexp"

	"golang.org/x/net/html/atom"
)

func (r *reader) meta(a *attributes) {
	switch {
	case is(a.name, "description") && r.page.Description == "":
		r.page.Description = attributeText(a.content, maxDescription)
	case r.isForUs(a.name), is(a.httpEquiv, "x-robots-tag"):
		r.page.addDirectives(string(a.content), r.token)
	case is(a.httpEquiv, "refresh") && r.refresh == "":
		r.refresh = refreshTarget(string(a.content))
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

func (r *reader) noteSigns(tag atom.Atom, a *attributes) {
	if tag == atom.Script {
		r.evidence.Note(a.id, true)
	}
	if r.visible < nearEmpty {
		r.hasPassword = r.hasPassword || tag == atom.Input && is(a.typ, "password")
		for _, value := range [...][]byte{a.id, a.class, a.src} {
			r.evidence.Note(value, false)
		}
	}
}

var notFree = regexp.MustCompile(`isAccessibleForFree"\s*:\s*"?(?i:(https?:[\\/]+schema\.org[\\/]+)?false)`)

func (r *reader) script(source []byte) {
	if r.jsonLD && notFree.Match(source) {
		r.page.Paywalled = true
	}
	if r.visible < nearEmpty {
		r.evidence.Note(source, false)
	}
}
