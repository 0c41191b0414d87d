// Package web serves the search page, the page for site owners, and their JSON twins.
package web

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"html/template"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/lohisoft/lohibot/crawler/index"
	"github.com/lohisoft/lohibot/crawler/solo"
)

var (
	//go:embed pages style.css
	files embed.FS

	searchPage  = parsePage("search.html")
	ownerPage   = parsePage("owner.html")
	missingPage = parsePage("missing.html")
)

func parsePage(name string) *template.Template {
	return template.Must(template.ParseFS(files, "pages/layout.html", "pages/"+name))
}

// A Site is what the pages show.
type Site struct {
	Index    *index.Index
	List     *solo.List
	Bot      Bot
	Progress func() Progress
	Log      *slog.Logger
}

// Progress is how many of the sites on the crawl list have had their first visit.
type Progress struct{ Visited, Sites int }

// Serve answers on listener until ctx ends.
func (s Site) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: s.handler(), ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil { // browsers keep spare connections open
		return server.Close()
	}
	return nil
}

type handler struct {
	Site
	gate *gate
}

func (s Site) handler() http.Handler {
	h := handler{s, newGate()}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", h.searchPage)
	mux.HandleFunc("GET /api/search", h.searchAPI)
	mux.HandleFunc("GET /site", h.ownerPage)
	mux.HandleFunc("GET /api/site", h.ownerAPI)
	mux.HandleFunc("GET /opensearch.xml", h.openSearch)
	mux.Handle("GET /style.css", http.FileServerFS(files))
	mux.HandleFunc("GET /api/", func(w http.ResponseWriter, _ *http.Request) {
		h.sendJSON(w, http.StatusNotFound, failure{"the API has /api/search and /api/site"})
	})
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		h.sendPage(w, http.StatusNotFound, missingPage, h.frame(r, ""))
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "strict-origin") // a site learns where its visitor is from, but not the query
		header.Set("Cache-Control", "no-store")        // or a cache, or Back, could show a site that has opted out
		mux.ServeHTTP(w, r)
	})
}

// A frame is what every page has around its content.
type frame struct {
	Root     string // the way from the page to the search page, so that a proxy may serve all under a folder
	Query    string
	Progress Progress
}

func (h handler) frame(r *http.Request, query string) frame {
	return frame{Root: "./" + strings.Repeat("../", strings.Count(r.URL.EscapedPath(), "/")-1), Query: query, Progress: h.Progress()}
}

// A failure is the API's answer when it has no other.
type failure struct {
	Error string `json:"error"`
}

func (h handler) sendPage(w http.ResponseWriter, status int, page *template.Template, content any) {
	// On Back, Chromium shows even a no-store page as it was left, with the next
	// query in its box, unless a cookie has been set since. This one says nothing
	// of the visitor, lasts a second, and does without a script.
	http.SetCookie(w, &http.Cookie{Name: "reload-on-back", Value: "1", Path: "/", MaxAge: 1, HttpOnly: true, SameSite: http.SameSiteStrictMode})
	writeHeader(w, status, "text/html; charset=utf-8")
	h.sent(page.Execute(w, content))
}

func (h handler) sendJSON(w http.ResponseWriter, status int, body any) {
	writeHeader(w, status, "application/json")
	h.sent(json.NewEncoder(w).Encode(body))
}

func writeHeader(w http.ResponseWriter, status int, contentType string) {
	w.Header().Set("Content-Type", contentType)
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "5")
	}
	w.WriteHeader(status)
}

// sent logs a failed answer, unless its client has just hung up: any visitor could fill the log with those.
func (h handler) sent(err error) {
	if _, hungUp := errors.AsType[*net.OpError](err); err != nil && !hungUp {
		h.Log.Warn("answer not sent", "err", err)
	}
}
