// Command compose builds a small polite fetcher from robots, politeness and
// extract around a plain http.Client, without package crawler.
//
//	compose [URL ...]
//
// It prints the title of each page. With no URL it reads a demo site on loopback.
//
// The parts give robots.txt, the pace and the metadata. What package crawler
// adds is then yours to do: the page budget, address checks, opt-outs and the
// finer wall rules.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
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
	f := &fetcher{limiter: limiter, client: &http.Client{
		Transport: limiter.Transport(nil),
		Timeout:   time.Minute,
		// Each hop must pass robots.txt, so redirects are followed by hand.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
	f.gate = &robots.Gate{Token: token, Fetch: f.get}

	for _, raw := range urls {
		if page, err := f.page(context.Background(), raw); err != nil {
			fmt.Fprintf(out, "%s: skipped: %v\n", raw, err)
		} else {
			fmt.Fprintf(out, "%s: %q, %d links\n", raw, page.Title, len(page.Links))
		}
	}
	return nil
}

type fetcher struct {
	client  *http.Client
	limiter *politeness.Limiter
	gate    *robots.Gate
}

func (f *fetcher) get(ctx context.Context, u *url.URL) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, u.String(), nil)
	if err != nil {
		return nil, err
	}
	req.URL.User = nil // a link's password is no invitation
	req.Header.Set("User-Agent", userAgent)
	return f.client.Do(req)
}

func (f *fetcher) getIfAllowed(ctx context.Context, u *url.URL) (*http.Response, error) {
	rules, err := f.gate.Rules(ctx, u)
	if err != nil {
		return nil, err
	}
	if v := rules.Verdict(u); !v.Allowed {
		return nil, fmt.Errorf("robots.txt says %q", v.Text)
	}
	f.limiter.SetCrawlDelay(u.Hostname(), rules.CrawlDelay())
	return f.get(ctx, u)
}

func (f *fetcher) page(ctx context.Context, raw string) (*extract.Page, error) {
	u, err := url.Parse(raw)
	if err != nil {
		return nil, err
	}
	for range 5 {
		resp, err := f.getIfAllowed(ctx, u)
		if err != nil {
			return nil, err
		}
		page, err := extract.Parse(resp.Body, extract.Options{URL: u, Header: resp.Header, Status: resp.StatusCode, Token: token})
		resp.Body.Close() // ends the site's turn and starts its pause
		next, noLocation := resp.Location()
		switch {
		case err != nil:
			return nil, err
		case page.Challenge != "":
			return nil, fmt.Errorf("a challenge by %s", page.Challenge)
		case resp.StatusCode/100 == 3 && noLocation == nil:
			u = next
		case resp.StatusCode != http.StatusOK:
			return nil, fmt.Errorf("status %d", resp.StatusCode)
		case page.NoIndex:
			return nil, errors.New("marked noindex")
		default:
			return page, nil
		}
	}
	return nil, errors.New("too many redirects")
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
