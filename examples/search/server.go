package main

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/lohisoft/lohibot/examples/search/internal/index"
)

var (
	//go:embed page.html style.css
	files embed.FS
	page  = template.Must(template.ParseFS(files, "page.html"))
)

const searchTimeout = 10 * time.Second

// serve answers on listener until ctx ends.
func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadTimeout: 10 * time.Second, WriteTimeout: 3 * searchTimeout}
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
	index *index.Index
	log   *slog.Logger
}

func newHandler(x *index.Index, log *slog.Logger) http.Handler {
	h := handler{x, log}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", h.page)
	mux.HandleFunc("GET /api/search", h.api)
	mux.Handle("GET /style.css", http.FileServerFS(files))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "default-src 'none'; style-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "strict-origin") // a site learns where its visitor is from, but not the query
		header.Set("Cache-Control", "no-cache")        // or a cache could show a site that has opted out
		mux.ServeHTTP(w, r)
	})
}

func (h handler) answer(r *http.Request) answer {
	q, err := parseQuestion(r.URL.RawQuery)
	if err != nil {
		return answer{question: q, status: http.StatusBadRequest, Err: err}
	}
	ctx, cancel := context.WithTimeout(r.Context(), searchTimeout)
	defer cancel()
	found, err := h.index.Search(ctx, q.Text, q.offset(), perPage)
	if err != nil {
		if r.Context().Err() == nil {
			h.log.Error("search failed", "err", err)
		}
		return answer{question: q, status: http.StatusInternalServerError, Err: errors.New("the index could not be searched")}
	}
	return answer{question: q, Found: found, status: http.StatusOK}
}

func (h handler) page(w http.ResponseWriter, r *http.Request) {
	a := h.answer(r)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(a.status)
	h.sent(page.Execute(w, a))
}

func (h handler) api(w http.ResponseWriter, r *http.Request) {
	a := h.answer(r)
	body := struct {
		Results []index.Hit `json:"results,omitzero"`
		Error   string      `json:"error,omitzero"`
	}{Results: a.Hits}
	if a.Err != nil {
		body.Error = a.Err.Error()
	}
	if next := a.Next(); next != "" {
		w.Header().Set("Link", fmt.Sprintf(`<%s%s>; rel="next"`, r.URL.Path, next))
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(a.status)
	h.sent(json.NewEncoder(w).Encode(body))
}

func (h handler) sent(err error) {
	if err != nil {
		h.log.Warn("answer not sent", "err", err)
	}
}
