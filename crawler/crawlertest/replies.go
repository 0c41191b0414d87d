package crawlertest

import (
	"fmt"
	"html"
	"net/http"
	"strings"
	"sync/atomic"
)

// Reply answers with a status, a body and headers such as "Retry-After: 5".
// The Content-Type is HTML unless a header says otherwise.
func Reply(status int, body string, headers ...string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for _, header := range headers {
			name, value, _ := strings.Cut(header, ":")
			w.Header().Add(name, strings.TrimSpace(value))
		}
		if w.Header()["Content-Type"] == nil {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	})
}

// Page answers with a page that links to each of hrefs. Its title is the host
// and path that were asked for, so no two pages have the same body.
func Page(hrefs ...string) http.Handler {
	var links strings.Builder
	for _, href := range hrefs {
		fmt.Fprintf(&links, "<a href=\"%s\">to %[1]s</a>\n", html.EscapeString(href))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		Reply(http.StatusOK, "<!doctype html><title>"+html.EscapeString(r.Host+r.RequestURI)+"</title>\n"+links.String()).ServeHTTP(w, r)
	})
}

// Once answers the first request with first, and all later ones with then.
func Once(first, then http.Handler) http.Handler {
	var used atomic.Bool
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if used.Swap(true) {
			then.ServeHTTP(w, r)
		} else {
			first.ServeHTTP(w, r)
		}
	})
}
