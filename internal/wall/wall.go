// Package wall knows the signs of logins, paywalls and bot protection.
package wall

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
)

// A sign marks one vendor's challenge or block page. Each field that is set must hold.
type sign struct {
	vendor   string
	statuses []int

	header, value string // the reply has this header, with this in its value
	scriptID      string

	// These count only on a nearly empty page. Ordinary pages behind a vendor
	// carry its markup too, and articles quote it.
	frame  string // in the address of a frame
	markup string // anywhere but in the page's text
	text   string // anywhere, the text included
	title  string // the whole title
	blank  bool   // the page has neither a title nor any text
}

var (
	onlyOK  = []int{http.StatusOK}
	refused = []int{http.StatusUnauthorized, http.StatusForbidden}
)

var signs = []sign{
	{vendor: "Cloudflare", header: "Cf-Mitigated", value: "challenge"},
	{vendor: "Cloudflare", markup: "window._cf_chl_opt"},
	{vendor: "Vercel", header: "X-Vercel-Mitigated", value: "challenge"},
	{vendor: "AWS WAF", header: "X-Amzn-Waf-Action", value: "challenge"},
	{vendor: "AWS WAF", header: "X-Amzn-Waf-Action", value: "captcha"},
	{vendor: "SiteGround", header: "Sg-Captcha", value: "challenge"}, // known only from third parties' reports
	{vendor: "DataDome", header: "X-Dd-B", statuses: refused},
	{vendor: "DataDome", header: "X-Datadome-Cid", statuses: refused},
	{vendor: "DataDome", markup: "captcha-delivery.com", statuses: refused},
	{vendor: "Anubis", scriptID: "anubis_challenge"},
	{vendor: "Akamai", markup: "sec-if-cpt-container", statuses: onlyOK},
	{vendor: "Imperva", frame: "/_Incapsula_Resource"},
	{vendor: "Imperva", markup: "/_Incapsula_Resource", blank: true, statuses: onlyOK},
	{vendor: "Imperva", text: "made us think you were a bot", title: "Pardon Our Interruption"},
	{vendor: "Fastly", markup: "/_fs-ch-", title: "Client Challenge"},
	{vendor: "Fastly", markup: "/_fs-ch-", blank: true, statuses: refused},
	{vendor: "F5", text: "Your support ID is", title: "Request Rejected"},
	{vendor: "F5", markup: "Your support ID is", blank: true}, // in noscript
	{vendor: "F5", markup: "/TSPD/", text: "support ID is"},
	{vendor: "Imunify360", text: "request is being verified", title: "One moment, please..."},
}

// Evidence is what a reply shows. The zero value shows nothing.
type Evidence struct {
	Status int
	Header http.Header

	// These are set only for a nearly empty page.
	Markup, Text []byte
	Title        string

	scripts, frames []string // the scriptID and frame values of signs that the page has, each once
}

// NoteScript takes the id of one of the page's scripts.
func (e *Evidence) NoteScript(id []byte) {
	for i := 0; i < len(signs) && len(id) > 0; i++ {
		if string(id) == signs[i].scriptID && !slices.Contains(e.scripts, signs[i].scriptID) {
			e.scripts = append(e.scripts, signs[i].scriptID)
		}
	}
}

// NoteFrame takes the address of one of the page's frames.
func (e *Evidence) NoteFrame(src []byte) {
	for i := range signs {
		if frame := signs[i].frame; frame != "" && bytes.Contains(src, []byte(frame)) && !slices.Contains(e.frames, frame) {
			e.frames = append(e.frames, frame)
		}
	}
}

// Challenge returns the vendor whose challenge or block page the reply is, or "".
func (e Evidence) Challenge() string {
	for i := range signs {
		if e.shows(&signs[i]) {
			return signs[i].vendor
		}
	}
	return ""
}

func (e *Evidence) shows(s *sign) bool {
	hasValue := func(value string) bool { return strings.Contains(strings.ToLower(value), s.value) }
	switch {
	case s.statuses != nil && !slices.Contains(s.statuses, e.Status),
		s.header != "" && !slices.ContainsFunc(e.Header[s.header], hasValue),
		s.scriptID != "" && !slices.Contains(e.scripts, s.scriptID),
		s.frame != "" && (!slices.Contains(e.frames, s.frame) || e.Markup == nil),
		s.title != "" && !strings.EqualFold(e.Title, s.title),
		s.blank && (e.Title != "" || len(e.Text) > 0),
		s.markup != "" && (!bytes.Contains(e.Markup, []byte(s.markup)) || e.mentions(s.markup)),
		s.text != "" && !bytes.Contains(e.Markup, []byte(s.text)):
		return false
	}
	return true
}

func (e *Evidence) mentions(markup string) bool {
	return bytes.Contains(e.Text, []byte(markup)) || strings.Contains(e.Title, markup)
}

// IsStatus reports whether status says that the page is not for us.
func IsStatus(status int) bool {
	switch status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusUnavailableForLegalReasons:
		return true
	}
	return false
}
