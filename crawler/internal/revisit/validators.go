package revisit

import (
	"net/http"
	"regexp"
	"strings"
)

// validators let a server answer 304 if a page has not changed. Both are kept
// exactly as they came, since nginx compares the date as text.
type validators struct {
	ETag     string `json:"etag,omitzero"`
	Modified string `json:"modified,omitzero"`

	// DateOnly is set when the ETag fails to match an unchanged page, as behind
	// a load balancer. A server that is sent an ETag ignores the date.
	DateOnly bool `json:"date_only,omitzero"`
}

var (
	sendable = regexp.MustCompile(`^[ -~]{1,200}$`)

	// Apache appends the compression to an ETag that it sends, but compares
	// what it is sent with the plain one.
	compressionSuffix = regexp.MustCompile(`-(gzip|br|deflate)"$`)
)

func validatorsOf(header http.Header) validators {
	return validators{ETag: ifSendable(header.Get("ETag")), Modified: ifSendable(header.Get("Last-Modified"))}
}

func ifSendable(value string) string {
	if value != "" && sendable.MatchString(value) {
		return value
	}
	return ""
}

func (v validators) header() http.Header {
	h := http.Header{}
	etag, modified := ifSendable(v.ETag), ifSendable(v.Modified)
	if modified != "" {
		h.Set("If-Modified-Since", modified)
	}
	plain := compressionSuffix.ReplaceAllString(etag, `"`)
	switch {
	case etag == "", modified != "" && (v.DateOnly || plain != etag):
	case plain != etag:
		h.Set("If-None-Match", strings.Join([]string{etag, plain}, ", "))
	default:
		h.Set("If-None-Match", etag)
	}
	return h
}
