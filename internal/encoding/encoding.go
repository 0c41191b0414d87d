// Package encoding says which values of Content-Encoding can be read.
package encoding

import (
	"net/http"
	"regexp"
	"strings"
)

// readable is gzip, and what servers put there by mistake over a plain body.
var readable = regexp.MustCompile(`^(|(x-)?gzip|identity|none|binary|[78]bit|(aws-)?chunked|utf-?8|iso-?8859.*|windows-\d+|text/.*)$`)

// Unreadable returns a Content-Encoding that cannot be decoded, or "".
func Unreadable(header http.Header) string {
	for _, line := range header["Content-Encoding"] {
		for name := range strings.SplitSeq(strings.ToLower(line), ",") {
			if name := strings.TrimSpace(name); name != "gzip" && !readable.MatchString(name) {
				return name
			}
		}
	}
	return ""
}
