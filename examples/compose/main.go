// Command compose builds a small polite fetcher from robots, politeness and
// extract around a plain http.Client, without package crawler.
//
//	compose [URL ...]
//
// It prints the title of each page. With no URL it reads a demo site on loopback.
//
// The parts give robots.txt, the pace and the metadata. What package crawler
// adds is then yours to do: the page budget, address checks, opt-outs and the
// finer wall rules. The manual is docs/parts.md in the repository.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"time"

	"github.com/lohisoft/lohibot/extract"
	"github.com/lohisoft/lohibot/politeness"
	"github.com/lohisoft/lohibot/robots"
)

const (
	token     = "ComposeBot"
	userAgent = token + "/1.0 (+https://example.com/bot)"
)

func main() {
	if err := run(os.Args[1:], time.Second, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "compose:", err)
		os.Exit(1)
	}
}

func run(urls []string, delay time.Duration, out io.Writer) error {
	if len(urls) == 0 {
		site := demoSite()
		defer site.Close()
		urls = []string{site.URL + "/", site.URL + "/old-menu", site.URL + "/staff", site.URL + "/draft"}
	}
	limiter, err := politeness.NewLimiter(politeness.Limits{Delay: delay})
	if err != nil {
		return err
	}
	gate := &robots.Gate{Token: token, Use: "search"}
	client := &http.Client{Transport: gate.Transport(limiter.TransportWithTimeout(nil, 30*time.Second))}

	for _, url := range urls {
		if page, err := fetch(client, url); err != nil {
			fmt.Fprintf(out, "%s: skipped: %v\n", url, err)
		} else {
			fmt.Fprintf(out, "%s: %q, %d links\n", url, page.Title, len(page.Links))
		}
	}
	return nil
}

func fetch(client *http.Client, url string) (*extract.Page, error) {
	// If the site asks for a longer wait than this, the request fails at once.
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", userAgent)
	resp, err := client.Do(req)
	if forbidden, ok := errors.AsType[*robots.ForbiddenError](err); ok {
		return nil, fmt.Errorf("robots.txt says %q", forbidden.Text)
	} else if err != nil {
		return nil, err
	}
	defer resp.Body.Close() // ends the site's turn and starts its pause

	page, err := extract.Parse(resp.Body, extract.Options{URL: resp.Request.URL, Header: resp.Header, Status: resp.StatusCode, Token: token})
	switch {
	case err != nil:
		return nil, err
	case page.Challenge != "":
		return nil, fmt.Errorf("a challenge by %s", page.Challenge)
	case resp.StatusCode != http.StatusOK:
		return nil, fmt.Errorf("status %d", resp.StatusCode)
	case page.Placeholder != "":
		return nil, fmt.Errorf("no page of its own: %s", page.Placeholder)
	case page.NoIndex:
		return nil, errors.New("marked noindex")
	}
	return page, nil
}

func demoSite() *httptest.Server {
	mux := http.NewServeMux()
	for path, body := range map[string]string{
		"/robots.txt": "User-agent: *\nDisallow: /staff",
		"/{$}":        `<title>Café Lohi</title><a href="/menu">Menu</a><a href="/staff">Rota</a>`,
		"/menu":       `<title>Menu</title><a href="/">Home</a>`,
		"/draft":      `<title>Draft</title><meta name="robots" content="noindex">`,
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
	}
	mux.Handle("/old-menu", http.RedirectHandler("/menu", http.StatusMovedPermanently))
	return httptest.NewServer(mux)
}
