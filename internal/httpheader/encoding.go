package httpheader

import (
	"net/http"
	"regexp"
	"strings"
)

// undecoded lists the registered codings that neither net/http nor the crawler decodes.
var undecoded = regexp.MustCompile(`(?i)\b(br|zstd|deflate|compress|dc[bz])\b`)

// UnreadableEncoding returns the Content-Encoding that body is still in, or "". Servers
// also put values such as "UTF-8" or "gzip" over plain text, which is readable.
func UnreadableEncoding(header http.Header, body []byte) string {
	named := strings.Join(header["Content-Encoding"], ", ")
	if named == "" || len(body) == 0 {
		return ""
	}
	if named != "gzip" && undecoded.MatchString(named) || !strings.HasPrefix(http.DetectContentType(body), "text/") {
		return named
	}
	return ""
}
