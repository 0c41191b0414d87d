package main

import (
	"bytes"
	"embed"
	"html/template"
	"math"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/text/language"

	"github.com/lohisoft/lohibot/verify"
)

// Each language has its prose in a file of its own. The layout and all that
// needs no translation are in layout.html.
//
//go:embed page/*.html
var templates embed.FS

type page struct {
	html    map[string][]byte // by language code
	matcher language.Matcher
	listURL string
}

// facts are what the templates can say.
type facts struct {
	verify.Bot
	Lang        string
	Languages   []translation
	SitePage    string // in the same language; empty if there is none
	RevisitDays int    // zero if not stated
	Directory   string // the address of the keys; empty if the bot does not sign
}

func newPage(s settings) (page, error) {
	f := facts{Bot: s.bot, Languages: languages, RevisitDays: int(math.Ceil(s.revisit.Hours() / 24))}
	if len(s.keys) > 0 {
		origin := strings.TrimSuffix(strings.TrimSuffix(s.bot.SignatureAgent, verify.DirectoryPath), "/")
		f.Directory = origin + verify.DirectoryPath
	}
	p := page{html: map[string][]byte{}, matcher: newMatcher(), listURL: s.bot.ListURL}
	for _, lang := range languages {
		t, err := template.ParseFS(templates, "page/layout.html", "page/"+lang.Code+".html")
		if err != nil {
			return page{}, err
		}
		var html bytes.Buffer
		f.Lang, f.SitePage = lang.Code, inLanguage(s.sitePage, lang.Code)
		if err := t.Execute(&html, f); err != nil {
			return page{}, err
		}
		p.html[lang.Code] = html.Bytes()
	}
	return p, nil
}

// inLanguage returns the link to an owner's page that opens it in a language.
func inLanguage(sitePage, code string) string {
	u, err := url.Parse(sitePage)
	if err != nil || sitePage == "" {
		return ""
	}
	values := u.Query()
	values.Set("lang", code)
	u.RawQuery = values.Encode()
	return u.String()
}

func (p page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	lang := p.chooseLanguage(r)
	h := w.Header()
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("Content-Language", lang)
	h.Set("Link", "<"+p.listURL+`>; rel="client-ranges"`)
	h.Set("Vary", "Accept-Language")
	h.Set("Cache-Control", "public, max-age=3600")
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(p.html[lang]))
}
