package web

import (
	"fmt"
	"html"
	"net/http"
)

const openSearchDescription = `<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>lohibot search</ShortName>
  <Description>Finds sites and their pages.</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Url type="text/html" method="get" template="%[1]s/?q={searchTerms}"/>
  <Url type="application/opensearchdescription+xml" rel="self" template="%[1]s/opensearch.xml"/>
</OpenSearchDescription>
`

// openSearch lets a browser add the engine. Its URLs must be absolute, so they
// are those that the request came by. A client that lies misleads only itself.
func (h handler) openSearch(w http.ResponseWriter, r *http.Request) {
	origin := "http://" + r.Host
	if r.Header.Get("X-Forwarded-Proto") == "https" {
		origin = "https://" + r.Host
	}
	writeHeader(w, http.StatusOK, "application/opensearchdescription+xml")
	_, err := fmt.Fprintf(w, openSearchDescription, html.EscapeString(origin+r.Header.Get("X-Forwarded-Prefix")))
	h.sent(err)
}
