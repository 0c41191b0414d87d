package httpheader

import (
	"bytes"
	"compress/flate"
	"compress/zlib"
	"io"
	"net/http"
	"regexp"
	"strings"
)

// undecoded lists the registered codings that net/http does not decode.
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

// Inflate returns a reader of the decompressed body if its Content-Encoding is
// deflate, which some servers send unasked, and otherwise nil. As in a browser, the
// zlib wrapper that the standard asks for may be missing.
func Inflate(header http.Header, body []byte) io.Reader {
	if named := header["Content-Encoding"]; len(named) != 1 || !strings.EqualFold(named[0], "deflate") || len(body) == 0 {
		return nil
	}
	if wrapped, err := zlib.NewReader(bytes.NewReader(body)); err == nil {
		return wrapped
	}
	return flate.NewReader(bytes.NewReader(body))
}
