package web

import (
	"bytes"
	"embed"
	"encoding/json"
	"html/template"
	"net/http"
)

var (
	//go:embed pages texts
	files embed.FS

	searchPage = parsePage("search.html")
	ownerPage  = parsePage("owner.html")
)

func parsePage(name string) *template.Template {
	page := template.New("layout.html").Funcs(template.FuncMap{"address": readableURL, "shortAddress": shortURL, "host": readableHost})
	return template.Must(page.ParseFS(files, "pages/layout.html", "pages/"+name))
}

type view interface{ framed() frame }

func (f frame) framed() frame { return f }

func (h *handler) sendPage(w http.ResponseWriter, page *template.Template, v view) {
	var body bytes.Buffer
	if err := page.Execute(&body, v); err != nil {
		h.fail(w, err)
		return
	}
	// On Back, Chromium shows even a no-store page as it was left, with the next
	// query in its box, unless a cookie has been set since. This one says nothing
	// of the visitor, lasts a second, and does without a script.
	http.SetCookie(w, &http.Cookie{Name: "reload-on-back", Value: "1", Path: "/", MaxAge: 1, HttpOnly: true, SameSite: http.SameSiteStrictMode})
	w.Header().Set("Content-Language", v.framed().Code)
	w.Header().Add("Vary", "Accept-Language")
	send(w, v.framed().verdict(), "text/html; charset=utf-8", body.Bytes())
}

func (h *handler) sendJSON(w http.ResponseWriter, p *problem, content any) {
	body, err := json.Marshal(content)
	if err != nil {
		h.fail(w, err)
		return
	}
	send(w, p, "application/json", append(body, '\n'))
}

func (h *handler) sendProblem(w http.ResponseWriter, p *problem) {
	h.sendJSON(w, p, map[string]string{"error": p.api})
}

// fail answers for a fault of this package.
func (h *handler) fail(w http.ResponseWriter, err error) {
	h.Logger.Error("answer not made", "err", err)
	http.Error(w, http.StatusText(http.StatusInternalServerError), http.StatusInternalServerError)
}

func send(w http.ResponseWriter, p *problem, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	if p != nil {
		if p.status == http.StatusServiceUnavailable {
			w.Header().Set("Retry-After", "5")
		}
		w.WriteHeader(p.status)
	}
	_, _ = w.Write(body) // it fails only if the client has gone
}
