package main

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"time"

	"github.com/lohisoft/lohibot/verify"
)

// Each language has its prose in a file of its own. The layout and all that
// needs no translation are in layout.html.
//
//go:embed page/*.html
var templates embed.FS

// A page is the HTML in each language, by its code.
type page map[string][]byte

func newPage(bot verify.Bot) (page, error) {
	p := page{}
	for _, lang := range languages {
		t, err := template.ParseFS(templates, "page/layout.html", "page/"+lang.Code+".html")
		if err != nil {
			return nil, err
		}
		var html bytes.Buffer
		err = t.Execute(&html, struct {
			verify.Bot
			Lang      string
			Languages []translation
		}{bot, lang.Code, languages})
		if err != nil {
			return nil, err
		}
		p[lang.Code] = html.Bytes()
	}
	return p, nil
}

func (p page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	lang := chooseLanguage(r)
	h := w.Header()
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("Content-Language", lang)
	h.Set("Vary", "Accept-Language")
	h.Set("Cache-Control", "public, max-age=3600")
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(p[lang]))
}
