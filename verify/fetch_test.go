package verify

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func serveTLS(t *testing.T, h http.Handler) *httptest.Server {
	site := httptest.NewUnstartedServer(h)
	site.Config.ErrorLog = log.New(io.Discard, "", 0)
	site.StartTLS()
	t.Cleanup(site.Close)
	return site
}

func serveText(contentType, body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	})
}

func TestFetchList(t *testing.T) {
	mux := http.NewServeMux()
	mux.Handle("/ips.json", serveText("text/plain", cleanList))
	mux.Handle("/v1", serveText(jafarType+"; version=1.10", cleanList))
	mux.Handle("/v2", serveText(jafarType+"; version=2.0", cleanList))
	mux.Handle("/moved", http.RedirectHandler("/ips.json", http.StatusMovedPermanently))
	mux.Handle("/login", serveText("text/html", "<form>"))
	mux.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		for err := error(nil); err == nil; {
			_, err = io.WriteString(w, strings.Repeat(" ", 1<<16))
		}
	})
	site := serveTLS(t, mux)

	for _, path := range []string{"/ips.json", "/v1"} {
		list, err := FetchList(t.Context(), site.Client(), site.URL+path)
		if err != nil || !list.Contains(ip("192.0.2.1")) {
			t.Errorf("%s: got %v, %v", path, list, err)
		}
	}
	host := site.Listener.Addr().String()
	for url, cause := range map[string]string{
		site.URL + "/moved":                   `redirects to "/ips.json"`,
		site.URL + "/v2":                      `version "2.0"`,
		site.URL + "/missing":                 "status 404",
		site.URL + "/login":                   "not JSON",
		site.URL + "/endless":                 "1 MiB",
		"http://" + host + "/ips.json":        "not an https URL",
		"https://me:pw@" + host + "/ips.json": "login",
		"":                                    "not an https URL",
	} {
		_, err := FetchList(t.Context(), site.Client(), url)
		wantError(t, err, cause)
	}
	if site.Client().CheckRedirect != nil {
		t.Error("the caller's client was changed")
	}

	_, err := FetchList(t.Context(), nil, site.URL+"/ips.json")
	wantError(t, err, "certificate")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := FetchList(ctx, site.Client(), site.URL+"/ips.json"); !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancel: %v", err)
	}
}
