package web

import (
	"fmt"
	"html"
	"net/http"
)

const openSearchDescription = `<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>%s</ShortName>
  <Description>%s</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Url type="text/html" method="get" template="%s"/>
  <Url type="application/opensearchdescription+xml" rel="self" template="%s"/>
</OpenSearchDescription>
`

// openSearch serves the description with which a browser adds this search engine. Its URLs must be
// absolute, so they are built from the request's Host. A client that forges that misleads only
// itself.
func (h *handler) openSearch(w http.ResponseWriter, r *http.Request) {
	scheme := "http://"
	if r.TLS != nil || r.Header.Get("X-Forwarded-Proto") == "https" {
		scheme = "https://"
	}
	f := h.frame(r, nil)
	f.Root = scheme + r.Host + publicRoot(r)
	search := f.Root + "?q={searchTerms}"
	if f.Chosen != "" {
		search += "&lang=" + f.Chosen
	}
	text := html.EscapeString
	body := fmt.Appendf(nil, openSearchDescription, text(f.Name), text(f.plain("search_purpose")), text(search), text(f.Link("opensearch.xml")))
	send(w, nil, "application/opensearchdescription+xml", body)
}
