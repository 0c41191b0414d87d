package httpheader

import (
	"net/http"
	"strings"
)

// Tidy returns h, or a copy in which "Name : value" is filed under its name.
// net/http keeps the space in the name, so Get would not find such a header.
func Tidy(h http.Header) http.Header {
	var tidy http.Header
	for written, values := range h {
		if !strings.HasSuffix(written, " ") {
			continue
		}
		if tidy == nil {
			tidy = h.Clone()
		}
		name := http.CanonicalHeaderKey(strings.TrimSpace(written))
		tidy[name] = append(tidy[name], values...)
		delete(tidy, written)
	}
	if tidy == nil {
		return h
	}
	return tidy
}
